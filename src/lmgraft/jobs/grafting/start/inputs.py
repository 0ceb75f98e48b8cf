"""Input embeddings for new tokens, such that the frozen backbone reads each as it read its pieces.

This is Token Distillation (Dobler et al. 2025), on running text and through the lowest layers alone.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.jobs.grafting.backbone import decoder_layers
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised

DEPTH = 0.1  # of the layers; words are put together in the lowest ones
LENGTH, TOKENS_AT_ONCE = 32, 1024
RATE = 0.05  # of the size of a typical entry
FEWEST_STEPS = 4


def distil_inputs(setup: Setup, text: Tokenised, embeddings: Tensor) -> None:
    """`embeddings` is (vocabulary, hidden size). Those of the tokens with several pieces are changed in place."""
    backbone, pieces, old, run = setup.backbone, text.vocabulary.pieces, setup.backbone.base_inputs, setup.run
    is_new, layers = torch.tensor([len(each) > 1 for each in pieces], device=run.device), len(decoder_layers(backbone))
    depth, length = max(1, round(DEPTH * layers)), min(LENGTH, text.length, setup.base.positions // 8)
    steps, places = setup.recipe.distillation_tokens // TOKENS_AT_ONCE, (is_new.cumsum(0) - 1).clamp(min=0)
    if not layers or steps < FEWEST_STEPS or not is_new.any():
        return
    sample, at_once = text.sample(steps * TOKENS_AT_ONCE, length - 1, run.seed), TOKENS_AT_ONCE // length
    new, rate = nn.Parameter(embeddings[is_new]), RATE * embeddings[is_new].std().item()
    optimizer, scaler = torch.optim.Adam([new], betas=(0.8, 0.98), eps=1e-12), run.loss_scaler()
    for step in range(steps):
        run.progress("Fitting the new tokens", step / steps, "")
        ids = sample[torch.arange(step * at_once, (step + 1) * at_once) % len(sample)]
        spelt = [torch.tensor([piece for token in each for piece in pieces[token]]) for each in ids.tolist()]
        spelt_ids = nn.utils.rnn.pad_sequence(spelt, True)[:, : setup.base.positions].clamp(max=len(old) - 1)
        ends = torch.tensor([[len(pieces[token]) for token in each] for each in ids.tolist()]).cumsum(1) - 1
        ids, ends = ids.to(run.device), ends.clamp(max=spelt_ids.shape[1] - 1).to(run.device)
        inputs = functional.embedding(places[ids], new).where(is_new[ids, None], embeddings[ids])
        with run.autocast():
            with torch.no_grad():
                wanted = backbone.hidden_after(depth, old[spelt_ids.to(run.device)]).take_along_dim(ends[..., None], 1)
            found = backbone.hidden_after(depth, inputs)
        wanted, found = wanted[:, 1:].float(), found[:, 1:].float()  # any first token's hidden state is huge
        errors = ((found - wanted) / wanted.std((0, 1)).clamp(min=1e-6)).square().mean(-1)
        scaler.scale((errors + 0.1).log().mean()).backward()
        optimizer.param_groups[0]["lr"] = rate * min(1, 2 * (1 - step / steps))
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
    embeddings[is_new] = new.detach()
