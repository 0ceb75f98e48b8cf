import pytest
import torch
from tiny import ENGLISH

from lmgraft import InputError, TransferOptions, load_model, read_corpus, transfer
from lmgraft.text.words import split_words
from lmgraft.vectors.files import write_vectors
from lmgraft.vectors.sentences import number_words
from lmgraft.vectors.table import WordVectors

FILES = {"source_vectors": "en.vec", "vectors": "da.vec", "dictionary": "pairs.txt"}


@pytest.fixture
def word_files(danish, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    sides = [number_words([split_words(text)], min_count=1).words for text in (ENGLISH, read_corpus(danish).text())]
    for name, words in zip(("en.vec", "da.vec"), sides, strict=True):
        write_vectors(WordVectors(words, torch.randn(len(words), 12)), tmp_path / name)
    pairs = zip(*(filter(str.isalpha, words) for words in sides), strict=False)
    (tmp_path / "pairs.txt").write_text("".join(f"{left}\t{right}\n" for left, right in pairs), "utf-8")


@pytest.mark.usefixtures("word_files")
def test_each_initialisation_gives_the_same_new_tokens_other_rows(tiny_model, danish):
    pytest.importorskip("gensim")
    source, rows = load_model(tiny_model("llama3")).network.get_input_embeddings().weight, []
    for init in ("mean", "focus", "wechsel", "random"):
        files = FILES if init == "wechsel" else {}
        options = TransferOptions(init=init, vocabulary="extend", vocabulary_size=40, steps=0, device="cpu", **files)
        transfer(tiny_model("llama3"), danish, out=init, options=options, report=False)
        rows.append(load_model(init).network.get_input_embeddings().weight.detach())
        assert torch.equal(rows[-1][:256], source[:256])
    new = torch.stack(rows)[:, -10:]
    assert torch.pdist(new.flatten(1)).min() > 0.1 * new[0].norm()


def test_naming_an_initialisation_makes_auto_extend_the_vocabulary(tiny_model, danish, tmp_path):
    options = TransferOptions(init="random", steps=5, context=32, batch_size=4, device="cpu", precision="fp32")
    assert transfer(tiny_model(), danish, out=tmp_path, options=options, report=False).plan.vocabulary == "extend"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"init": "wechsel", "vectors": "da.vec"}, "needs --source-vectors and --dictionary"),
        ({"source_vectors": "en.vec"}, "only by --init wechsel"),
        ({"init": "focus", "vocabulary": "keep"}, "does not go with --vocabulary keep"),
        ({"init": "random", "vectors": "da.vec", "dictionary": "pairs.txt"}, "does not go with --vectors"),
        ({"init": "wechsel", "method": "zero-shot", **FILES}, "does not go with --method zero-shot"),
    ],
)
def test_flags_that_would_be_ignored_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        TransferOptions(**options)
