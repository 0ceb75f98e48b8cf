"""lmgraft-model.json: the kind, unit and shape of a model that `train` made."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, get_args

from lmgraft.errors import InputError, require
from lmgraft.files.model_folder import BLUEPRINT
from lmgraft.files.tables import column_key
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
    language: str | None = None  # of syllables
    conditions: dict[str, list[str]] | None = None  # the known values of each field that a character LSTM is told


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


def require_conditions(name: str, wanted: Mapping[str, str]) -> None:
    blueprint = read_blueprint(name)
    if not blueprint or not blueprint.conditions:
        raise InputError(f"{name} knows no fields; --condition is for a model from `varieties compare --condition`.")
    fields = {column_key(field): values for field, values in blueprint.conditions.items()}
    for field, value in wanted.items():
        require(column_key(field) in fields, "the field of --condition", field, "one of " + ", ".join(fields))
        known = fields[column_key(field)]
        some = ", ".join(map(repr, get_close_matches(column_key(value), known, n=8, cutoff=0)))
        require(column_key(value) in known, f"--condition {field}", value, f"left out, or a known value such as {some}")


def damaged(name: str | Path) -> InputError:
    return InputError(f"{name} is damaged or incomplete; copy it again, or run `train` anew.")
