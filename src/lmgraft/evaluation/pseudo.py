"""The pseudo-likelihood of a text under a masked model."""

import math

import numpy as np

from lmgraft.evaluation.bits import BLOCKS, Bits, BitsPerByte
from lmgraft.evaluation.task import Done, Scorable, unwatched
from lmgraft.models.masked import Masked
from lmgraft.text.words import count_words


class PseudoBitsPerByte(BitsPerByte):
    """Each token is guessed from both sides, and line ends cost nothing, so these are not the bits of any code."""

    name = "pseudo_bits_per_byte"

    def score(self, model: Scorable, done: Done = unwatched) -> Bits | None:
        if not isinstance(model, Masked):
            return None
        counts, offset, tokens, words, lossless = np.zeros((BLOCKS, 2)), 0, 0, 0, True
        for line in self.text.lines():
            done(offset / self.size)
            nats, ids, length = 0.0, list[int](), len(line.encode()) + 1
            for batch, log_probs in model.pseudo_log_probs(line):
                ids += batch.tolist()
                nats -= log_probs.double().sum().item()
            counts[offset * BLOCKS // self.size] += nats / math.log(2), length
            offset, tokens, words = offset + length, tokens + len(ids), words + count_words(line)
            lossless &= model.tokenizer.decode(ids, clean_up_tokenization_spaces=False) == line
        return Bits(counts=counts[counts[:, 1] > 0], size=self.size, tokens=tokens, words=words, lossless=lossless)
