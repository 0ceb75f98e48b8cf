"""Word vectors on disk: the text format of word2vec, fastText and GloVe, and the binary ones of the first two."""

import gzip
import re
import struct
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

import numpy as np
import torch

from lmgraft.errors import InputError, require, require_extra
from lmgraft.files.lines import format_suffix, open_bytes, read_lines
from lmgraft.vectors.table import WordVectors

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_WORD2VEC_HEADER = re.compile(rb"\d+ \d+\s")
_LAYOUT = "each line must hold a word and its numbers, separated by spaces"


def read_vectors(path: Path, *, top: int | None = None) -> WordVectors:
    """Read a .vec or .bin file, compressed or not. With `top`, a text file is read no further than that many words."""
    require(top is None or top >= 1, "--top", top, "at least 1")
    words, matrix = _read_binary(path, top) if format_suffix(path) == ".bin" else _read_text(path, top)
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        raise InputError(f"{path}: the vector of {words[finite.argmin()]!r} holds nan or inf; remove that word.")
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        if word:
            rows.setdefault(normalize("NFC", word), row)
    if not rows:
        raise InputError(f"{path} holds no word vectors; {_LAYOUT}.")
    return WordVectors(list(rows), torch.from_numpy(matrix if len(rows) == len(words) else matrix[list(rows.values())]))


def write_vectors(vectors: WordVectors, path: Path) -> None:
    matrix = vectors.matrix.numpy()
    write_rows(zip(vectors.words, matrix, strict=True), matrix.shape, path)


def write_rows(rows: Iterable[tuple[str, np.ndarray]], shape: tuple[int, ...], path: Path) -> None:
    """Write word2vec's text format, compressed if the name ends in .gz."""
    count, dimensions = shape
    numbers = " %.5g" * dimensions
    opener: Callable = partial(gzip.open, compresslevel=1) if path.suffix.lower() == ".gz" else open
    with opener(path, "wt", encoding="utf-8", newline="\n") as file:
        file.write(f"{count} {dimensions}\n")
        for word, row in rows:
            file.write(f"{word}{numbers % tuple(row.tolist())}\n")


def _read_text(path: Path, top: int | None) -> tuple[list[str], np.ndarray]:
    # As bytes, because only ASCII spaces separate: a no-break space is a word in fastText's files.
    lines: Iterator[tuple[int, bytes]] = (
        (number, line.encode()) for number, line in enumerate(read_lines(path), 1) if not line.isspace()
    )
    first = next(lines, (0, b""))
    cells = first[1].split()
    if len(cells) == 2 and all(map(bytes.isdigit, cells)):
        promised, dimensions = map(int, cells)
    else:
        promised, dimensions, lines = 0, len(cells) - 1, chain([first], lines)
    if dimensions < 1:
        raise InputError(f"{path} holds no word vectors; {_LAYOUT}.")
    words, values = [], array("f")
    for number, line in islice(lines, top):
        cells = line.rsplit(None, dimensions)
        if len(cells) == dimensions and line.startswith(b" "):  # the vector of a space
            cells.insert(0, b"")
        word = cells[0].strip()
        # A few published words hold spaces, such as ". . .". One that ends in a decimal is a row that is too long.
        if len(cells) <= dimensions or (len(parts := word.split()) > 1 and _is_decimal(parts[-1])):
            raise InputError(
                f"{path}, line {number}: {len(line.split()) - 1} numbers where {dimensions} are expected; "
                f"the file may be cut off, and {_LAYOUT}."
            )
        try:
            values.extend(map(float, cells[1:]))
        except ValueError:
            raise InputError(f"{path}, line {number}: not a word vector; {_LAYOUT}, with decimal points.") from None
        words.append(word.decode())
    if len(words) < min(promised, top or promised):
        raise InputError(
            f"{path} announces {promised:,} words and holds {len(words):,}; "
            "copy it again or, if it was cut on purpose, correct its first line."
        )
    return words, np.frombuffer(values, np.float32).reshape(len(words), dimensions)


def _is_decimal(cell: bytes) -> bool:
    return b"." in cell and cell.strip(b"-").replace(b".", b"", 1).isdigit()


def _read_binary(path: Path, top: int | None) -> tuple[list[str], np.ndarray]:
    with open_bytes(path) as stream:
        fasttext = not _WORD2VEC_HEADER.match(stream.read(32))  # its older files have no magic number
    require_extra("gensim", extra="vectors")
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    name = str(path.absolute())  # gensim would take some relative names for addresses
    try:
        if fasttext:
            _require_whole_fasttext(path)
            table = load_facebook_vectors(name)
        else:
            # word2vec cuts a long word after so many bytes, even inside a character.
            table = KeyedVectors.load_word2vec_format(name, binary=True, limit=top, unicode_errors="backslashreplace")
    except (ValueError, EOFError, OSError, AssertionError, NotImplementedError, struct.error) as error:
        raise InputError(
            f"{path} is cut off, or not the word vectors of fastText or word2vec; copy it again or use a .vec file."
        ) from error
    return table.index_to_key[:top], np.array(table.vectors[:top], np.float32)


def _require_whole_fasttext(path: Path) -> None:
    """gensim reads on for ever in a file that ends among its words."""
    with open_bytes(path) as stream:
        stream.seek(8 if stream.read(4) == _FASTTEXT_MAGIC else 0)
        dimensions, words = struct.unpack("<i52xi", stream.read(60))
        if not (0 < dimensions <= 10_000 and words > 0):
            raise ValueError("not fastText's header")
        stream.seek(words * (10 + 8 * dimensions))  # each word has an entry, and a row in two matrices
        if not stream.read(1):
            raise ValueError("too short for its words")
