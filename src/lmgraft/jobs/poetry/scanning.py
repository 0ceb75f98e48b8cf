"""Scanning poems: first each poem's metres, then each line within them, then its rhymes and form."""

from collections.abc import Sequence

from lmgraft.jobs.poetry.forms import form_of, scheme_of
from lmgraft.jobs.poetry.italian import Italian
from lmgraft.jobs.poetry.metres import NAMES, choose_metres, infer_metres, is_prose
from lmgraft.jobs.poetry.options import ScannedPoem, ScannedVerse, ScanResult
from lmgraft.jobs.poetry.poems import Piece
from lmgraft.jobs.poetry.prosody import division
from lmgraft.jobs.poetry.reading import HENDECASYLLABLE, Prosody
from lmgraft.jobs.poetry.rhyme import rhyme_letters


def scan(poems: Sequence[Piece], prosody: Prosody) -> ScanResult:
    scanned = [_scan_poem(poem, prosody) for poem in poems]
    return ScanResult(verses=[verse for _, own in scanned for verse in own], poems=[poem for poem, _ in scanned])


def _scan_poem(poem: Piece, prosody: Prosody) -> tuple[ScannedPoem, list[ScannedVerse]]:
    metres, chosen, prose = _metres(poem.verses, prosody)
    titles, lines, chosen = len(poem.titles), poem.titles + poem.verses, [None] * len(poem.titles) + chosen
    scansions = list(map(prosody.scan, lines, chosen))
    letters, sizes = rhyme_letters(scansions[titles:]), list(map(len, filter(None, poem.stanzas)))
    verses = [
        ScannedVerse(
            text=line,
            syllables=scansion.length,
            division=division(line, scansion),
            stresses=scansion.stresses,
            rhyme=letters[at - titles] if at >= titles else None,
            hendecasyllable=scansion.length == HENDECASYLLABLE and at >= titles and not prose,
            metre=NAMES[metre] if metre else None,
            title=at < titles,
            licences=prosody.licences(line, scansion) if isinstance(prosody, Italian) else [],
            guessed=prosody.guessed(line, scansion) if isinstance(prosody, Italian) else [],
        )
        for at, (line, metre, scansion) in enumerate(zip(lines, chosen, scansions, strict=True))
    ]
    described = ScannedPoem(
        title=" ".join(poem.titles) or None,
        lines=len(lines),
        verse=bool(metres) if isinstance(prosody, Italian) else None,
        metres=[NAMES[metre] for metre in metres],
        scheme=scheme_of(letters, [each.length for each in scansions[titles:]], sizes, metres),
        form=None if prose else form_of(letters, sizes, metres),
    )
    return described, verses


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
