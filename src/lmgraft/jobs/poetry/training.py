"""A syllable LSTM, fitted to one corpus after another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from lmgraft.jobs.classic.stage import Stage
from lmgraft.jobs.poetry.options import PoetStage
from lmgraft.jobs.poetry.scores import perplexity
from lmgraft.models.interface import LanguageModel
from lmgraft.models.saved import load_neural
from lmgraft.text.corpus import Corpus
from lmgraft.training.run import Progress, Run

POET_WEIGHT = 2  # the last stage's claim on the budget, beside that of another of its size


def fit_stages(
    stages: Sequence[Stage],
    sizes: Sequence[int],
    earlier: Path | None,
    language: str,
    run: Run,
    folder: Path,
    scratch: Path,
) -> tuple[LanguageModel, list[PoetStage]]:
    """The last stage's model, which is saved in `folder`, and how each stage went. `sizes` are the corpora's bytes."""
    claims, results = budget_claims(sizes), []
    for at, stage in enumerate(stages):
        # Time that a stage leaves goes to the later ones, and steps are divided once.
        part = replace(
            run.share(claims[at] / sum(claims[at:])),
            steps=run.share(claims[at] / sum(claims)).steps,
            progress=partial(_show_stage, run.progress, f"Stage {at + 1} of {len(stages)}"),
        )
        place = folder if stage is stages[-1] else scratch / str(at)
        place.mkdir(parents=True, exist_ok=True)
        history = stage.fit(earlier, part, place, stanzas=True).history
        assert history
        if history.stop == "interrupted" and place != folder:
            raise KeyboardInterrupt  # a model that has not met the poet is of no use
        model, earlier = load_neural(place, stage.blueprint, run.device), place
        results.append(
            PoetStage(
                corpus=stage.training.name,
                train_bytes=stage.training.size,
                steps=history.step,
                stop=history.stop,
                validation_perplexity=corpus_perplexity(stage.validation, model, language),
            )
        )
    return model, results


def budget_claims(sizes: Sequence[int]) -> list[float]:
    return [size**0.5 for size in sizes[:-1]] + [POET_WEIGHT * sizes[-1] ** 0.5]


def corpus_perplexity(text: Corpus, model: LanguageModel, language: str) -> float:
    return perplexity([document.lines() for document in text], model, language)


def _show_stage(show: Progress, stage: str, name: str, done: float | None, note: str) -> None:
    show(f"{stage}: {name}", done, note)
