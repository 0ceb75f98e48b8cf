"""Which verses rhyme, and the schemes that say which should."""

from collections import Counter
from collections.abc import Sequence
from itertools import count, product
from string import ascii_uppercase

from lmgraft.jobs.poetry.reading import Scansion

NEAR = 3  # verses on either side, among which one that can be read two ways looks for its rhyme


def rhymes(one: Scansion, other: Scansion) -> bool:
    return not set(one.rhymes).isdisjoint(other.rhymes)


def rhyme_letters(verses: Sequence[Scansion]) -> list[str | None]:
    """A, B, ... Z, AA, AB, ...: one for each rhyme of a poem."""
    names = ("".join(letters) for size in count(1) for letters in product(ascii_uppercase, repeat=size))
    letters: dict[str, str] = {}
    found: list[str | None] = []
    for at, verse in enumerate(verses):
        near = [*verses[max(0, at - NEAR) : at], *verses[at + 1 : at + 1 + NEAR]]
        votes = Counter(rhyme for other in near for rhyme in other.rhymes)
        if (rhyme := max(verse.rhymes, key=votes.__getitem__, default=None)) and rhyme not in letters:
            letters[rhyme] = next(names)
        found.append(letters[rhyme] if rhyme else None)
    return found


def stanzas_of(scheme: str, times: int) -> list[list[int]]:
    """A number for each verse's rhyme. Spaces part stanzas.

    Where one letter of a lone stanza has no partner, it becomes the next stanza's first rhyme, and a closing verse
    takes up the last: ABA BCB C, AABA BBCB C.
    """
    pattern, fresh = scheme.upper().split(), count()
    alone = [letter for letter, uses in Counter(pattern[0]).items() if uses == 1]
    carried = alone[0] if len(pattern) == len(alone) == 1 and alone[0] != pattern[0][0] else None
    stanzas, numbers = [], dict[str, int]()
    for _ in range(times):
        numbers = {pattern[0][0]: numbers[carried]} if carried and numbers else {}
        stanzas += [[numbers.setdefault(letter, next(fresh)) for letter in stanza] for stanza in pattern]
    return [*stanzas, [numbers[carried]]] if carried and times > 1 else stanzas
