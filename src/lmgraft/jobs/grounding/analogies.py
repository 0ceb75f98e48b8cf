"""`analogies`: extract them, score a model on them, and ground it."""

import time
from dataclasses import asdict, replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from lmgraft.errors import InputError
from lmgraft.files.folders import find_files
from lmgraft.files.manifest import find_source, read_manifest, write_manifest
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output import check_output, staged_output
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grounding.extraction import extract, files_beside, is_dump
from lmgraft.jobs.grounding.facts import KIND, load_facts, save_facts
from lmgraft.jobs.grounding.options import (
    EvaluateAnalogiesOptions,
    EvaluateAnalogiesResult,
    ExtractAnalogiesOptions,
    ExtractAnalogiesResult,
    GroundOptions,
    GroundResult,
    Wording,
)
from lmgraft.jobs.grounding.questions import (
    MOST_ANALOGIES,
    TOO_FEW,
    WORDS,
    Questions,
    has_analogy,
    pair_up,
    questions_of,
    read_word_analogies,
)
from lmgraft.text.corpus import read_corpus
from lmgraft.training.options import TrainingOptions

if TYPE_CHECKING:
    from lmgraft.jobs.grounding.evaluation import Encode
    from lmgraft.training.run import Run

Name = str | PathLike[str]
GROUNDED, REPORT = "grounded", "report.html"
SAVING_SECONDS, MOST_VECTORS = 2.0, 500_000
COLLAPSE = 0.2  # of the distance that two entities had on average before grounding


def extract_analogies(
    source: Name,
    *,
    out: Name,
    options: ExtractAnalogiesOptions | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> ExtractAnalogiesResult:
    """Make a data set of analogies from a Wikidata JSON dump or a JSONL file of facts."""
    options, source, out = options or ExtractAnalogiesOptions(), Path(source), Path(out)
    if source.is_dir():
        raise InputError(f"{source} is a folder; give a Wikidata JSON dump or a file of facts.")
    inputs = find_files(source)
    if not is_dump(source):
        inputs = [*inputs, *files_beside(source, "entities"), *files_beside(source, "properties")]
    check_output(out, overwrite=overwrite, inputs=inputs)

    from lmgraft.training.progress import progress_display

    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) as stage:
        facts = extract(source, options, lambda name: show(name, None, ""))
        save_facts(facts, stage.folder)
        write_manifest(stage.folder, kind=KIND, options=asdict(options), inputs=inputs)
    others = [language for language in facts.languages if language != "en" and "en" in facts.languages]
    same = [entity.labels[each] == entity.labels["en"] for entity in facts.entities.values() for each in others]
    warnings = [f"{name} has no two usable facts." for name in options.properties if name not in facts.properties]
    if not facts.parts["test"]:
        warnings.append("no property has six facts, so all of them are training data.")
    elif idle := [part for part, found in facts.parts.items() if not has_analogy(found)]:
        warnings.append(f"there is no {' or '.join(idle)} analogy, {TOO_FEW}.")
    return ExtractAnalogiesResult(
        out=str(out),
        languages=facts.languages,
        entities=len(facts.entities),
        properties=len(facts.properties),
        pairs={part: len(found) for part, found in facts.parts.items()},
        same_as_english=sum(same) / len(same) if same else None,
        warnings=warnings,
    )


