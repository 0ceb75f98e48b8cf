"""`poem scan` and `poem write`."""

from os import PathLike
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.jobs.poetry.options import LONGEST_VERSE, ScannedVerse, ScanResult, WritePoemsOptions, WritePoemsResult
from lmgraft.jobs.poetry.poet import load_poet
from lmgraft.jobs.poetry.prosody import division, prosody_of
from lmgraft.jobs.poetry.reading import HENDECASYLLABLE
from lmgraft.jobs.poetry.rhyme import rhyme_letters
from lmgraft.models.any_kind import load_model
from lmgraft.text.corpus import Paths, at_most, read_corpus
from lmgraft.text.syllables import ITALIAN

LARGEST_SCAN = 20_000_000  # bytes


def scan_verses(text: Paths, *, language: str = ITALIAN, text_field: str | None = None) -> ScanResult:
    """The syllables, stresses and rhyme of each line of `text`."""
    prosody = prosody_of(language)
    corpus = at_most(LARGEST_SCAN, read_corpus(text, text_field=text_field), "scanned")
    lines = list(corpus.lines())
    if len(longest := max(lines, key=len)) > LONGEST_VERSE:
        raise InputError(
            f"{corpus.name}: the line {longest[:30]!r}... has over {LONGEST_VERSE:,} characters; divide it."
        )
    scansions = list(map(prosody.scan, lines))
    verses = [
        ScannedVerse(
            text=line,
            syllables=scansion.length,
            division=division(line, scansion),
            stresses=scansion.stresses,
            rhyme=letter,
            hendecasyllable=scansion.length == HENDECASYLLABLE,
        )
        for line, scansion, letter in zip(lines, scansions, rhyme_letters(scansions), strict=True)
    ]
    return ScanResult(verses=verses)


def write_poems(
    poet: str | PathLike[str], *, options: WritePoemsOptions | None = None, progress: bool = False
) -> WritePoemsResult:
    """Write in the manner of the poet whose folder `train_poet` made."""
    options, studied = options or WritePoemsOptions(), load_poet(Path(poet))
    model = load_model(poet, device=options.device)

    from lmgraft.jobs.poetry.job import write
    from lmgraft.training.progress import progress_display

    with progress_display(progress) as show:
        return WritePoemsResult(
            poems=write(model, studied, options, lambda done: show("Writing", done, options.method))
        )
