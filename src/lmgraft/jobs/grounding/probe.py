"""`lmgraft probe`: what models' states are good for, frozen or fine-tuned."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_table, print_text
from lmgraft.errors import InputError, require
from lmgraft.files.model_folder import require_model_folder
from lmgraft.jobs.grounding.probe_files import named_files, read_tagging, read_tatoeba
from lmgraft.options import Argument, Device, Option, PathName, Seed
from lmgraft.text.corpus import Paths, each_path
from lmgraft.text.tagged import unshared_tags
from lmgraft.training.options import TrainingOptions

if TYPE_CHECKING:
    from lmgraft.evaluation.task import Mean

app = Commands()

Tests = Annotated[Paths, Option("A file or folder to score it on; repeatable.")]

MOST_SEEDS = 100
TITLES = {
    "tatoeba": "Translations found",
    "standardised": "With standardised states",
    "ner": "Names, F1",
    "pos": "Parts of speech",
    "classifier": "Texts labelled rightly",
}


@dataclass(frozen=True, kw_only=True)
class TaskScores:
    mean: float  # over tests and seeds
    low: float  # its 95% interval
    high: float
    mark: str | None  # better, tie or worse, beside the first model
    tests: dict[str, float]  # by language or file
    seeds: list[float]  # the mean of each


@dataclass(frozen=True, kw_only=True)
class ModelProbes:
    model: str
    tatoeba: TaskScores | None = None  # the share of translations found
    standardised: TaskScores | None = None  # likewise, with each dimension standardised in each language
    ner: TaskScores | None = None  # span F1
    pos: TaskScores | None = None  # the share of right tags
    classifier: TaskScores | None = None  # the share of right labels


@dataclass(frozen=True, kw_only=True)
class ProbeResult:
    models: list[ModelProbes]
    warnings: list[str]


def probe(
    models: Annotated[Paths, Argument("MODEL", "Hub names or folders, masked or causal.")],
    *,
    tatoeba: Annotated[
        PathName | None, Option("A folder of line-aligned files such as tatoeba.dan-eng.dan and .eng.")
    ] = None,
    ner_train: Annotated[PathName | None, Option("IOB2 or CoNLL columns to train a tagger of names on.")] = None,
    ner_test: Tests = (),
    pos_train: Annotated[PathName | None, Option("CoNLL-U to train a tagger of parts of speech on.")] = None,
    pos_test: Tests = (),
    labelled: Annotated[Paths, Option("Texts with labels, such as topics, for a classifier; repeatable.")] = (),
    labelled_train: Annotated[PathName | None, Option("One file to fit that classifier on, in English, say.")] = None,
    fine_tune: Annotated[bool, Option("Let a copy of the model learn with each tagger and classifier.")] = False,
    tuning_steps: Annotated[int | None, Option("Of 16 sentences. Default: three passes, and at least 100.")] = None,
    seeds: Annotated[int, Option("How many times each is trained, from --seed on.")] = 3,
    limit: Annotated[int | None, Option("The most sentences of each test file. Default: all.")] = None,
    layer: Annotated[int | None, Option("Whose states are probed; 0 is the embeddings. Default: the last.")] = None,
    seed: Seed = 0,
    device: Device = "auto",
    progress: bool = False,
) -> ProbeResult:
    """Score masked or causal models by retrieval of translations, and by taggers and classifiers on their states."""
    options, names = TrainingOptions(seed=seed, device=device, steps=0), each_path(models)
    require(1 <= seeds <= MOST_SEEDS, "--seeds", seeds, f"from 1 to {MOST_SEEDS}")
    require(limit is None or limit >= 2, "--limit", limit, "at least 2")
    require(tuning_steps is None or tuning_steps >= 1, "--tuning-steps", tuning_steps, "at least 1")
    if tuning_steps and not fine_tune:
        raise InputError("--tuning-steps goes with --fine-tune; give both.")
    for name in names:
        require_model_folder(name)
    pairs = {} if tatoeba is None else read_tatoeba(Path(tatoeba))
    given = {"ner": (ner_train, each_path(ner_test)), "pos": (pos_train, each_path(pos_test))}
    tagged = {task: read_tagging(task, train, tests) for task, (train, tests) in given.items() if train or tests}
    texts = named_files(each_path(labelled))
    if labelled_train and not texts:
        raise InputError("--labelled-train goes with --labelled; give both.")
    if not (names and (pairs or tagged or texts)):
        raise InputError(
            "give a MODEL and --tatoeba, --labelled, --ner-train with --ner-test, or --pos-train with --pos-test."
        )
    if fine_tune and not (tagged or texts):
        raise InputError("--fine-tune needs a task to learn; give --labelled, --ner-train or --pos-train.")
    warnings = []
    for train, tests in tagged.values():
        known = [tag for sentence in train for tag in sentence.tags]
        warnings += [warning for name, test in tests.items() for warning in unshared_tags(name, test, known)]

    from lmgraft.evaluation import probes
    from lmgraft.evaluation.classifier import read_classifiers
    from lmgraft.evaluation.task import Mean, some
    from lmgraft.models.loading import read_config
    from lmgraft.models.states import load_states
    from lmgraft.training.progress import running

    classifiers = read_classifiers(texts.values(), Path(labelled_train) if labelled_train else None)
    classifiers = [replace(each, test=some(each.test, limit or each.size)) for each in classifiers]
    for name in names:
        read_config(name, or_masked=True)
    tagging = probes.tuned_tagging if fine_tune else probes.frozen_tagging
    labelling = probes.tuned_labelling if fine_tune else probes.frozen_labelling
    found: list[dict[str, Mean]] = []
    with running(options, time.monotonic(), progress) as run:
        runs = [replace(run, seed=seed + more, steps=tuning_steps) for more in range(seeds)]
        for name in names:
            model, scores = load_states(name, run.device, layer=layer), {}
            if pairs:
                run.announce(f"{name}: tatoeba")
                both = [probes.retrieval(model, a[:limit], b[:limit], run) for a, b in pairs.values()]
                scores["tatoeba"], scores["standardised"] = (Mean.of([each]) for each in zip(*both, strict=True))
            for task, (train, tests) in tagged.items():
                run.announce(f"{name}: {task}")
                samples = [some(test, limit or len(test)) for test in tests.values()]
                scores[task] = Mean.of(list(tagging(model, train, samples, runs)))
            if classifiers:
                run.announce(f"{name}: classifier")
                scores["classifier"] = Mean.of(list(labelling(model, classifiers, runs)))
            found.append(scores)
    files: dict[str, Iterable[str]] = {"tatoeba": pairs, "standardised": pairs, "classifier": texts}
    files |= {task: tests for task, (_, tests) in tagged.items()}
    rows = [
        ModelProbes(model=name, **{task: _summary(own, found[0][task], files[task]) for task, own in scores.items()})
        for name, scores in zip(names, found, strict=True)
    ]
    return ProbeResult(models=rows, warnings=warnings)


def _summary(score: "Mean", first: "Mean", tests: Iterable[str]) -> TaskScores:
    from lmgraft.evaluation.task import compare

    return TaskScores(
        mean=score.value,
        low=score.interval[0],
        high=score.interval[1],
        mark=None if score is first else compare(score, first),
        tests={name: fmean(row[at].value for row in score.table) for at, name in enumerate(tests)},
        seeds=[fmean(each.value for each in row) for row in score.table],
    )


@app.printer_of(probe)
def _print_scores(result: ProbeResult) -> None:
    """Compare models by finding translations, tagging names and parts of speech, and labelling texts.

    \b
    Example:
      lmgraft probe distilbert/distilgpt2 google-bert/bert-base-multilingual-cased --tatoeba translations \\
        --ner-train en.train.iob2 --ner-test da.test.iob2 --labelled reviews.tsv
    """
    rows = []
    for task, title in TITLES.items():
        if all(scores := [getattr(model, task) for model in result.models]):
            cells = (f"{each.mean:.3f} [{each.low:.3f}, {each.high:.3f}] {each.mark or ''}".strip() for each in scores)
            rows.append([title, *cells])
            rows += [[f"  {name}", *(f"{each.tests[name]:.3f}" for each in scores)] for name in scores[0].tests]
    print_table(["", *(each.model for each in result.models)], rows)
    marks = " Better, tie and worse are beside the first model." if result.models[1:] else ""
    print_text(f"\nIn brackets: 95% intervals, over sentences and any seeds.{marks}")
