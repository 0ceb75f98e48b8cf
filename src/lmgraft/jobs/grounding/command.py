"""`lmgraft analogies`: extract them, score a model on them, and ground it."""

import time
from dataclasses import asdict, replace
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import figure, print_table, print_text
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
from lmgraft.options import (
    Argument,
    Model,
    Option,
    Out,
    Overwrite,
    PathName,
)
from lmgraft.text.corpus import read_corpus
from lmgraft.training.options import TrainingOptions

if TYPE_CHECKING:
    from lmgraft.jobs.grounding.evaluation import Encode
    from lmgraft.training.run import Run

app = Commands("Test an encoder on Wikidata's analogies, and teach them to it.")

COLUMNS = {
    "P@1": "p_at_1",
    "Filtered": "filtered_p_at_1",
    "P@10": "p_at_10",
    "MRR": "mrr",
    "Translated": "translated_p_at_1",
    "Overlap": "overlap_p_at_1",
    "Common": "most_common_p_at_1",
    "Subject": "subject_p_at_1",
    "S. filtered": "subject_filtered_p_at_1",
}
GROUNDED, REPORT = "grounded", "report.html"
SAVING_SECONDS, MOST_VECTORS = 2.0, 500_000
COLLAPSE = 0.2  # of the distance that two entities had on average before grounding


