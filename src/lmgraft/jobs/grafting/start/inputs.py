"""Input embeddings for new tokens, such that the frozen source reads each as it read its pieces.

This is Token Distillation (Dobler et al. 2025), on running text and through the lowest layers alone.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.core import decoder_layers
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.training.run import Run

SHARE = 0.1  # of the budget's arithmetic, at most
DEPTH = 0.1  # of the layers; words are put together in the lowest ones
SIGHTINGS = 100  # tokens read for each new one, past which they hardly change
LENGTH, TOKENS_AT_ONCE = 32, 1024
RATE = 0.05  # of the size of a typical entry
FEWEST_STEPS = 4


def distil_inputs(setup: Setup, text: Tokenised, start: Tensor, choice: Choice, run: Run) -> Tensor:
    """`start` is (new tokens, width), and so is the result."""
    core, pieces, old = setup.core, text.vocabulary.pieces, setup.core.source_inputs
    layers, first_new = len(decoder_layers(core)), len(pieces) - len(start)
    depth, length = max(1, round(DEPTH * layers)), min(LENGTH, text.length, setup.source.positions // 8)
    # The source reads about twice the tokens, and the gradient passes no weight: about the cost of training.
    tokens = min(SHARE * choice.tokens * layers / depth, SIGHTINGS * len(start))
    if not layers or (steps := int(tokens / TOKENS_AT_ONCE)) < FEWEST_STEPS:
        return start
    sample, at_once = text.sample(steps * TOKENS_AT_ONCE, length - 1, run.seed), TOKENS_AT_ONCE // length
    new, rate = nn.Parameter(start.clone()), RATE * start.std().item()
    optimizer, scaler = torch.optim.Adam([new], betas=(0.8, 0.98), eps=1e-12), run.loss_scaler()
    for step in range(steps):
        run.progress("Fitting the new tokens", step / steps, "")
        ids = sample[torch.arange(step * at_once, (step + 1) * at_once) % len(sample)]
        spelt = [torch.tensor([piece for token in each for piece in pieces[token]]) for each in ids.tolist()]
        spelt_ids = nn.utils.rnn.pad_sequence(spelt, True)[:, : setup.source.positions].clamp(max=len(old) - 1)
        ends = torch.tensor([[len(pieces[token]) for token in each] for each in ids.tolist()]).cumsum(1) - 1
        ids, ends = ids.to(run.device), ends.clamp(max=spelt_ids.shape[1] - 1).to(run.device)
        added = functional.embedding((ids - first_new).clamp(min=0), new)
        inputs = added.where((ids >= first_new)[..., None], old[ids.clamp(max=len(old) - 1)])
        with run.autocast():
            with torch.no_grad():
                wanted = core.states_after(depth, old[spelt_ids.to(run.device)]).take_along_dim(ends[..., None], 1)
            found = core.states_after(depth, inputs)
        wanted, found = wanted[:, 1:].float(), found[:, 1:].float()  # a first state is huge, whatever its token
        errors = ((found - wanted) / wanted.std((0, 1)).clamp(min=1e-6)).square().mean(-1)
        scaler.scale((errors + 0.1).log().mean()).backward()
        optimizer.param_groups[0]["lr"] = rate * min(1, 2 * (1 - step / steps))
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
    return new.detach()
