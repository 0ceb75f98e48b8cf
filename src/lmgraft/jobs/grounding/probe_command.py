"""`lmgraft probe`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import Device, Json, Seed, print_json, print_table, print_warnings

Tests = Annotated[list[Path] | None, typer.Option(help="A file or folder to score it on; repeatable.")]


def probe(
    models: Annotated[list[str], typer.Argument(metavar="MODEL", help="Hub names or folders, masked or causal.")],
    tatoeba: Annotated[
        Path | None, typer.Option(help="A folder of line-aligned files such as tatoeba.dan-eng.dan and .eng.")
    ] = None,
    ner_train: Annotated[Path | None, typer.Option(help="IOB2 or CoNLL columns to train a tagger of names on.")] = None,
    ner_test: Tests = None,
    pos_train: Annotated[Path | None, typer.Option(help="CoNLL-U to train a tagger of parts of speech on.")] = None,
    pos_test: Tests = None,
    layer: Annotated[
        int | None, typer.Option(help="Whose states are probed; 0 is the embeddings. Default: the last.")
    ] = None,
    seed: Seed = 0,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Compare frozen models by finding translations, and by linear taggers of names and parts of speech.

    \b
    Example:
      lmgraft probe distilbert/distilgpt2 google-bert/bert-base-multilingual-cased --tatoeba translations \\
        --ner-train en.train.iob2 --ner-test da.test.iob2
    """
    result = lmgraft.probe(
        models,
        tatoeba=tatoeba,
        ner_train=ner_train,
        ner_test=ner_test or (),
        pos_train=pos_train,
        pos_test=pos_test or (),
        layer=layer,
        seed=seed,
        device=device,
        progress=True,
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    rows = []
    for task, title in {"tatoeba": "Translations found", "ner": "Names, F1", "pos": "Parts of speech"}.items():
        if all(scores := [getattr(model, task) for model in result.models]):
            rows.append([title, *(f"{each.mean:.4f}" for each in scores)])
            rows += [[f"  {name}", *(f"{each.tests[name]:.4f}" for each in scores)] for name in scores[0].tests]
    print_table(["", *models], rows)
