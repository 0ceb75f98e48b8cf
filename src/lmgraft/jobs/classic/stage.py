"""Training on one corpus. `train` does it once, and `poem train` for each of its corpora."""

from pathlib import Path
from typing import TYPE_CHECKING

from lmgraft.errors import InputError
from lmgraft.jobs.classic.options import TrainOptions
from lmgraft.models.blueprint import Blueprint
from lmgraft.text.corpus import Corpus, at_most
from lmgraft.text.overlap import overlap
from lmgraft.training.history import History

if TYPE_CHECKING:
    from lmgraft.jobs.classic.fitting import Fitted
    from lmgraft.training.run import Run

LARGEST_CORPUS = 2_000_000_000  # bytes; its tokens are held in memory, and numbered in 32 bits
LARGEST_VALIDATION = 5_000_000
NOTABLE_OVERLAP = 0.1


class Stage:
    """Making one checks and splits the text, without importing PyTorch."""

    def __init__(self, blueprint: Blueprint, options: TrainOptions, text: Corpus, validation: Corpus | None) -> None:
        self.blueprint, self.options = blueprint, options
        self.training, self.validation, self.warnings = split_for_training(text, validation, options.seed)

    def fit(self, earlier: Path | None, run: "Run", folder: Path, *, stanzas: bool = False) -> "Fitted":
        """Go on from the model in `earlier`, if any, and save the result in `folder`."""
        from lmgraft.jobs.classic.fitting import fit_and_save
        from lmgraft.jobs.classic.material import tokenise

        material = tokenise(self.training, self.validation, self.blueprint, earlier, self.options, run, stanzas=stanzas)
        fitted = fit_and_save(self.blueprint, material, self.options, run, folder)
        if fitted.history and run.steps != 0:
            self.warnings += _training_warnings(fitted.history)
        return fitted


def split_for_training(text: Corpus, given: Corpus | None, seed: int) -> tuple[Corpus, Corpus, list[str]]:
    """The texts to train and to validate on, and any warning about them."""
    given = given and at_most(LARGEST_VALIDATION, given, "taken by --valid")
    split = None if given else text.split(seed=seed)
    if text.size > LARGEST_CORPUS:
        raise InputError(f"{text.name} holds {text.size:,} bytes, and `train` takes 2 GB at most; use a part of it.")
    if split:
        return split.train, split.validation, []
    assert given
    (shared,) = overlap(text, [given])
    warning = f"{shared:.0%} of {given.name} also stands in the corpus, which flatters the validation figure."
    return text, given, [warning] * (shared >= NOTABLE_OVERLAP)


def _training_warnings(history: History) -> list[str]:
    if history.stop == "interrupted":
        return ["Training was interrupted, and the best model so far was saved; go on from it with --from."]
    if history.step == 0:
        return ["Preparation took all the time, and none was left for training; raise --minutes."]
    if history.best.step == 0:
        return ["Training did not improve on the validation text, so the model is saved as it began."]
    return []
