import struct
from pathlib import Path

import pytest
import torch

from lmgraft import InputError
from lmgraft.vectors.files import read_vectors, write_vectors
from lmgraft.vectors.table import WordVectors


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "words.vec").write_bytes(text.encode())
        vectors = read_vectors(tmp_path / "words.vec", **options)
        return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "2 2\nthé 1 2\n7 0.5 -4e0\n",
        "thé 1 2 \n7 0.5 -4 ",
        "\ufeff2 2\r\n\r\nthé\t1\t2\r\n7\t0.5\t-4\r\n",
        "4 2\nthe\u0301 1 2\n  9 9\nthé 9 9\n7 0.5 -4\n",
    ],
)
def test_layouts_give_the_same_vectors(read, text):
    assert read(text) == {"thé": [1, 2], "7": [0.5, -4]}


def test_words_may_hold_spaces_or_be_a_no_break_space(read):
    assert list(read("a 1 2\n. . . 3 4\n\u00a0 5 6\n")) == ["a", ". . .", "\u00a0"]


def test_top_never_reaches_the_rest_of_the_file(read):
    assert list(read("2000000 2\na 1 2\nb 3 4\nbroken\n", top=2)) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 2\na 1 2\nb 3 4\n", "announces 3 words and holds 2"),
        ("2 2\na 1 2\nb 3", "line 3: 1 numbers where 2 are expected"),
        ("2 2\na 1 2\nb 0.3 0.4 0.5\n", "line 3: 3 numbers where 2 are expected"),
        ("a 1,5 2,5\n", "line 1: not a word vector"),
        ("a 1 2\nb nan 2\n", "'b' holds nan"),
        ("0 300\n", "holds no word vectors"),
        ("word\n", "holds no word vectors"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("name", ["words.vec", "words.vec.gz"])
def test_gensim_and_we_read_what_was_written(tmp_path, name):
    written = WordVectors(["på", "%s", "ọmọ"], torch.tensor([[1e-7, 2.5], [-3, 0], [0.12345, 100]]))
    write_vectors(written, tmp_path / name)
    assert torch.equal(read_vectors(tmp_path / name).matrix, written.matrix)
    theirs = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(str(tmp_path / name))
    assert theirs.index_to_key == written.words
    assert theirs.vectors.tolist() == written.matrix.tolist()


@pytest.mark.parametrize("layout", ["fasttext", "word2vec"])
def test_binary_files_are_read_and_a_cut_one_is_refused(tmp_path, layout):
    models, path = pytest.importorskip("gensim.models"), tmp_path / "words.bin"
    model = models.FastText([["hund", "hund", "hund", "blå", "blå", "kat"]], vector_size=4, min_count=1, bucket=50)
    if layout == "fasttext":
        models.fasttext.save_facebook_model(model, str(path))
    else:
        model.wv.save_word2vec_format(str(path), binary=True)
    vectors = read_vectors(path, top=2)
    assert vectors.words == ["hund", "blå"]
    torch.testing.assert_close(vectors.matrix, torch.from_numpy(model.wv[vectors.words]))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut off"):
        read_vectors(path)


def test_a_word2vec_word_that_is_cut_inside_a_character_spoils_nothing(tmp_path):
    pytest.importorskip("gensim")
    rows = [word + b" " + struct.pack("<2f", n, 1) for n, word in enumerate([b"bl\xc3", "blå".encode()])]
    (tmp_path / "words.bin").write_bytes(b"\n".join([b"2 2", *rows]))
    vectors = read_vectors(tmp_path / "words.bin")
    assert vectors.matrix[vectors.find("blå")].tolist() == [1, 1]


@pytest.mark.parametrize("name", ["lee_fasttext.bin", "lee_fasttext_new.bin"])
def test_both_of_fasttexts_own_formats_are_read_and_refused_if_cut_among_the_words(tmp_path, name):
    path = Path(pytest.importorskip("gensim.test.utils").datapath(name))
    theirs = pytest.importorskip("gensim.models.fasttext").load_facebook_vectors(str(path))
    assert read_vectors(path).matrix.tolist() == theirs.vectors.tolist()
    (tmp_path / name).write_bytes(path.read_bytes()[:2001])
    with pytest.raises(InputError, match="cut off"):
        read_vectors(tmp_path / name)


def test_a_word_is_found_as_spelled_or_else_in_its_most_frequent_case():
    vectors = WordVectors(["Turkey", "turkey", "Paris"], torch.zeros(3, 2))
    assert [vectors.find(word) for word in ("turkey", "TURKEY", "paris", "Rome")] == [1, 0, 2, None]