def extract_analogies(
    source: Annotated[PathName, Argument("SOURCE", "A Wikidata JSON dump, or a JSONL file of facts.")],
    *,
    out: Out,
    options: ExtractAnalogiesOptions | None = None,
    overwrite: Overwrite = False,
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
    model: Annotated[PathName, Argument("MODEL", "A hub name, a folder, or a file of word vectors.")],
    data: Annotated[PathName, Argument("DIR", "What `extract` wrote, or a file of word analogies.")],
    *,
    out: Annotated[
        PathName | None, Option("A folder for the report, with its plot and each property.", metavar="DIR")
    ] = None,
    ungrounded: Annotated[
        PathName | None,
        Option("The model for distances. Default: the one that MODEL was grounded from.", metavar="MODEL"),
    ] = None,
    options: EvaluateAnalogiesOptions | None = None,
    overwrite: Overwrite = False,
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
    from lmgraft.training.progress import running

    with running(TrainingOptions(steps=0, device=options.device), time.monotonic(), progress) as run:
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
    warnings, trained = facts.wording_warnings(languages, wording), facts.named_in("train")
    if options.part != "train" and (seen := sum(fact.subject in trained for fact in held)):
        warnings.append(
            f"{seen:,} of these facts have a subject that is in training too; extract again to hold them apart."
        )
    return questions, warnings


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
    model: Model,
    data: Annotated[PathName, Argument("DIR", "A folder that `analogies extract` wrote.")],
    *,
    out: Out,
    options: GroundOptions | None = None,
    overwrite: Overwrite = False,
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

    from lmgraft.jobs.grounding import training
    from lmgraft.jobs.grounding.batches import AnalogyBatches
    from lmgraft.jobs.grounding.translations import TranslationBatches
    from lmgraft.models.loading import is_on_disk
    from lmgraft.models.states import load_states
    from lmgraft.training.progress import running

    steps = training.Steps(
        AnalogyBatches(facts, languages, options), TranslationBatches(facts, languages, options.seed)
    )
    held = training.validation_sample(facts, languages, options, str(data))
    if not steps.analogies.groups:
        raise InputError(f"{data} has no training analogy of four different entities; extract more facts.")
    if options.loss == "labels" and not (steps.translations.pairs and held.translations):
        raise InputError(
            f"--loss labels needs two languages with different labels, and has {', '.join(languages)} of {data}."
        )
    with running(options, started, progress) as run, staged_output(out, overwrite=overwrite) as stage:
        at_hand, loading = is_on_disk(name), time.monotonic()
        states = load_states(name, run.device)
        run = run if at_hand else run.postponed(time.monotonic() - loading)
        prose = read_corpus([sample_path("en.txt"), sample_path("questions.rehearsal.txt")]).lines()
        done = training.ground(states, steps, held, prose, options, run.reserve(SAVING_SECONDS))
        training.save(states, stage.folder)
        stage.untrained = run.starved.is_set()
        write_manifest(stage.folder, kind=GROUNDED, options=asdict(options), inputs=_files(data), models=[name])
    before, last, best = done.scores[0], done.scores[-1], done.best
    if collapsed := 1 - last.similarity < COLLAPSE * (1 - before.similarity):
        warnings.append(
            f"the vectors collapsed: the mean cosine of two entities went from {before.similarity:.3f} to "
            f"{last.similarity:.3f}. --loss explicit is lowest when all are the same; use --loss softmax."
        )
    if best is before:
        warnings.append(
            "no checkpoint beat the model as it was, so that is what was saved; give it more facts or time."
        )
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


@app.printer_of(extract_analogies, "extract")
def _print_extraction(result: ExtractAnalogiesResult) -> None:
    """Gather pairs of entities that share a property, and split them for training, validation and testing.

    \b
    Example:
      lmgraft analogies extract facts.jsonl --languages da,de,en --out analogies
    """
    print_text(f"{result.entities:,} entities and {result.properties} properties in {', '.join(result.languages)}.")
    print_text("Pairs: " + ", ".join(f"{count:,} {part}" for part, count in result.pairs.items()) + ".")
    if result.same_as_english is not None:
        print_text(f"{result.same_as_english:.0%} of the other languages' labels are the English one.")
    print_text(f"Saved in {result.out}")


@app.printer_of(evaluate_analogies, "evaluate")
def _print_scores(result: EvaluateAnalogiesResult, data: str) -> None:
    """Score the offset trick, beside two baselines that know nothing.

    \b
    Examples, after those of `analogies extract` and `vectors train`:
      lmgraft analogies evaluate google-bert/bert-base-multilingual-cased analogies --out before
      lmgraft analogies evaluate da.vec da.analogies.txt
    """
    groups = result.languages if Path(data).is_dir() else result.properties
    rows = [("All", result), *groups.items(), *((f"{name} pairs", row) for name, row in result.distances.items())]
    print_table(
        [f"{result.analogies:,} analogies", *COLUMNS],
        ([name, *(figure(getattr(row, key), ".3f") for key in COLUMNS.values())] for name, row in rows),
    )
    print_text(
        f"\nMean over properties: P@1 {result.macro_p_at_1:.3f}, Common {result.macro_most_common_p_at_1:.3f}. With "
        f"balanced answers: P@1 {result.balanced_p_at_1:.3f}, Common {result.balanced_most_common_p_at_1:.3f}."
    )
    print_text(f"The object is sought among {result.candidates:,} candidates; Subject is P@1 the other way round.")
    print_text("Filtered passes over other right answers. Translated: both labels differ from the English ones.")
    print_text("Baselines: Overlap takes the label spelt most like the subject, Common the most common object.")
    if Path(data).is_dir():
        print_text(f"\nDo distant pairs suffer most in small languages? {result.hypothesis.verdict}")
    if result.report:
        print_text(f"Report: {result.report}")


@app.printer_of(ground, "ground", tracked=True)
def _print_training(result: GroundResult) -> None:
    """Train an encoder on the analogies. The result loads with AutoModel and with sentence-transformers.

    \b
    Example, after that of `analogies extract`:
      lmgraft analogies ground google-bert/bert-base-multilingual-cased analogies --minutes 2 --out grounded
    """
    taught = f"{result.analogies:,} analogies" if result.analogies else "translated labels"
    print_text(f"Trained on {taught}: {result.steps:,} steps, {result.seconds:.0f} s.")
    rows = {"Before": result.before, "Saved": result.after}
    print_table(
        ["Validation sample", "P@1", "MRR", "MRR of labels", "Mean cosine"],
        ([name, *(figure(value, ".3f") for value in asdict(row).values())] for name, row in rows.items()),
    )
    print_text(f"Saved in {result.out}")
