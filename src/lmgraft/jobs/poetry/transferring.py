"""A pretrained model, taken to one corpus after another by `transfer`."""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from lmgraft.errors import InputError
from lmgraft.files.output import Stage
from lmgraft.jobs.grafting.command import transfer
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.poetry.options import PoetStage, TrainPoetOptions
from lmgraft.jobs.poetry.training import budget_claims, corpus_perplexity
from lmgraft.models.any_kind import load_model
from lmgraft.models.interface import LanguageModel
from lmgraft.text.corpus import Corpus
from lmgraft.training.history import Stop

DOCUMENT = 3_000  # characters; stanzas are joined, so that the model learns to go on from one to the next


def transfer_stages(
    source: str,
    texts: Sequence[Corpus],
    valid: Corpus | None,
    language: str,
    options: TrainPoetOptions,
    *,
    started: float,
    stage: Stage,
    progress: bool,
) -> tuple[LanguageModel, list[PoetStage], list[str]]:
    """The last stage's model, which is saved in the folder of `stage`, how each stage went, and their warnings."""
    folder, scratch = stage.folder, stage.scratch
    claims, results, warnings = budget_claims([text.size for text in texts]), [], []
    # A poet has no use for the source's language, so none of it is replayed.
    settings = TransferOptions(replay_share=0, seed=options.seed, device=options.device, precision=options.precision)
    for at, text in enumerate(texts):
        last = at == len(texts) - 1
        train, validation = (text, valid) if last and valid else ((split := text.split()).train, split.validation)
        left = options.minutes and max(options.minutes - (time.monotonic() - started) / 60, 0.01)
        own = replace(
            settings,
            minutes=left and left * claims[at] / sum(claims[at:]),
            steps=options.steps and max(1, round(options.steps * claims[at] / sum(claims))),
            vocabulary="keep" if at else "auto",
        )
        corpus = _write_documents(train, scratch / f"stage-{at + 1}.jsonl")
        try:
            done = transfer(source, corpus, out=scratch / str(at), options=own, report=False, progress=progress)
        except InputError as error:
            raise InputError(str(error).replace(str(corpus), text.name)) from error
        assert done.training
        if done.training.stop == "interrupted" and not last:
            raise KeyboardInterrupt  # a model that has not met the poet is of no use
        source = done.out
        warnings += [f"{text.name}: {each}" for each in done.warnings]
        results.append(
            PoetStage(
                corpus=text.name,
                train_bytes=train.size,
                steps=done.training.steps,
                stop=cast(Stop, done.training.stop),
                validation_perplexity=corpus_perplexity(
                    validation, load_model(source, device=options.device), language
                ),
            )
        )
    for path in Path(source).iterdir():
        path.rename(folder / path.name)
    return load_model(folder, device=options.device), results, warnings


def _write_documents(text: Corpus, path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        joined = ""
        for stanza in text:
            if len(joined := joined + stanza.text) >= min(DOCUMENT, text.size // 40):
                file.write(json.dumps({"text": joined}) + "\n")
                joined = ""
        file.write(json.dumps({"text": joined}) + "\n")
    return path