def evaluate_analogies(
    model: Name,
    data: Name,
    *,
    out: Name | None = None,
    ungrounded: Name | None = None,
    options: EvaluateAnalogiesOptions | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> EvaluateAnalogiesResult:
    """Score a model, or a file of word vectors, on the folder of `extract_analogies` or on word analogies.

    Distances are those in `ungrounded`: by default the model that this one was grounded from, or else itself.
    """
    options, name, data = options or EvaluateAnalogiesOptions(), fspath(model), Path(data)
    manifest = read_manifest(Path(name)) or {}
    if manifest.get("kind") == KIND:
        raise InputError(f"{name} holds analogies, and is no model; give MODEL first, and then this folder.")
    if ".vec" in Path(name).suffixes:
        find_files(Path(name))  # a missing one is not sought on the hub
    made = manifest if manifest.get("kind") == GROUNDED else {}
    wording = options.entities or made.get("options", {}).get("entities", "bare")
    base = fspath(ungrounded) if ungrounded else find_source(Path(name), made) if made else name
    questions, warnings = _questions(data, options, wording)
    if base is None:
        warnings.append(
            f"{made['models'][0]['name']} is neither beside the grounded model nor in the working folder, so distances "
            "are those of the grounded one; name it with --ungrounded."
        )
        base = name
    if out is not None:
        check_output(Path(out), overwrite=overwrite, inputs=[data, Path(name), Path(base)])

    from lmgraft.jobs.grounding.evaluation import evaluate
    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import start_run

    with progress_display(progress) as show:
        run = start_run(TrainingOptions(steps=0, device=options.device), started=time.monotonic(), progress=show)
        encode, questions = _encoder(name, questions, run)
        encoders = {name: encode} | ({} if base == name else {base: _encoder(base, questions, run)[0]})
        result = evaluate(questions, encoders, wording, run, warnings)
    if out is None:
        return result

    from lmgraft.jobs.grounding.page import page

    with staged_output(Path(out), overwrite=overwrite) as stage:
        (stage.folder / REPORT).write_text(page(result), encoding="utf-8")
        write_manifest(stage.folder, kind="analogy-report", options=asdict(options), inputs=_files(data), models=[name])
    return replace(result, report=str(Path(out, REPORT)))


def _questions(data: Path, options: EvaluateAnalogiesOptions, wording: Wording) -> tuple[Questions, list[str]]:
    if not data.is_dir():
        return read_word_analogies(find_files(data)[0]), []
    facts = load_facts(data)
    languages, held = facts.chosen(options.languages), facts.parts[options.part]
    if len(held) * options.examples > MOST_ANALOGIES:
        raise InputError(f"{data} would give over {MOST_ANALOGIES:,} analogies a language; lower --examples.")
    if not (pairs := pair_up(held, options.examples, options.seed)):
        raise InputError(f"{data} has no {options.part} analogy, {TOO_FEW}; extract more facts, or use --part train.")
    questions = questions_of(facts, pairs, list(facts.entities), languages, wording)
    return questions, facts.wording_warnings(languages, wording)


def _encoder(name: str, questions: Questions, run: "Run") -> tuple["Encode", Questions]:
    from lmgraft.jobs.grounding.evaluation import mean_of_words, with_vocabulary
    from lmgraft.vectors.files import read_vectors

    if Path(name).is_file():
        table = read_vectors(Path(name), top=MOST_VECTORS)
        return mean_of_words(table), with_vocabulary(questions, table) if WORDS in questions.labels else questions

    from lmgraft.models.states import load_states

    return load_states(name, run.device).texts, questions


def _files(data: Path) -> list[Path]:
    return sorted(data.glob("*.jsonl")) if data.is_dir() else [data]


def ground(
    model: Name,
    data: Name,
    *,
    out: Name,
    options: GroundOptions | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> GroundResult:
    """Teach an encoder the training analogies in the folder of `extract_analogies`."""
    started = time.monotonic()
    options, name, data, out = options or GroundOptions(), fspath(model), Path(data), Path(out)
    require_model_folder(name)
    facts = load_facts(data)
    languages = facts.chosen(options.languages)
    warnings = facts.wording_warnings(languages, options.entities)
    if options.negatives == "type" and not any(entity.types for entity in facts.entities.values()):
        raise InputError(f"{data} gives no entity a type; use --negatives random.")
    check_output(out, overwrite=overwrite, inputs=[data, Path(name)])

    from lmgraft.jobs.grounding import job
    from lmgraft.jobs.grounding.anchor import anchor_texts
    from lmgraft.jobs.grounding.lessons import Lessons
    from lmgraft.models.loading import is_on_disk
    from lmgraft.models.states import load_states
    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import start_run

    lessons, exam = Lessons(facts, languages, options), job.validation_sample(facts, languages, options, str(data))
    if not lessons.groups:
        raise InputError(f"{data} has no training analogy of four different entities; extract more facts.")
    with progress_display(progress) as show, staged_output(out, overwrite=overwrite) as stage:
        run, at_hand, loading = start_run(options, started=started, progress=show), is_on_disk(name), time.monotonic()
        states = load_states(name, run.device)
        run = run if at_hand else run.postponed(time.monotonic() - loading)
        prose = read_corpus([sample_path("en.txt"), sample_path("questions.rehearsal.txt")]).lines()
        done = job.ground(
            states, lessons, exam, anchor_texts(prose, facts, languages), options, run.reserve(SAVING_SECONDS)
        )
        job.save(states, stage.folder)
        stage.untrained = run.starved.is_set()
        write_manifest(stage.folder, kind=GROUNDED, options=asdict(options), inputs=_files(data), models=[name])
    before, last, best = done.standings[0], done.standings[-1], max(done.standings, key=lambda each: each.mrr)
    if collapsed := 1 - last.similarity < COLLAPSE * (1 - before.similarity):
        warnings.append(
            f"the vectors collapsed: the mean cosine of two entities went from {before.similarity:.3f} to "
            f"{last.similarity:.3f}. --loss explicit is lowest when all are the same; use --loss softmax."
        )
    if best is before:
        warnings.append("no checkpoint beat the model as it was, so that is what was saved.")
    return GroundResult(
        out=str(out),
        steps=done.steps,
        analogies=done.analogies,
        seconds=run.seconds_used,
        before=before,
        after=best,
        last=last,
        collapsed=collapsed,
        warnings=warnings,
    )
