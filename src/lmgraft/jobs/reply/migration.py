"""Folders that 0.1.0's `reply learn` saved: a small network that orders the asks, and the words that open a request."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import gelu, linear, normalize

from lmgraft.errors import InputError
from lmgraft.files.manifest import read_manifest
from lmgraft.jobs.reply.agenda import Item
from lmgraft.jobs.reply.conversation import Conversation
from lmgraft.jobs.reply.encoders import SentenceEncoder
from lmgraft.jobs.reply.house import PLANNER, House, Style
from lmgraft.jobs.reply.rules import Rules
from lmgraft.jobs.reply.sent import raised_by
from lmgraft.jobs.reply.wording import is_clause

_TENSORS = "cues.weight", "meaning.1.weight", "meaning.1.bias", "meaning.3.weight"
_SENDING = {"send", "attach", "forward", "provide"}


@dataclass(frozen=True)
class Planner:
    tensors: list[Tensor]
    leads: list[str]

    def house(self, items: Sequence[Item], thread: Conversation, rules: Rules, encoder: SentenceEncoder) -> House:
        """Its order depends on the conversation, so each has a `House` of its own."""
        ours = (sentence for turn in thread.turns if turn.ours for sentence in turn.sentences)
        raised = [need.ask for sentence in ours for need in raised_by(sentence, rules.every_need(), rules)]
        texts = [" ".join(thread.unanswered), *raised, *(item.ask for item in items)]
        vectors, left, order = dict(zip(texts, encoder.vectors(texts), strict=True)), list(items), list[str]()
        while left:
            item = left.pop(int(self._scores(texts[0], raised, [each.ask for each in left], vectors).argmax()))
            raised.append(item.ask)
            order.append(item.id)
        before: dict[str, dict[str, int]] = {name: {} for name in order}
        for first, second in combinations(order, 2):
            before[first][second] = 1
        worded = {item.ask: sentence for item in items if (sentence := self._request(item))}
        return House(before=before, styles={"en": Style(sentences=worded)})

    def _scores(self, conversation: str, raised: list[str], asks: list[str], vectors: dict[str, Tensor]) -> Tensor:
        items, said = torch.stack([vectors[ask] for ask in asks]), vectors[conversation]
        earlier = torch.stack([torch.zeros_like(said), *(vectors[ask] for ask in raised)])
        checklist, places, width = normalize(earlier.sum(0), dim=0), torch.arange(len(asks)), len(said)
        cues = [places / len(asks), places == 0, places == len(asks) - 1, torch.tensor([ask in raised for ask in asks])]
        cues += [3 * items @ other for other in (said, checklist, earlier[-1], items.mean(0))]
        meaning = torch.cat([width**0.5 * items, width * items * said / 3, width * items * checklist / 3], 1)
        of_cues, first, bias, last = self.tensors
        return linear(torch.stack(cues, 1), of_cues) + linear(gelu(linear(meaning, first, bias)), last)

    def _request(self, item: Item) -> str | None:
        sent = not is_clause(item.ask) and any(word in item.ask for word in ("photo", "copy", "form", "questionnaire"))
        lead = next((each for each in self.leads if bool(_SENDING & {*each.split()}) == sent), None)
        return lead and f"{lead.capitalize()} {item.ask}{'?' if lead.startswith(('could', 'can', 'would')) else '.'}"


def read_planner(folder: Path, encoder: str) -> Planner:
    manifest = read_manifest(folder) or {}
    try:
        tensors, own = load_file(folder / PLANNER), manifest["options"]["encoder"]
        planner = Planner([tensors[name] for name in _TENSORS], manifest["house_leads"] or [])
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{folder} is damaged or incomplete; copy it again, or run `reply learn` anew.") from error
    if Path(own).name != Path(encoder).name:
        raise InputError(f"{folder} was learnt with another model than {encoder}; add --encoder for {own}.")
    return planner
