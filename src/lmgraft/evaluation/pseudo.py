"""The pseudo-likelihood of a text under a masked model."""

import math
from collections.abc import Callable, Sequence

from lmgraft.evaluation.bits import Score
from lmgraft.models.masked import Masked
from lmgraft.text.words import count_words


def pseudo_score(model: Masked, lines: Sequence[str], progress: Callable[[float], None]) -> Score:
    """Each token is guessed from both sides, and line ends cost nothing, so these are not the bits of any code."""
    nats, tokens, lossless = 0.0, 0, True
    for number, line in enumerate(lines):
        progress(number / len(lines))
        ids: list[int] = []
        for batch, log_probs in model.pseudo_log_probs(line):
            ids += batch.tolist()
            nats -= log_probs.double().sum().item()
        tokens += len(ids)
        lossless &= model.tokenizer.decode(ids, clean_up_tokenization_spaces=False) == line
    return Score(
        bits=nats / math.log(2),
        bytes=sum(len(line.encode()) + 1 for line in lines),
        tokens=tokens,
        words=sum(map(count_words, lines)),
        lossless=lossless,
    )
