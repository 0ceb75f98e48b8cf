"""How text is drawn from a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

from lmgraft.errors import InputError, require, require_utf8
from lmgraft.models.any_kind import InferencePrecision
from lmgraft.options import Device, Options, PathName, Seed, option

MOST_STRINGS, LONGEST_STRING = 100, 1_000  # of `stop` and of `require`; characters

Steering = Literal["tilt", "plug-and-play"]


def _fields_and_values(pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        require("=" in pair, "--condition", pair, "FIELD=VALUE, such as kind=poetry")
    return {field: value for field, _, value in (pair.partition("=") for pair in pairs)}


def _with_line_ends(texts: Sequence[str]) -> list[str]:
    return [text.replace(r"\n", "\n") for text in texts]


@dataclass(frozen=True, kw_only=True)
class GenerateOptions(Options):
    chat: bool = option(False, "Reply to the prompt, or without one to each line that you type.")
    system: str | None = option(None, "A system message; it implies --chat.", metavar="TEXT")
    pivot: bool = option(True, "A chat model that can translate answers the new language through its other one.")
    samples: int = option(1, "How many texts to write for a prompt.", least=1, most=100_000)
    max_tokens: int = option(80, "The most tokens to add.", least=1)
    temperature: float = option(0.8, "0 is greedy: it takes the likeliest token.", group="Search")
    top_p: float = option(
        0.95, "Draw from the likeliest tokens that hold this much probability.", above=0, most=1, group="Search"
    )
    top_k: int | None = option(None, "Draw from this many likeliest tokens.", least=1, group="Search")
    beams: int = option(1, "Search with this many beams, in place of drawing.", least=1, most=256, group="Search")
    length_penalty: float = option(
        1.0, "A beam's score is divided by its length to this power.", least=-10, most=10, group="Search"
    )
    stop: str | Sequence[str] = option(
        (),
        r"End before this; \n is a line end. Repeatable.",
        metavar="TEXT",
        parse=_with_line_ends,
        repeated=True,
        group="Control",
    )
    require: str | Sequence[str] = option(
        (), "It must stand in each text, as whole words. Repeatable.", metavar="PHRASE", group="Control"
    )
    condition: Mapping[str, str] | None = option(
        None,
        "For a model of `varieties compare`. Repeatable.",
        metavar="FIELD=VALUE",
        parse=_fields_and_values,
        repeated=True,
        group="Control",
    )
    toward: PathName | Sequence[PathName] | None = option(
        None, "A word list, photo, vector or label. Repeatable.", metavar="FILE|DIR:LABEL", group="Control"
    )
    steering: Steering = option("tilt", "Tilt needs no gradients.", group="Control")
    strength: float = option(1.0, "Of the steering.", least=0, most=10, group="Control")
    seed: Seed = 0
    device: Device = "auto"
    precision: InferencePrecision = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.temperature >= 0, "--temperature", self.temperature, "0 or more")
        require(self.beams == 1 or self.samples <= self.beams, "--samples", self.samples, "at most --beams")
        require(self.beams == 1 or self.top_k is None, "--top-k", self.top_k, "left out with --beams")
        require_utf8("--system", self.system or "")
        for flag, strings in (("--stop", self.stops), ("--require", self.phrases)):
            if len(strings) > MOST_STRINGS or not all(0 < len(string) <= LONGEST_STRING for string in strings):
                raise InputError(f"{flag} takes up to {MOST_STRINGS} strings of 1 to {LONGEST_STRING:,} characters.")
            require_utf8(flag, "".join(strings))
        for phrase in self.phrases:
            require(not any(stop in phrase for stop in self.stops), "--require", phrase, "free of any --stop string")

    @property
    def chats(self) -> bool:
        return self.chat or self.system is not None

    @property
    def stops(self) -> list[str]:
        return _each(self.stop)

    @property
    def phrases(self) -> list[str]:
        return [phrase.strip() for phrase in _each(self.require)]


def _each(strings: str | Sequence[str]) -> list[str]:
    return [normalize("NFC", string) for string in ([strings] if isinstance(strings, str) else strings)]
