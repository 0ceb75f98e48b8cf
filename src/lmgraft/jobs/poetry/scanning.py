"""Scanning poems: first each poem's metres, then each line within them."""

from collections.abc import Sequence

from lmgraft.jobs.poetry.italian import Italian
from lmgraft.jobs.poetry.metres import NAMES, choose_metres, infer_metres, is_prose
from lmgraft.jobs.poetry.options import ScannedPoem, ScannedVerse, ScanResult
from lmgraft.jobs.poetry.poems import Piece
from lmgraft.jobs.poetry.prosody import division
from lmgraft.jobs.poetry.reading import HENDECASYLLABLE, Prosody
from lmgraft.jobs.poetry.rhyme import rhyme_letters


def scan(poems: Sequence[Piece], prosody: Prosody) -> ScanResult:
    lines: list[tuple[str, bool, int | None, bool]] = []  # each with whether it is a title, its metre, and if prose
    scansions, described = [], []
    for poem in poems:
        metres, chosen, prose = _metres(poem.verses, prosody)
        described.append(
            ScannedPoem(
                title=" ".join(poem.titles) or None,
                lines=len(poem.titles) + len(poem.verses),
                verse=bool(metres) if isinstance(prosody, Italian) else None,
                metres=[NAMES[metre] for metre in metres],
            )
        )
        lines += [(title, True, None, True) for title in poem.titles]
        lines += [(verse, False, metre, prose) for verse, metre in zip(poem.verses, chosen, strict=True)]
        scansions += [prosody.scan(title, None)._replace(rhymes=[]) for title in poem.titles]
        scansions += map(prosody.scan, poem.verses, chosen)
    verses = [
        ScannedVerse(
            text=line,
            syllables=scansion.length,
            division=division(line, scansion),
            stresses=scansion.stresses,
            rhyme=letter,
            hendecasyllable=scansion.length == HENDECASYLLABLE and not prose,
            metre=NAMES[metre] if metre else None,
            title=title,
        )
        for (line, title, metre, prose), scansion, letter in zip(
            lines, scansions, rhyme_letters(scansions), strict=True
        )
    ]
    return ScanResult(verses=verses, poems=described)


def _metres(verses: list[str], prosody: Prosody) -> tuple[list[int], list[int | None], bool]:
    """The poem's metres, each line's, and whether it is prose."""
    if not isinstance(prosody, Italian):
        return [], [None] * len(verses), False
    costs, leaning = (
        zip(*((prosody.lengths(v), prosody.ends_leaning(v)) for v in verses), strict=True) if verses else ((), ())
    )
    prose = is_prose(leaning)
    metres = infer_metres(worded) if (worded := list(filter(None, costs))) and not prose else []
    return metres, choose_metres(costs, metres), prose
