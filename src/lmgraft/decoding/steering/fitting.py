"""Fitting an attribute's classifier on a frozen model."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from lmgraft.decoding.steering.classifier import Classifier, fingerprint
from lmgraft.decoding.steering.space import TokenSpace
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.batches import Shuffled
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run

LONGEST_TEXT = 128  # tokens that are read
TEXTS_AT_ONCE, SORTED_AT_ONCE = 32, 512
READING_SHARE = 0.85  # of the time
HELD_OUT = 10  # one text in so many


def fit_classifier(
    model: Pretrained, texts: Sequence[str], labels: Sequence[int], run: Run
) -> tuple[Classifier, int, float]:
    """The classifier, the texts that there was time for, and its accuracy on those held out. Give them shuffled."""
    features = _features(model, texts, run.share(READING_SHARE))  # (texts, hidden states and token rows, width)
    mean, spread = features.mean(0), features.std(0).clamp(min=1e-6)
    standard, wanted = ((features - mean) / spread).to(run.device), torch.tensor(labels[: len(features)]).to(run.device)
    rows = torch.arange(len(features))
    held, kept = rows[rows % HELD_OUT == 0], rows[rows % HELD_OUT != 0]
    heads = nn.ModuleList(nn.Linear(features.shape[2], max(labels) + 1) for _ in range(2)).to(run.device)
    for parameter in heads.parameters():
        nn.init.zeros_(parameter)

    def loss(_: nn.Module, batch: Sequence[int]) -> Tensor:
        losses = [functional.cross_entropy(head(standard[batch, at]), wanted[batch]) for at, head in enumerate(heads)]
        return losses[0] + losses[1]

    schedule = Schedule(stage="Fitting", groups=[Group(list(heads.parameters()), 1e-3, 1.0)], epochs=20, averaged=True)
    batches = Shuffled(kept.tolist(), size=256, seed=run.seed)
    fit(heads, batches, loss, validate=lambda: loss(heads, held.tolist()).item(), schedule=schedule, run=run)
    (hidden, bias), (tokens, _) = ([each.detach().cpu() for each in head.parameters()] for head in heads)
    classifier = Classifier(
        weight=hidden / spread[0],
        bias=bias - (hidden / spread[0]) @ mean[0],
        tokens=(tokens - tokens.mean(0)) / spread[1],
        fingerprint=fingerprint(model),
    )
    right = classifier.log_probs(features[held, 0]).argmax(1) == wanted[held].cpu()
    return classifier, len(features), right.float().mean().item()


@torch.no_grad()
def _features(model: Pretrained, texts: Sequence[str], run: Run) -> Tensor:
    space, parts = TokenSpace(model, sharp=False), []
    for first in range(0, len(texts), SORTED_AT_ONCE):
        encoded = model.tokenizer.encode_all([" " + text for text in texts[first : first + SORTED_AT_ONCE]])
        rows = [torch.tensor([model.tokenizer.start, *ids][: min(LONGEST_TEXT, model.positions)]) for ids in encoded]
        lengths, part = torch.tensor(list(map(len, rows))), torch.empty(len(rows), 2, space.rows.shape[1])
        for batch in lengths.argsort(stable=True).split(TEXTS_AT_ONCE):
            ids = pad_sequence([rows[at] for at in batch], batch_first=True)
            with run.autocast():
                hidden = model.network.base_model(ids.to(run.device), use_cache=False).last_hidden_state.float().cpu()
            places = torch.arange(ids.shape[1])
            own = ((places > 0) & (places < lengths[batch, None])) / (lengths[batch, None] - 1)
            part[batch] = torch.einsum("rl,rlkw->rkw", own, torch.stack([hidden, space.rows[ids]], dim=2))
        parts.append(part)
        run.progress("Reading", first / len(texts), "hidden states")
        if run.seconds_left == 0:
            break
    return torch.cat(parts)
