"""The sequence tagger that probes vectors: linear or a BiLSTM, with or without a CRF."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from lmgraft.evaluation.crf import Crf
from lmgraft.evaluation.spans import Tags, score_tags
from lmgraft.models.both_ways import BothWays
from lmgraft.models.lengths import by_length
from lmgraft.training.batches import Shuffled
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run

BATCH_WORDS, EPOCHS, FEWEST_STEPS = 640, 12, 200
LEARNING_RATE, LINEAR_RATE, DROPOUT = 3e-3, 1e-2, 0.3
MOST_VALIDATION = 500  # sentences

# Gives the vectors of some sentences, one (words, dimensions) each.
Vectors = Callable[[list[Any]], list[Tensor]]


class Tagger(nn.Module):
    """A `width` of 0 leaves the LSTM out."""

    centre: Tensor
    spread: Tensor

    def __init__(self, tags: Sequence[str], dimensions: int, *, width: int, crf: bool) -> None:
        super().__init__()
        self.tags = list(tags)
        self.register_buffer("centre", torch.zeros(dimensions))
        self.register_buffer("spread", torch.ones(dimensions))
        self.lstm = BothWays(dimensions, width) if width else None
        self.head = nn.Linear(2 * width or dimensions, len(tags))
        self.crf = Crf(len(tags)) if crf else None

    def forward(self, sentences: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Scores (sentences, places, tags), and which places hold a word."""
        lengths = torch.tensor([len(each) for each in sentences], device=self.centre.device)
        states = (pad_sequence(sentences, batch_first=True).to(self.centre.device) - self.centre) / self.spread
        if self.lstm:
            states = self._dropped(torch.cat(self.lstm(self._dropped(states), lengths), 2))
        return self.head(states), torch.arange(states.shape[1], device=states.device) < lengths[:, None]

    def _dropped(self, states: Tensor) -> Tensor:
        """One mask a sentence: drawing one a word would take as long as the LSTM."""
        return states * functional.dropout(torch.ones_like(states[:, :1]), DROPOUT, self.training)

    def loss(self, sentences: list[Tensor], tags: list[Tensor]) -> Tensor:
        scores, inside = self(sentences)
        right = pad_sequence(tags, batch_first=True).to(scores.device)
        if self.crf:
            return self.crf.loss(scores, right, inside)
        return functional.cross_entropy(scores[inside].float(), right[inside], reduction="sum")

    @torch.no_grad()
    def tag(self, sentences: Sequence[Any], vectors: Vectors = list) -> list[list[str]]:
        found: list[list[str]] = [[] for _ in sentences]
        for places in by_length([len(each) for each in sentences], 4 * BATCH_WORDS):
            scores, inside = self(vectors([sentences[at] for at in places]))
            best = self.crf.best(scores, inside) if self.crf else scores.argmax(2)
            for at, row in zip(places, best.tolist(), strict=True):
                found[at] = [self.tags[tag] for tag in row[: len(sentences[at])]]
        return found


def fit_tagger(
    sentences: Sequence[Any], tags: Tags, run: Run, *, width: int, crf: bool, below: nn.Module | None = None
) -> Tagger:
    """`sentences` are tensors of frozen vectors or, with `below`, what that module turns into vectors. It learns too.

    A tenth of the sentences, and 500 at most, choose the best checkpoint.
    """
    torch.manual_seed(run.seed)
    vectors: Vectors = below or list
    order = random.Random(run.seed).sample(range(len(sentences)), len(sentences))
    cut = min(max(len(order) // 10, 1), MOST_VALIDATION)
    held, kept = order[:cut], order[cut:]
    names = sorted({tag for each in tags for tag in each})
    numbers = {name: number for number, name in enumerate(names)}
    right = [torch.tensor([numbers[tag] for tag in each]) for each in tags]
    with torch.no_grad():
        sample = torch.cat(vectors([sentences[at] for at in kept[:300]])).float()
    tagger = Tagger(names, sample.shape[1], width=width, crf=crf).to(run.device)
    if below is None:
        spread = sample.std(0, correction=0)
        tagger.centre.copy_(sample.mean(0))
        tagger.spread.copy_(spread.clamp(min=max(0.5 * float(spread.median()), 1e-6)))
    if not width:  # On centred vectors only the bias can tell that a tag is common, and it learns too slowly for that.
        nn.init.zeros_(tagger.head.weight)
        tagger.head.bias.data.copy_(torch.cat(right).bincount().log())

    def loss(_: nn.Module, batch: list[int]) -> Tensor:
        return tagger.loss(vectors([sentences[at] for at in batch]), [right[at] for at in batch]) / BATCH_WORDS

    def errors() -> float:
        scores = score_tags([tags[at] for at in held], tagger.tag([sentences[at] for at in held], vectors))
        return 1 - scores.f1 + (1 - scores.accuracy) / 100  # the second part counts while no span is right

    groups = [[kept[at] for at in group] for group in by_length([len(right[at]) for at in kept], BATCH_WORDS)]
    whole = nn.ModuleList([tagger, *([below] if below else [])])
    schedule = Schedule(
        stage="Training the tagger",
        groups=[Group(list(whole.parameters()), LEARNING_RATE if width else LINEAR_RATE, 0.05)],
        epochs=max(EPOCHS, FEWEST_STEPS / len(groups)),
        largest_gradient=1.0,
    )
    batches = Shuffled(groups, size=1, seed=run.seed)
    fit(whole, batches, loss, micro_batches=list, validate=errors, schedule=schedule, run=run)
    return tagger
