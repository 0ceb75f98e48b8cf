"""lmgraft-model.json: the kind, unit and shape of a model that `train` made."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, get_args

from lmgraft.errors import InputError
from lmgraft.files.model_folder import BLUEPRINT
from lmgraft.text.words import Unit

Kind = Literal["ngram", "feedforward", "lstm", "transformer"]
Smoothing = Literal["kneser-ney", "interpolation", "laplace"]

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    """What does not apply to the kind is None."""

    kind: Kind
    unit: Unit
    order: int | None = None
    smoothing: Smoothing | None = None
    weights: list[float] | None = None  # of linear interpolation, unigrams first
    width: int | None = None
    layers: int | None = None
    context: int | None = None  # tokens seen at once


def write_blueprint(blueprint: Blueprint, folder: Path) -> None:
    fields = {"format_version": FORMAT_VERSION, **asdict(blueprint)}
    (folder / BLUEPRINT).write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def read_blueprint(name: str | Path) -> Blueprint | None:
    """None for any model that `train` did not make."""
    path = Path(name, BLUEPRINT)
    if not path.is_file():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format_version") > FORMAT_VERSION:
            raise InputError(f"{name} was written by a newer lmgraft; upgrade lmgraft.")
        blueprint = Blueprint(**fields)
        if blueprint.kind not in get_args(Kind) or blueprint.unit not in get_args(Unit):
            raise InputError(f"{name} is a kind of model that this lmgraft does not know; upgrade lmgraft.")
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(name) from error
    return blueprint


def damaged(name: str | Path) -> InputError:
    return InputError(f"{name} is damaged or incomplete; copy it again, or run `train` anew.")
