"""Grammar: the share of good sentences that a model finds likelier than their bad twins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from lmgraft.errors import InputError
from lmgraft.evaluation.batched import sentence_log_probs
from lmgraft.evaluation.task import Done, Scorable, Share, some, unwatched
from lmgraft.files.tables import label_key
from lmgraft.text.columns import text_columns
from lmgraft.text.rows import Row, read_rows

# Ours, BLiMP's and MultiBLiMP's.
_COLUMNS = [("good", "bad", "kind"), ("sentence_good", "sentence_bad", "uid"), ("sen", "wrong_sen", "phenomenon")]


class MinimalPair(NamedTuple):
    good: str
    bad: str
    kind: str = ""


@dataclass(frozen=True)
class MinimalPairs:
    name: ClassVar[str] = "pairs"
    file: str
    pairs: Sequence[MinimalPair]

    @property
    def size(self) -> int:
        return len(self.pairs)

    def sample(self, size: int) -> Self:
        return replace(self, pairs=some(self.pairs, size))

    def score(self, model: Scorable, done: Done = unwatched) -> Share:
        texts = [text for pair in self.pairs for text in (pair.good, pair.bad)]
        good, bad = sentence_log_probs(model, texts, done).view(-1, 2).unbind(1)
        hits, kinds = (good > bad).tolist(), dict[str, list[bool]]()
        for pair, hit in zip(self.pairs, hits, strict=True):
            kinds.setdefault(pair.kind, []).append(hit)
        by_kind = {kind: Share.of(kinds[kind], chance=0.5) for kind in sorted(kinds) if kind}
        return Share.of(hits, chance=0.5, kinds=by_kind)


def read_pairs(path: Path) -> MinimalPairs:
    rows = read_rows(path, [good for good, _, _ in _COLUMNS])
    columns = next((names for names in _COLUMNS if {*names[:2]} <= rows[0].cells.keys()), None)
    columns = columns or _unnamed_columns(rows[:200])
    if columns is None:
        raise InputError(f'{path} has no columns "good" and "bad"; write {{"good": "...", "bad": "..."}} on each line.')
    good, bad, kind = columns
    kinds = [row.text(kind) if row.get(kind) is not None else "" for row in rows]
    spellings = {label_key(each): each for each in reversed(kinds)}
    pairs = [
        MinimalPair(row.text(good), row.text(bad), spellings[label_key(each)])
        for row, each in zip(rows, kinds, strict=True)
    ]
    return MinimalPairs(str(path), pairs)


def _unnamed_columns(rows: list[Row]) -> tuple[str, str, str] | None:
    """Without a header, the twins are the neighbouring texts that are most alike, and the kind is what repeats."""
    cells = {name: [str(row.cells.get(name, "")) for row in rows] for name in rows[0].cells if name.isdecimal()}

    def likeness(names: tuple[str, str]) -> float:
        both = zip(cells[names[0]][:20], cells[names[1]], strict=False)
        return sum(SequenceMatcher(None, good[:200], bad[:200]).ratio() for good, bad in both)

    if (twins := max(pairwise(text_columns(cells)), key=likeness, default=None)) is None:
        return None
    others = [name for name in cells if name not in twins and any(map(str.isalpha, "".join(cells[name])))]
    return *twins, min(others, key=lambda name: len(set(cells[name])), default="")
