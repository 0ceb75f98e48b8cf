"""Which side of a translation belongs in the corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lmgraft.jobs.preparing.documents import Text
from lmgraft.jobs.preparing.language import Language, closeness
from lmgraft.text.languages import ENGLISH

UNNAMED = "other"  # in a pair, a language that its file does not name
COMPARED = 300  # passages of each language
TELLING = 1_000  # characters of untranslated text that show which language is wanted

Shapes = Counter[tuple[str, ...]]  # the units that have these languages, the source first
Samples = Mapping[str, Sequence[str]]  # by language


@dataclass(frozen=True)
class Sides:
    order: list[str]  # the codes of the languages, the likeliest to be the corpus's first
    ours: frozenset[str]
    opposed: frozenset[tuple[str, str]]  # codes that some unit has side by side, so that they are two languages
    keeps_all: bool  # but English

    def checked(self, language: Language, samples: Samples) -> "Sides":
        """Tools that lack a code for a language give it another's, so the text has the last word."""
        ours: list[str] = []
        for code in self.order:
            share = (language.evidence(samples[code][:COMPARED]) > 0).mean() if samples.get(code) else 1
            if share > (0.2 if code in self.ours else 0.9) and not any((code, own) in self.opposed for own in ours):
                ours.append(code)
        return replace(self, ours=frozenset(ours))

    def take(self, text: Text) -> None:
        """Make lines and pairs of the text's units, and drop their other sides."""
        for unit in text.units:
            sides = sorted(unit, key=lambda side: (side[0] not in self.ours, self.order.index(side[0])))
            taken = [side for side in (sides if self.keeps_all else sides[:1]) if side[0] in self.ours]
            text.lines += [line for _, line in taken]
            for code, line in sides[len(taken) :]:
                text.set_apart("translation" if taken or code == ENGLISH else "foreign", [line])
            if taken:
                own = (sides[0][0] or self._name, sides[0][1])
                others = ((code or UNNAMED, line) for code, line in sides[1:])
                text.pairs += [(other, own) for other in others if other[0] != own[0] and other[1] != own[1]]
        text.units = []

    @property
    def _name(self) -> str:
        """For a side without one: that of the corpus's language in other files."""
        return next((code for code in self.order if code and code in self.ours and not self.keeps_all), UNNAMED)


def choose_sides(shapes: Shapes, samples: Samples, like: Sequence[str], rest: Sequence[str], keeps_all: bool) -> Sides:
    """`rest` is a sample of the text that has no translation."""
    order = _by_their_codes(shapes)
    if order and (reference := like or (rest if sum(map(len, rest)) > TELLING else ())):
        near = closeness([samples.get(code, ())[:COMPARED] for code in order], reference)
        order = [code for _, code in sorted(zip(near, order, strict=True), key=lambda each: -each[0])]
    if not like:
        order.sort(key=lambda code: code == ENGLISH)
    opposed = frozenset((one, other) for shape in shapes for one in shape for other in shape if one != other)
    if keeps_all:
        return Sides(order, frozenset([code for code in order if code != ENGLISH] or order), opposed, keeps_all)
    # A side without a code is taken for the first language that it is not a translation of.
    same = [
        code for code in order[1:] if "" in (code, order[0]) and code != ENGLISH and (code, order[0]) not in opposed
    ]
    return Sides(order, frozenset(order[:1] + same[:1]), opposed, keeps_all)


def _by_their_codes(shapes: Shapes) -> list[str]:
    """Of the commonest languages, one that ISO 639-1 lacks is likelier to need a corpus, and so is a target."""
    units, targets = Counter[str](), Counter[str]()
    for shape, count in shapes.items():
        units.update(dict.fromkeys(shape, count))
        targets.update(dict.fromkeys(shape[1:], count))
    most = max((count for code, count in units.items() if code != ENGLISH), default=0)
    return sorted(units, key=lambda code: (2 * units[code] < most, len(code) == 2, -targets[code]))
