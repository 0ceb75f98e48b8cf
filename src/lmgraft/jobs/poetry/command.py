"""`lmgraft poem`: scan verse, train a model of a poet, and write with it."""

import time
from dataclasses import asdict
from itertools import chain, islice
from os import fspath
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_table, print_text
from lmgraft.errors import InputError
from lmgraft.files.manifest import write_manifest
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.classic.options import TrainOptions, choose_blueprint
from lmgraft.jobs.classic.stage import Stage
from lmgraft.jobs.poetry.options import (
    LONGEST_VERSE,
    ScannedVerse,
    ScanResult,
    TrainPoetOptions,
    TrainPoetResult,
    WritePoemsOptions,
    WritePoemsResult,
)
from lmgraft.jobs.poetry.poems import read_poems, read_verse
from lmgraft.jobs.poetry.poet import POET, load_poet, save_poet, study
from lmgraft.jobs.poetry.prosody import prosody_of
from lmgraft.jobs.poetry.verses import as_verse
from lmgraft.models.any_kind import load_model
from lmgraft.models.blueprint import read_blueprint
from lmgraft.options import (
    Argument,
    Option,
    Out,
    Overwrite,
    PathName,
    TextField,
)
from lmgraft.text.corpus import Corpus, Paths, each_path, read_scored
from lmgraft.text.syllables import ITALIAN, is_italian

app = Commands("Scan verse, and write it in a poet's manner.")


def scan_verses(
    text: Annotated[Paths, Argument("FILE", "One verse a line, or TEI.")],
    *,
    language: Annotated[str, Option("Any other is counted by hyphenation patterns.")] = ITALIAN,
    espeak: Annotated[
        bool, Option("Ask espeak-ng, which must be installed, for the stresses that are guessed.")
    ] = False,
    text_field: TextField = None,
) -> ScanResult:
    """The metres of each poem of `text`, and the syllables, stresses and rhyme of each line."""
    from lmgraft.jobs.poetry.scanning import scan

    prosody, poems = prosody_of(language, espeak=espeak), read_poems(text, text_field)
    if len(longest := max((line for poem in poems for line in poem.titles + poem.verses), key=len)) > LONGEST_VERSE:
        name = ", ".join(each_path(text))
        raise InputError(f"{name}: the line {longest[:30]!r}... has over {LONGEST_VERSE:,} characters; divide it.")
    return scan(poems, prosody)


@app.printer_of(scan_verses, "scan")
def _print_scansion(result: ScanResult, language: str) -> None:
    """Name each poem's metre and form, and give each verse's syllables, stresses, rhyme and licences.

    \b
    Example:
      lmgraft poem scan verse.txt
    """
    verses = iter(result.verses)
    for poem in result.poems:
        own = [verse for verse in islice(verses, poem.lines) if not verse.title]
        if poem.title:
            print_text(poem.title)
        print_table(["Verse", "Syllables", "Rhyme", "Stresses", "Assumes"], map(_cells, own))
        if poem.verse is not None:
            print_text(f"Metre: {' and '.join(poem.metres) or 'not verse in any regular metre'}.")
        scheme = poem.scheme if len(poem.scheme) <= 100 else poem.scheme[:96] + " ..."
        print_text(f"Form: {poem.form}. " * bool(poem.form) + f"Rhymes: {scheme}\n")
    if is_italian(language):
        found = [verse.hendecasyllable for verse in result.verses if not verse.title]
        print_text(f"Hendecasyllables: {sum(found):,} of {len(found):,}. A stress is guessed in the words marked ?.")
        print_text("For other than Italian, add --language.")


def _cells(verse: ScannedVerse) -> list[str]:
    assumed = [f"{each.kind} ({each.text})" for each in verse.licences] + [f"{word}?" for word in verse.guessed]
    stresses = " ".join(map(str, verse.stresses))
    return ["|".join(verse.division), str(verse.syllables), verse.rhyme or "-", stresses, ", ".join(assumed) or "-"]


