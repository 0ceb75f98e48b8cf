"""Training the new head alone, on states that the frozen core gives once. Such a step costs a twentieth of another.

Its targets are the whole corpus's n-grams, which bring the text that there is no time to read. The core never gets
them: it would unlearn its use of the wider context.
"""

from dataclasses import replace

import torch
from torch import Tensor

from lmgraft.jobs.grafting.graft import Graft, WhitenedHead
from lmgraft.jobs.grafting.losses.distillation import AnchoredLoss
from lmgraft.jobs.grafting.ngrams import Ngrams
from lmgraft.jobs.grafting.objective import Objective
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.rates import source_share
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import COUNTED_SAMPLE, Tokenised
from lmgraft.jobs.grafting.training import mixture_of
from lmgraft.models.pretrained import begin_token
from lmgraft.text.stream import excerpt
from lmgraft.training.run import Run

SHARE = 1.0  # of the tokens that the budget could train on; to read them costs a third of that
SMALL_SHARE = 0.35  # where the core has turns or translations to learn, which no head can
MOST_TOKENS = 131_072
TOKENS_AT_ONCE = 512
PASSES = 4
RATE, BIAS_RATE = 2.5e-3, 0.1
WARMING = READING, FITTING = "Reading the corpus", "Warming up the head"


def warm_up_tokens(prepared: Prepared, budget: float) -> float:
    """No more than one pass, as the frozen core would give the same states again."""
    corpus = prepared.losses[0]
    a_pass = len(corpus) * len(corpus.sequence(0)) / corpus.share
    return min((SHARE if prepared.plain else SMALL_SHARE) * budget, a_pass, MOST_TOKENS)


def warm_up_head(setup: Setup, text: Tokenised, graft: Graft, prepared: Prepared, run: Run) -> None:
    head, (corpus, *others) = graft.head, prepared.losses
    if not isinstance(head, WhitenedHead) or not isinstance(corpus, AnchoredLoss) or prepared.words:
        return
    ngrams = Ngrams.of(excerpt(text.corpus, COUNTED_SAMPLE), text.tokenizer.size, run.device)
    anchor = max(corpus.anchor, source_share(prepared.choice))  # training would undo a smaller one than its own
    prepared = replace(prepared, losses=[replace(corpus, ngrams=ngrams, anchor=anchor), *others])
    begin, alone = begin_token(text.tokenizer), replace(run.alone(), seed=run.seed + 1)
    layout = replace(setup.layout, batch_size=max(1, TOKENS_AT_ONCE // text.length), accumulation=1)
    objective = Objective(graft, prepared, layout.context, begin, alone)
    mixture = mixture_of(prepared, layout, alone, begin)
    count = int(warm_up_tokens(prepared, prepared.choice.tokens) / (layout.batch_size * text.length))
    # From the end of the first pass, which training reaches last.
    batches = [mixture[max(len(mixture), count) - 1 - step][0] for step in range(count)]
    read: list[tuple[Tensor, Tensor | None]] = []
    with graft.core.reading(run):
        for batch in batches:
            run.progress(READING, len(read) / count, "")
            features, middle = objective.read(batch)
            read.append((features.bfloat16(), middle))  # whitened, they need no more digits
    optimizer = torch.optim.Adam([{"params": [head.rows.own]}, {"params": [head.bias]}], betas=(0.5, 0.98), fused=True)
    order = [at for _ in range(PASSES) for at in torch.randperm(count).tolist()]
    for step, at in enumerate(order):
        run.progress(FITTING, step / len(order), "")
        features, middle = read[at]
        with run.autocast():
            loss = objective.loss(batches[at], features.float(), middle)
        loss.backward(inputs=[head.rows.own, head.bias])
        for group, rate in zip(optimizer.param_groups, (RATE, BIAS_RATE), strict=True):
            group["lr"] = rate * min(1, (1 - step / len(order)) / 0.7)
        optimizer.step()
        optimizer.zero_grad()
