"""Training the fitted head alone, on hidden states that the frozen backbone gives once. Such a step costs little.

Its targets are the corpus's n-grams, which bring the text that there is no time to read. The backbone never gets
them: it would unlearn its use of the wider context.
"""

from dataclasses import replace

import torch

from lmgraft.jobs.grafting.graft import Graft, WhitenedHead
from lmgraft.jobs.grafting.losses.text import TextLoss
from lmgraft.jobs.grafting.mixture import mixture_of
from lmgraft.jobs.grafting.ngrams import Ngrams
from lmgraft.jobs.grafting.objective import Objective, Reading
from lmgraft.jobs.grafting.setup import Prepared, Setup
from lmgraft.jobs.grafting.tokenised import COUNTED_SAMPLE, Tokenised
from lmgraft.models.pretrained import begin_token
from lmgraft.text.stream import excerpt

TOKENS_AT_ONCE, SOFTMAX_SAMPLES = 512, 2000


def warm_up_head(setup: Setup, text: Tokenised, graft: Graft, prepared: Prepared) -> None:
    recipe, run, head = setup.recipe, replace(setup.run.alone(), seed=setup.run.seed + 1), graft.head
    size = max(1, TOKENS_AT_ONCE // text.length)
    count = recipe.head_warmup_tokens // (size * text.length)
    if not (count and isinstance(head, WhitenedHead) and isinstance(corpus := prepared.losses[0], TextLoss)):
        return
    ngrams = Ngrams.of(excerpt(text.corpus, COUNTED_SAMPLE), text.tokenizer.size, run.device)
    corpus = TextLoss(  # never an exact one: the backbone is still the base model's, and would read twice
        share=corpus.share,
        stream=corpus.stream,
        length=corpus.length,
        seed=corpus.seed,
        ngrams=ngrams,
        soft_label_weight=recipe.head_warmup_soft_label_weight,
    )
    others = [replace(loss, share=0) if loss.late else loss for loss in prepared.losses[1:]]
    prepared, begin = replace(prepared, losses=[corpus, *others]), begin_token(text.tokenizer)
    objective = Objective(graft, graft.backbone.forward, prepared, recipe.context, begin, run)
    small = replace(recipe, batch_size=size, gradient_accumulation=1, softmax_samples=SOFTMAX_SAMPLES)
    mixture, readings = mixture_of(prepared, small, begin, run), list[Reading]()
    # From the end of the first epoch, which training reaches last.
    batches = [mixture[max(len(mixture), count) - 1 - step][0] for step in range(count)]
    with graft.backbone.reading(run):
        for batch in batches:
            run.progress("Reading the corpus", len(readings) / count, "")
            reading = objective.read(batch)
            readings.append(reading._replace(features=reading.features.bfloat16()))  # whitened, that is enough
    trained, rates = [head.embeddings.deltas, head.bias], [recipe.head_warmup_rate, recipe.head_warmup_bias_rate]
    optimizer = torch.optim.Adam([{"params": [each]} for each in trained], betas=(0.5, 0.98), fused=True)
    order = [at for _ in range(recipe.head_warmup_epochs) for at in torch.randperm(count).tolist()]
    scaler = run.loss_scaler()
    for step, at in enumerate(order):
        run.progress("Warming up the head", step / len(order), "")
        with run.autocast():
            loss = objective.loss(batches[at], readings[at])
        scaler.scale(loss).backward(inputs=trained)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min(1, (1 - step / len(order)) / recipe.decay)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