def train_poet(
    corpora: Annotated[Paths, Argument("CORPUS", "A stage each, in order; the poet last.")],
    *,
    out: Out,
    valid: Annotated[Paths, Option("The poet's validation text. Default: cut from the corpus.", metavar="FILE")] = (),
    test: Annotated[Paths, Option("Verse to give the perplexity of.", metavar="FILE")] = (),
    start_from: Annotated[
        PathName | None, Option("A pretrained model, or an LSTM of syllables.", flag="--from", metavar="MODEL")
    ] = None,
    options: TrainPoetOptions | None = None,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> TrainPoetResult:
    """Each corpus is a stage, in order, and the last is the poet's. `valid` and `test` are of that poet.

    `start_from` stands for the first stages: a folder of an LSTM of syllables, or a pretrained model for `transfer`.
    """
    started, options, out = time.monotonic(), options or TrainPoetOptions(), Path(out)
    earlier = None if start_from is None else Path(start_from)
    saved = read_blueprint(earlier) if earlier else None
    known = load_poet(earlier) if earlier and (earlier / POET).exists() else None
    if start_from is None or (saved and saved.kind != "transformer"):
        if saved and (saved.kind, saved.unit) != ("lstm", "syllable"):
            raise InputError(f"--from {earlier} is no LSTM of syllables, nor pretrained; use one from `poem train`.")
        recipe = TrainOptions(unit="syllable", language=options.language, seed=options.seed)
        blueprint = choose_blueprint("lstm", recipe, saved)
        language = blueprint.language or ITALIAN
    else:
        require_model_folder(fspath(start_from))
        blueprint, language = None, options.language or (known.language if known else ITALIAN)
    if not (texts := [as_verse(read_verse(path, text_field)) for path in each_path(corpora)]):
        raise InputError("no corpus was given; name at least one file or folder.")
    given, tested = (as_verse(read_scored(each, text_field)) if each_path(each) else None for each in (valid, test))
    inputs = [path for text in (*texts, given, tested) if text for path in text.paths]
    check_output(out, overwrite=overwrite, inputs=[*inputs, *filter(None, [earlier])])
    stages = (
        [Stage(blueprint, recipe, each, given if each is texts[-1] else None) for each in texts] if blueprint else []
    )
    poet = study(texts[-1], [*texts, *filter(None, [given])], language, known)

    from lmgraft.jobs.poetry.training import corpus_perplexity, fit_stages
    from lmgraft.training.progress import running

    with staged_output(out, overwrite=overwrite) as staged:
        if stages:
            with running(options, started, progress) as run:
                sizes = [text.size for text in texts]
                model, results = fit_stages(stages, sizes, earlier, language, run, staged.folder, staged.scratch)
            warnings = [f"{stage.training.name}: {each}" for stage in stages for each in stage.warnings]
            staged.untrained = run.starved.is_set()
        else:
            from lmgraft.jobs.poetry.transferring import transfer_stages

            model, results, warnings = transfer_stages(
                str(start_from), texts, given, language, options, started=started, stage=staged, progress=progress
            )
            staged.untrained = options.steps != 0 and not results[-1].steps
        save_poet(poet, staged.folder)
        staged.unfinished = results[-1].stop == "interrupted"
        settings = {"from": start_from, "text_field": text_field, **asdict(options)}
        write_manifest(
            staged.folder,
            kind="poem train",
            options=settings,
            inputs=inputs,
            models=[start_from],
            unfinished=staged.unfinished,
        )
    return TrainPoetResult(
        out=str(staged.destination),
        language=language,
        stages=results,
        vocabulary_size=model.tokenizer.size,
        words=len(poet.words),
        meter=poet.meter,
        seconds=time.monotonic() - started,
        test_perplexity=corpus_perplexity(tested, model, language) if tested else None,
        warnings=warnings + staged.warnings(),
    )


@app.printer_of(train_poet, "train", tracked=True, interrupted=lambda result: result.stages[-1].stop == "interrupted")
def _print_training(result: TrainPoetResult) -> None:
    """Train a model, from general text to the poet.

    \b
    Example:
      lmgraft poem train prose.txt verse.txt --minutes 2 --out poet
    """
    rows = (
        [each.corpus, f"{each.train_bytes:,}", f"{each.steps:,}", f"{each.validation_perplexity:.2f}"]
        for each in result.stages
    )
    print_table(["Stage", "Bytes", "Steps", "Validation perplexity per syllable"], rows)
    if result.test_perplexity:
        print_text(f"Test perplexity per syllable: {result.test_perplexity:.2f}")
    print_text(f"Saved {result.out} after {result.seconds:.0f} s: {result.words:,} words, meter {result.meter}.")


def write_poems(
    poet: Annotated[PathName, Argument("MODEL", "A folder from `poem train`, or with --verse any causal model.")],
    *,
    verse: Annotated[Paths, Option("Verse whose metre and words to write in.", metavar="FILE")] = (),
    language: Annotated[str, Option("Of --verse.")] = ITALIAN,
    options: WritePoemsOptions | None = None,
    progress: bool = False,
) -> WritePoemsResult:
    """Write in the manner of the poet whose folder `train_poet` made, or with any model in the words of `verse`."""
    options = options or WritePoemsOptions()
    if each_path(verse):
        require_model_folder(fspath(poet), any_kind=True)
        read = [as_verse(read_verse(path, None)) for path in each_path(verse)]
        poems = Corpus(lambda: chain.from_iterable(read), ", ".join(each_path(verse)))
        studied = study(poems, [poems], language, None)
    else:
        studied = load_poet(Path(poet))
    model = load_model(poet, device=options.device)

    from lmgraft.jobs.poetry.writing import write
    from lmgraft.training.progress import progress_display

    with progress_display(progress) as show:
        return WritePoemsResult(
            poems=write(model, studied, options, lambda done: show("Writing", done, options.method))
        )


@app.printer_of(write_poems, "write")
def _print_poems(result: WritePoemsResult) -> None:
    """Write poems.

    \b
    Examples, after that of `poem train`:
      lmgraft poem write poet --tercets 3 --subject "la luna sul mare"
      lmgraft poem write poet --scheme "ABBA ABBA CDE CDE" --first-line "Quando la sera scende sopra il mare"
    """
    between = "\n\n* * *\n\n" if "\n\n" in result.poems[0].text else "\n\n"
    print_text(between.join(poem.text for poem in result.poems))
