"""How text is drawn from a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Literal, get_args
from unicodedata import normalize

from lmgraft.errors import InputError, require, require_choice, require_utf8

MOST_STRINGS, LONGEST_STRING = 100, 1_000  # of `stop` and of `require`; characters

Steering = Literal["tilt", "plug-and-play"]


@dataclass(frozen=True, kw_only=True)
class GenerateOptions:
    samples: int = 1
    max_tokens: int = 80
    temperature: float = 0.8  # 0 always takes the likeliest token
    top_p: float = 0.95
    top_k: int | None = None
    beams: int = 1  # more than one searches, and draws nothing at random
    length_penalty: float = 1.0  # a beam's log probability is divided by its length to this power
    stop: str | Sequence[str] = ()  # a sample ends before the first of these
    require: str | Sequence[str] = ()  # each stands in every sample, as whole words
    condition: Mapping[str, str] | None = None  # a value for each field, of a model that was trained with them
    toward: str | PathLike[str] | None = None  # a word list, a photo, a .npy vector, or "DIR:LABEL" of a classifier
    steering: Steering = "tilt"
    strength: float = 1.0  # of the steering
    chat: bool = False  # the prompt is a user's message, and each sample a reply
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        require(1 <= self.samples <= 100_000, "--samples", self.samples, "from 1 to 100,000")
        require(self.max_tokens >= 1, "--max-tokens", self.max_tokens, "at least 1")
        require(self.temperature >= 0, "--temperature", self.temperature, "0 or more")
        require(0 < self.top_p <= 1, "--top-p", self.top_p, "above 0 and at most 1")
        require(self.top_k is None or self.top_k >= 1, "--top-k", self.top_k, "at least 1")
        require(1 <= self.beams <= 256, "--beams", self.beams, "from 1 to 256")
        require(self.beams == 1 or self.samples <= self.beams, "--samples", self.samples, "at most --beams")
        require(self.beams == 1 or self.top_k is None, "--top-k", self.top_k, "left out with --beams")
        require(-10 <= self.length_penalty <= 10, "--length-penalty", self.length_penalty, "from -10 to 10")
        require(0 <= self.seed < 2**32, "--seed", self.seed, "from 0 to 4,294,967,295")
        require_choice("--steering", self.steering, get_args(Steering))
        require(0 <= self.strength <= 10, "--strength", self.strength, "from 0 to 10")
        for flag, strings in (("--stop", self.stops), ("--require", self.phrases)):
            if len(strings) > MOST_STRINGS or not all(0 < len(string) <= LONGEST_STRING for string in strings):
                raise InputError(f"{flag} takes up to {MOST_STRINGS} strings of 1 to {LONGEST_STRING:,} characters.")
            require_utf8(flag, "".join(strings))
        for phrase in self.phrases:
            require(not any(stop in phrase for stop in self.stops), "--require", phrase, "free of any --stop string")

    @property
    def stops(self) -> list[str]:
        return _each(self.stop)

    @property
    def phrases(self) -> list[str]:
        return [phrase.strip() for phrase in _each(self.require)]


def _each(strings: str | Sequence[str]) -> list[str]:
    return [normalize("NFC", string) for string in ([strings] if isinstance(strings, str) else strings)]
