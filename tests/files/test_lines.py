import bz2
import gzip
import lzma
import random

import pytest
from shared_data import SHARED

from lmgraft.errors import InputError
from lmgraft.files import lines
from lmgraft.files.encodings import text_encoding
from lmgraft.files.lines import format_suffix, read_lines, replacing_bad_bytes
from lmgraft.files.model_folder import require_model_folder

DANISH = "Færgen til Ærø sejler først på søndag, sagde hun.\nBørnene købte rødgrød på caféen – og gik så hjem.\n"
RUSSIAN = "Паром отправится только в воскресенье, сказала она.\nДети купили хлеба и пошли домой.\n"
FRENCH = SHARED / "data/analogies/tatoeba/tatoeba.fra-eng.fra"
COMPRESSORS = {".gz": gzip.compress, ".BZ2": bz2.compress, ".xz": lzma.compress, ".zst": lines.zstd.compress}


@pytest.fixture
def read(tmp_path):
    def read(content: bytes, name="corpus.txt"):
        (tmp_path / name).write_bytes(content)
        return "".join(read_lines(tmp_path / name))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_do_not_change_the_text(read, encoding, newline):
    assert read(DANISH.replace("\n", newline).encode(encoding)) == DANISH


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r"])
def test_cyrillic_code_pages_are_told_apart(read, encoding):
    assert read(RUSSIAN.encode(encoding)) == RUSSIAN


@pytest.mark.skipif(not FRENCH.exists(), reason="needs the benchmark data in ../shared")
def test_windows_text_that_looks_like_latin_1_keeps_its_own_letters(read):
    text = FRENCH.read_text("utf-8").encode("cp1252", "replace").decode("cp1252")
    assert set("œ€’") <= set(text)
    assert read(text.encode("cp1252")) == text


@pytest.mark.parametrize("text", ["å", "ẹ́", "ሰ", "1+AOU-2"])
def test_short_utf8_is_not_taken_for_something_else(read, text):
    assert read(text.encode()) == text


def test_utf8_after_a_long_ascii_start_is_read_rightly(read):
    text = "plain words\n" * 20_000 + DANISH
    assert read(text.encode()) == text


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (DANISH.encode() * 5000 + b"\xe5 " + DANISH.encode(), 10_001),
        (DANISH.encode() * 50 + b"\xe5 " + DANISH.encode() * 50, 101),
        ("It’s plain.\n".encode() * 3 + b"caf\xe9 au lait\n", 4),
        (RUSSIAN.encode()[1:], 1),
        (DANISH.encode() * 50 + DANISH.encode("cp1252") * 10, 101),
        (DANISH.encode("cp1252") * 2500 + DANISH.encode() * 10, 5002),
    ],
    ids=["late byte", "early byte", "few accents", "starts inside a character", "cp1252 after", "cp1252 before"],
)
def test_damaged_or_mixed_utf8_is_refused_with_its_line(read, content, line):
    with pytest.raises(InputError, match=f"line {line}: .*save it all as UTF-8"):
        read(content)


@pytest.mark.parametrize("text", ["BMW er en bil.\n", "MZ er en motorcykel.\n", "OTTO går hjem.\n"])
def test_text_that_starts_like_a_binary_format_is_read(read, text):
    assert read(text.encode()) == text


def test_an_unclear_code_page_is_asked_for_and_the_given_one_spares_unicode_files(read):
    text = "đưa\nmưa\n"
    with pytest.raises(InputError, match="--encoding"):
        read(text.encode("cp1258"))
    with text_encoding("Windows-1258"):
        assert read(text.encode("cp1258")) == read(text.encode()) == read(text.encode("utf-16")) == text
    for name in ("klingon", "base64"):
        with pytest.raises(InputError, match="must name an encoding"), text_encoding(name):
            pass


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_files_are_read_whole_or_refused(read, suffix):
    packed = COMPRESSORS[suffix](DANISH.encode())
    assert read(packed, f"a.txt{suffix}") == DANISH
    with pytest.raises(InputError, match="cut off"):
        read(packed[:-9], f"a.txt{suffix}")
    with pytest.raises(InputError, match="damaged or not a"):
        read(DANISH.encode(), f"a.txt{suffix}")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (random.Random(0).randbytes(5000), "a.txt", "binary"),
        (bytes(5000), "a.txt", "binary"),
        (b"BM" + bytes(range(256)), "a.txt", "binary"),
        (gzip.compress(DANISH.encode(), mtime=0), "a.txt", "gzip"),
        (DANISH.encode() + "ø".encode()[:1], "a.txt", "cut off"),
        (b"", "a.zip", "unpack"),
        (b"", "a.tar.gz", "unpack"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_refused_with_its_cause(read, content, name, cause):
    with pytest.raises(InputError, match=f"{name} .*{cause}"):
        read(content, name)


def test_a_line_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_CHARACTERS", 100)
    assert read(b"x" * 100) == "x" * 100
    with pytest.raises(InputError, match="more than 100 characters"):
        read(b"x" * 101)


def test_the_format_is_named_by_the_suffix_under_the_compression(tmp_path):
    assert format_suffix(tmp_path / "News.v2.CSV.Gz") == ".csv"


@pytest.mark.parametrize("name", ["corpus.txt", "corpus.jsonl.gz", "model.safetensors"])
def test_a_git_lfs_pointer_is_called_one(name, tmp_path):
    (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n")
    with pytest.raises(InputError, match=f"{name} is only a Git LFS pointer"):
        require_model_folder(str(tmp_path)) if name.startswith("model") else list(read_lines(tmp_path / name))


def test_a_bad_byte_can_be_read_past(tmp_path):
    (tmp_path / "a.txt").write_bytes("blåbær\n".encode() * 9 + b"a\xffb\nc\n")
    with replacing_bad_bytes():
        assert list(read_lines(tmp_path / "a.txt"))[-2:] == ["a\ufffdb\n", "c\n"]
