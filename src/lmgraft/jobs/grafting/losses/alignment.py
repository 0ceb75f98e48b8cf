"""Carrying meaning over: a sentence's hidden states are drawn towards the base model's of its translation."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.losses.prediction import Prediction, Sequences
from lmgraft.jobs.grafting.planning import MOST_PAIRS
from lmgraft.jobs.grafting.recipe import Part
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.models.hardware import to_device
from lmgraft.models.lengths import by_length

LONGEST_SENTENCE = 96  # tokens
TEMPERATURE = 0.1
WEIGHT = 0.5  # of a token's sentence finding its translation, beside the token's own loss


@dataclass(frozen=True, kw_only=True, eq=False)
class AlignmentLoss(Sequences):
    """Each sentence must pick its translation from all of them, by its mean hidden state two thirds of the way up."""

    reads: ClassVar[str] = "middle"
    places: np.ndarray  # (sequences, length): the number of each token's sentence in its sequence, or -1
    firsts: np.ndarray  # (sequences,): the number of each one's first sentence among all
    translations: Tensor  # (pairs, hidden size): standardised
    spreads: Tensor  # (hidden size,): by which they were

    def __call__(self, prediction: Prediction) -> Tensor:
        assert prediction.hidden is not None
        numbers, device = [number % len(self) for number in prediction.numbers], prediction.hidden.device
        places = torch.from_numpy(self.places[numbers])
        sentences = torch.arange(int(places.max()) + 1)
        pairs = (torch.from_numpy(self.firsts[numbers])[:, None] + sentences).clamp(max=len(self.translations) - 1)
        inside = to_device((places[:, None, :] == sentences[:, None]).float(), device)  # (sequences, sentences, length)
        pairs, lengths = to_device(pairs, device), inside.sum(2, keepdim=True)
        with torch.autocast(device.type, enabled=False):
            found = inside @ prediction.hidden.float() / lengths.clamp(min=1) / self.spreads
            # What a sequence's sentences share is their language, which the model must go on knowing.
            present = lengths.clamp(max=1)
            found = found - ((found - self.translations[pairs]) * present).sum(1, keepdim=True) / present.sum(1, True)
            cosines = functional.normalize(found, dim=-1) @ functional.normalize(self.translations).T
            losses = functional.cross_entropy(cosines.transpose(1, 2) / TEMPERATURE, pairs, reduction="none")
            weights = (inside @ prediction.weights[..., None])[..., 0]
        return prediction.cross_entropy() + WEIGHT * (losses * weights).sum()


def alignment_loss(setup: Setup, text: Tokenised, part: Part) -> list[AlignmentLoss]:
    """Of as many pairs as the run can read."""
    pairs = setup.material.parallel[:MOST_PAIRS]
    opening = [text.tokenizer.start, *text.tokenizer.encode("\n")][: text.length - 1]
    longest = max(1, min(LONGEST_SENTENCE, text.length // 2 - len(opening)))
    sequences, places, firsts, used = list[list[int]](), list[list[int]](), [], 0
    for ids in text.tokenizer.encode_all([other for _, other in pairs]):
        ids = ids[:longest]
        if not sequences or len(sequences[-1]) + len(opening) + len(ids) > text.length:
            if len(sequences) * text.length > part.share * setup.recipe.tokens:
                break
            sequences.append([])
            places.append([])
            firsts.append(used)
        sequences[-1] += [~token for token in opening] + ids
        places[-1] += [-1] * len(opening) + [used - firsts[-1]] * len(ids)
        used += 1
    means = _mean_hidden(setup, [english for english, _ in pairs[:used]])
    spreads = means.std(0, correction=0).clamp(min=1e-6)
    loss = AlignmentLoss(
        share=part.share,
        sequences=np.array([ids + [~text.tokenizer.start] * (text.length + 1 - len(ids)) for ids in sequences]),
        places=np.array([each + [-1] * (text.length - len(each)) for each in places]),
        firsts=np.array(firsts),
        translations=(means - means.mean(0)) / spreads,
        spreads=spreads,
    )
    return [loss]


@torch.no_grad()
def _mean_hidden(setup: Setup, texts: list[str]) -> Tensor:
    base, backbone, run = setup.base, setup.backbone, setup.run
    opening = [base.tokenizer.start, *base.tokenizer.encode("\n")]
    sentences = [(opening + ids[:LONGEST_SENTENCE])[: base.positions] for ids in base.tokenizer.encode_all(texts)]
    means, batches = [], by_length([len(ids) for ids in sentences], base.tokens_at_once)
    for number, batch in enumerate(batches):
        run.progress("Reading the translations", number / len(batches), "")
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(sentences[at]) for at in batch], True, -1).to(run.device)
        inside = ((ids >= 0) & (torch.arange(ids.shape[1], device=run.device) >= len(opening)))[..., None]
        with run.autocast():
            hidden = backbone.hidden_after(
                backbone.middle, backbone.base_inputs[ids.clamp(min=0)], ids.clamp(min=0)
            ).float()
        means.append((hidden * inside).sum(1) / inside.sum(1).clamp(min=1))
    return torch.cat(means)[torch.tensor([at for batch in batches for at in batch]).argsort()]
