"""How close orders come to the true ones."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from sacrebleu.metrics import BLEU

from lmgraft.jobs.reordering.examples import Example
from lmgraft.jobs.reordering.options import OrderScore


def kendall_tau(order: Sequence[int], truth: Sequence[int]) -> float:
    """The share of pairs of words that stand as in `truth`, less the share that do not."""
    ranks = np.argsort(truth)[list(order)]
    return float(np.triu(np.sign(ranks - ranks[:, None])).sum() / (len(ranks) * (len(ranks) - 1) / 2))


def score(examples: Sequence[Example], orders: Sequence[Sequence[int]]) -> OrderScore:
    both = list(zip(examples, orders, strict=True))
    written = [" ".join(example.words[at] for at in order) for example, order in both]
    truths = [" ".join(example.ordered) for example in examples]
    return OrderScore(
        kendall_tau=fmean(kendall_tau(order, example.order) for example, order in both),
        bleu=min(BLEU(tokenize="none", force=True).corpus_score(written, [truths]).score / 100, 1.0),
        exact=fmean(map(str.__eq__, written, truths)),
    )
