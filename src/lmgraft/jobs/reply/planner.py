"""The planner (Garneau's equations 3.2 and 3.3): the next item, given the conversation and the items raised so far."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from lmgraft.jobs.reply.checks import is_request, key_phrases
from lmgraft.jobs.reply.encoders import SentenceEncoder
from lmgraft.jobs.reply.rules import Need
from lmgraft.jobs.reply.wording import stems

HIDDEN, DROPOUT, CUES = 64, 0.3, 8
RAISES = 0.66  # the share of an ask's words that a sentence has if it raises it


@dataclass(frozen=True, kw_only=True)
class Situation:
    conversation: str  # what the other side said last
    raised: tuple[str, ...]  # oldest first
    open: tuple[str, ...]  # in the rules' order


class Planner(nn.Module):
    """Untrained, it keeps the rules' order."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cues, last = nn.Linear(CUES, 1, bias=False), nn.Linear(HIDDEN, 1, bias=False)
        self.meaning = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(3 * width, HIDDEN), nn.GELU(), last)
        nn.init.zeros_(last.weight)
        self.cues.weight.data = -0.1 * torch.eye(1, CUES)

    def forward(self, features: Tensor) -> Tensor:
        """(..., features) -> (...): the scores whose softmax over the open items is equation 3.2."""
        return (self.cues(features[..., :CUES]) + self.meaning(features[..., CUES:]))[..., 0]

    @torch.no_grad()
    def order(self, situation: Situation, encoder: SentenceEncoder) -> list[int]:
        """The places of the open items, each the likeliest once those before it have been raised."""
        vectors, left, chosen = vectors_of([situation], encoder), list(range(len(situation.open))), list[int]()
        while left:
            raised = (*situation.raised, *(situation.open[at] for at in chosen))
            now = Situation(
                conversation=situation.conversation, raised=raised, open=tuple(situation.open[at] for at in left)
            )
            chosen.append(left.pop(int(self(features_of(now, vectors)).argmax())))
        return chosen


def vectors_of(situations: Sequence[Situation], encoder: SentenceEncoder) -> dict[str, Tensor]:
    texts = list(dict.fromkeys(text for each in situations for text in (each.conversation, *each.raised, *each.open)))
    return dict(zip(texts, encoder.vectors(texts), strict=True))


def features_of(situation: Situation, vectors: dict[str, Tensor]) -> Tensor:
    """(open items, cues and three vectors)."""
    items, said = torch.stack([vectors[ask] for ask in situation.open]), vectors[situation.conversation]
    raised = torch.stack([torch.zeros_like(said), *(vectors[ask] for ask in situation.raised)])
    checklist, places = normalize(raised.sum(0), dim=0), torch.arange(len(items))
    again = torch.tensor([ask in situation.raised for ask in situation.open])
    nearness = [3 * items @ other for other in (said, checklist, raised[-1], items.mean(0))]
    cues = torch.stack([places / len(items), places == 0, places == len(items) - 1, again, *nearness], dim=1)
    scale = items.shape[1] ** 0.5  # gives the numbers of a unit vector a variance of 1
    return torch.cat([cues, scale * items, scale**2 * items * said / 3, scale**2 * items * checklist / 3], dim=1)


def raised_by(sentence: str, needs: Sequence[Need]) -> list[Need]:
    """The needs that a sentence of ours asks for, in its order."""
    if not is_request(sentence):
        return []
    words, own = [stems(word) for word in sentence.split()], stems(sentence)
    wanted = {need: stems(" ".join(key_phrases(need.ask))) - {"insur"} for need in needs}
    found = {need: each & own for need, each in wanted.items() if each and len(each & own) >= RAISES * len(each)}
    distinct = [need for need, each in found.items() if not any(each < other for other in found.values())]
    return sorted(distinct, key=lambda need: max(next(at for at, w in enumerate(words) if s in w) for s in found[need]))
