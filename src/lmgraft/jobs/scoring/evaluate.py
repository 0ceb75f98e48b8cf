"""`evaluate`: score models on texts and tasks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from lmgraft.errors import InputError, require
from lmgraft.models.any_kind import InferencePrecision, is_name, is_pair, name_of, opened, require_model
from lmgraft.models.blueprint import read_blueprint
from lmgraft.options import Argument, Device, Option, Options, PathName, TextField, TrustRemoteCode, option
from lmgraft.text.corpus import Corpus, Paths, each_path, read_corpus

if TYPE_CHECKING:
    from lmgraft.evaluation.task import Scorable, Score, Task


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Options):
    context: int | None = option(None, "Tokens of a --text that a transformer sees at once. Default: 256.", least=2)
    limit: int | None = option(None, "Score at most this many items of each task but --text.", least=2)
    device: Device = "auto"
    precision: InferencePrecision = "auto"


@dataclass(frozen=True, kw_only=True)
class TaskScore:
    task: str
    file: str
    score: float | None  # None, as are `low` and `high`, where the model cannot do the task
    low: float | None
    high: float | None
    size: int
    chance: float | None
    versus_first: str | None  # better, tie or worse than the first model that has a score
    kinds: dict[str, dict[str, float]]  # of minimal pairs, or a translator's gloss and draft: score, low, high, size
    tokens_per_word: float | None  # of a text
    examples: list[dict[str, str]]  # of translations: text, translation, reference


@dataclass(frozen=True, kw_only=True)
class ModelScore:
    """The figures before `tasks` are of all texts together, and None without one."""

    model: str
    bits_per_byte: float | None = None  # None for a masked model, as are the perplexities
    perplexity_per_token: float | None = None
    perplexity_per_word: float | None = None  # None where it passes the range of a float
    tokens: int | None = None
    tokens_per_word: float | None = None
    lossless: bool | None = None  # a tokenizer that drops characters looks better than it is
    unknown_rate: float | None = None  # of the words, syllables or characters, for a model of those units
    pseudo_bits_per_byte: float | None = None  # of a masked model, from a pseudo-likelihood
    transfer_memory_bytes: int | None = None  # the least that a transfer of it to 1 MB of text needs on this device
    tasks: list[TaskScore]


@dataclass(frozen=True, kw_only=True)
class EvaluateResult:
    text: str | None
    bytes: int
    results: list[ModelScore]
    warnings: list[str]


def _task(help: str) -> Option:
    return Option(help, metavar="FILE", group="Tasks (each flag is repeatable)")


def evaluate(
    models: Annotated[Sequence[Any] | Any, Argument("MODEL", "Hub names or folders, of any kind.")],
    text: Annotated[Paths, _task("A text or a folder of them: bits per byte.")] = (),
    *,
    pairs: Annotated[Paths, _task("Good sentences with their bad twins: grammar.")] = (),
    parallel: Annotated[Paths, _task("Sentences with translations: finding them, and chrF.")] = (),
    labelled: Annotated[Paths, _task("Texts with labels: a linear classifier on frozen states.")] = (),
    labelled_train: Annotated[PathName | None, _task("One file to fit that classifier on, in English, say.")] = None,
    choices: Annotated[Paths, _task("Multiple choice, as in XCOPA or Belebele.")] = (),
    chat: Annotated[Paths, _task("Prompts or conversations: replies that stop, loop, or change language.")] = (),
    words: Annotated[Paths, _task("A corpus or word list, with --text: keystrokes saved, and marks restored.")] = (),
    options: EvaluateOptions | None = None,
    text_field: TextField = None,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> EvaluateResult:
    """Score one model or a list of them. Each is a hub name, a folder, a loaded model or a (model, tokenizer)."""
    options = options or EvaluateOptions()
    is_one = is_name(models) or is_pair(models) or not hasattr(models, "__iter__")
    given = [models] if is_one else list(models)
    if each_path(words) and not each_path(text):
        raise InputError("--words are for typing a text; name that with --text.")
    if not any(map(each_path, (text, pairs, parallel, labelled, choices, chat))):
        raise InputError(
            "there is nothing to score; give --text, --pairs, --parallel, --labelled, --choices or --chat."
        )
    for model in given:
        require_model(model)
    texts = [read_corpus(path, text_field=text_field) for path in dict.fromkeys(each_path(text))]
    size = sum(each.size for each in texts)

    from lmgraft.evaluation.bits import BitsPerByte
    from lmgraft.evaluation.pseudo import PseudoBitsPerByte
    from lmgraft.evaluation.suite import read_tasks
    from lmgraft.jobs.spelling.tasks import typing_tasks
    from lmgraft.training.progress import progress_display

    typing, warnings = typing_tasks(texts, words, text_field) if each_path(words) else ([], [])
    others = read_tasks(
        pairs=pairs,
        parallel=parallel,
        labelled=labelled,
        labelled_train=labelled_train,
        choices=choices,
        chat=chat,
        text_field=text_field,
    )
    # Every config is read first, so that a slip in the last name does not wait for the first model's score.
    masked = [_is_masked(model, trust_remote_code) for model in given]
    kinds = [BitsPerByte] * (not all(masked)) + [PseudoBitsPerByte] * any(masked)
    tasks: list[Task] = [kind(each.name, each) for kind in kinds for each in texts]
    tasks += [task.sample(options.limit) if options.limit else task for task in [*typing, *others]]

    table, needs = [], []  # (models, tasks), and (models,)
    with progress_display(progress) as show:
        for model, is_masked in zip(given, masked, strict=True):
            show(f"Loading {name_of(model)}", None, "")
            with _opened(model, is_masked, options, trust_remote_code) as loaded:
                row = []
                for task in tasks:
                    stage = f"{name_of(model)}: {task.name} of {Path(task.file).name}"
                    row.append(task.score(loaded, lambda share, stage=stage: show(stage, share, "")))  # type: ignore[misc]
                needs.append(_transfer_memory(loaded))
            table.append(row)
            del loaded  # two models may not fit
    results = [
        replace(_model_score(model, texts, tasks, table, number), transfer_memory_bytes=needs[number])
        for number, model in enumerate(given)
    ]
    lossy = [each.model for each in results if each.lossless is False]
    return EvaluateResult(
        text=", ".join(each.name for each in texts) or None,
        bytes=size,
        results=results,
        warnings=warnings + [f"{name} cannot spell all of this text, which flatters its score." for name in lossy],
    )


def _is_masked(model: Any, trusted: bool) -> bool:
    from lmgraft.models.loading import is_masked, read_config

    if not is_name(model) or read_blueprint(name_of(model)):
        return False
    return is_masked(read_config(name_of(model), trust_remote_code=trusted, or_masked=True))


@contextmanager
def _opened(model: Any, masked: bool, options: EvaluateOptions, trusted: bool) -> Iterator["Scorable"]:
    from lmgraft.models.hardware import choose_device
    from lmgraft.models.loading import load_masked

    name = name_of(model)
    if masked:
        loaded = load_masked(name, device=choose_device(options.device), trust_remote_code=trusted)
        yield _windowed(loaded, name, options.context)
        return
    with opened(model, device=options.device, precision=options.precision, trust_remote_code=trusted) as causal:
        yield _windowed(causal, name, options.context)


def _transfer_memory(model: "Scorable") -> int | None:
    from lmgraft.jobs.grafting.memory import least_memory
    from lmgraft.models.pretrained import Pretrained

    return least_memory(model) if isinstance(model, Pretrained) else None


def _windowed(model: Any, name: str, context: int | None) -> Any:
    """Only a transformer reads in windows."""
    if context is None or not hasattr(model, "window"):
        return model
    require(context <= model.positions, "--context", context, f"at most {model.positions} for {name}")
    return replace(model, window=context)


def _model_score(
    model: Any, texts: list[Corpus], tasks: list["Task"], table: list[list["Score | None"]], number: int
) -> ModelScore:
    from lmgraft.evaluation.bits import Bits, BitsPerByte

    scores = [_task_score(task, [row[at] for row in table[: number + 1]]) for at, task in enumerate(tasks)]
    result = ModelScore(model=name_of(model), tasks=scores)
    found = [(task, score) for task, score in zip(tasks, table[number], strict=True) if isinstance(score, Bits)]
    if not found:
        return result
    whole = Bits.pooled([score for _, score in found])
    result = replace(result, tokens=whole.tokens, tokens_per_word=whole.tokens_per_word, lossless=whole.lossless)
    if found[0][0].name != BitsPerByte.name:
        return replace(result, pseudo_bits_per_byte=whole.value)
    return replace(
        result,
        bits_per_byte=whole.value,
        perplexity_per_token=whole.perplexity_per_token,
        perplexity_per_word=whole.perplexity_per_word,
        unknown_rate=_unknown_rate(name_of(model), texts) if is_name(model) else None,
    )


def _task_score(task: "Task", scores: list["Score | None"]) -> TaskScore:
    """Of the last of these models."""
    from lmgraft.evaluation.task import compare

    score, first = scores[-1], next(filter(None, scores[:-1]), None)
    low, high = score.interval if score else (None, None)
    return TaskScore(
        task=task.name,
        file=task.file,
        score=score.value if score else None,
        low=low,
        high=high,
        size=task.size,
        chance=score.chance if score else None,
        versus_first=compare(score, first) if score and first else None,
        kinds={
            kind: {"score": each.value, "low": each.interval[0], "high": each.interval[1], "size": each.size}
            for kind, each in (score.kinds if score else {}).items()
        },
        tokens_per_word=getattr(score, "tokens_per_word", None),
        examples=list(map(vars, getattr(score, "examples", ()))),
    )


def _unknown_rate(name: str, texts: list[Corpus]) -> float | None:
    from lmgraft.models.saved import load_tokenizer
    from lmgraft.text.units import unknown_rate

    if (blueprint := read_blueprint(name)) is None:
        return None
    documents = (document.text for text in texts for document in text)
    return unknown_rate(blueprint.unit, load_tokenizer(Path(name)), documents, blueprint.language)
