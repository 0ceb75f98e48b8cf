"""Whether a chat model's replies end, and which language they are in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

import numpy as np

from lmgraft.decoding.chat import question, reply_to
from lmgraft.decoding.options import GenerateOptions
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.smoothing import estimate

LONGEST_REPLY = 256  # tokens


@dataclass(frozen=True, kw_only=True)
class Manners:
    replies: int
    stopped: float  # shares of them
    in_target_language: float


class LanguageTest:
    """Tells the target language from the source's by byte trigrams, counted in equal amounts of each."""

    def __init__(self, target: str, source: str) -> None:
        size = min(len(target.encode()), len(source.encode()))
        self._models = [estimate(_bytes(text)[:size], 256, order=3) for text in (target, source)]

    def is_target(self, text: str) -> bool:
        target, source = (np.log(model.probabilities(_bytes(text))).sum() for model in self._models)
        return bool(target > source)


def manners(
    model: Pretrained, messages: Mapping[str, Sequence[str]], language: LanguageTest, seed: int
) -> dict[str, Manners]:
    """For each group of messages. An empty reply does not count as one that stopped properly."""
    asked = [question(text) for group in messages.values() for text in group]
    replies = iter(reply_to(model, asked, GenerateOptions(max_tokens=LONGEST_REPLY, seed=seed)))
    groups = {name: list(islice(replies, len(group))) for name, group in messages.items()}
    return {
        name: Manners(
            replies=len(group),
            stopped=fmean(reply.stopped and bool(reply.text) for reply in group),
            in_target_language=fmean(language.is_target(reply.text) for reply in group),
        )
        for name, group in groups.items()
    }


def _bytes(text: str) -> np.ndarray:
    return np.array(list(text.encode()), dtype=np.int64)
