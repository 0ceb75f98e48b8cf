"""The likelihood and the states of many short texts, read in batches of like length.

Padding follows a text, where a causal model never sees it, so a batch gives what each text would give alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.evaluation.task import Done, Scorable, unwatched
from lmgraft.models.interface import LanguageModel
from lmgraft.models.layers import one_stream
from lmgraft.models.lengths import by_length
from lmgraft.models.masked import Masked
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.states import States
from lmgraft.models.tied import SCORED_AT_ONCE, Neural

LONGEST_SENTENCE = 500  # tokens


class Scored(NamedTuple):
    ids: Sequence[int]
    places: Sequence[int]  # of the tokens that count, from 1


def log_likelihoods(model: LanguageModel, rows: Sequence[Scored], done: Done = unwatched) -> Tensor:
    """In nats: (rows,). A row that is longer than the model can read loses its beginning."""
    if not isinstance(model, Pretrained):
        return torch.stack([_one_by_one(model, row) for row in rows])
    readers = defaultdict(list)  # answers of one token each, such as A to D, are read off the same pass
    for number, row in enumerate(rows):
        readers[tuple(row.ids[-model.positions - 1 : -1]) or (model.tokenizer.start,)].append(number)
    inputs, owners, scores = list(readers), [], []
    for batch, ids in _batches(inputs, model.tokens_at_once, done):
        spots, targets = [], []
        for line, at in enumerate(batch):
            for number in readers[inputs[at]]:
                row = rows[number]
                lost = len(row.ids) - 1 - len(inputs[at])
                places = [place for place in row.places if place > lost]
                spots += [line * ids.shape[1] + place - 1 - lost for place in places]
                targets += [row.ids[place] for place in places]
                owners += [number] * len(places)
        if spots:
            scores.append(_log_probs(model.network, ids, torch.tensor(spots), torch.tensor(targets)))
    totals = torch.zeros(len(rows), dtype=torch.double)
    return totals.index_add_(0, torch.tensor(owners), torch.cat(scores).cpu().double()) if scores else totals


def sentence_log_probs(model: Scorable, texts: Sequence[str], done: Done = unwatched) -> Tensor:
    """Of a masked model, the pseudo-likelihood."""
    if isinstance(model, Masked):
        return torch.tensor([sum(part.sum().item() for _, part in model.pseudo_log_probs(text)) for text in texts])
    return log_likelihoods(model, _sentences(model, texts), done)


@torch.no_grad()
def sentence_vectors(model: Scorable, texts: Sequence[str], done: Done = unwatched) -> Tensor | None:
    """The mean state two thirds of the way up, each dimension standardised over these texts. None without states."""
    if isinstance(model, Masked):
        layer = 2 * model.network.config.num_hidden_layers // 3
        means = States(model.network.base_model, model.tokenizer, layer).texts(texts)
    elif isinstance(model, Pretrained | Neural):
        rows, order, found = _sentences(model, texts), [], []
        room = model.tokens_at_once if isinstance(model, Pretrained) else SCORED_AT_ONCE
        for batch, ids in _batches([row.ids for row in rows], room, done):
            weights = torch.zeros(ids.shape)
            for line, at in enumerate(batch):
                weights[line, list(rows[at].places)] = 1 / max(1, len(rows[at].places))
            states = _states(model, ids)
            found.append(torch.einsum("rl,rlw->rw", weights.to(states.device, non_blocking=True), states.float()))
            order += batch
        means = torch.cat(found).cpu()[torch.tensor(order).argsort()]
    else:
        return None
    return standardised(means)


def standardised(vectors: Tensor) -> Tensor:
    return (vectors - vectors.mean(0)) / vectors.std(0).clamp(min=1e-12)


def _sentences(model: LanguageModel, texts: Sequence[str]) -> list[Scored]:
    """Each follows a start token and a line break, as in a corpus."""
    opening = [model.tokenizer.start, *model.tokenizer.encode("\n")]
    room = min(LONGEST_SENTENCE, model.positions - len(opening)) if isinstance(model, Pretrained) else LONGEST_SENTENCE
    rows = (opening + ids[:room] for ids in model.tokenizer.encode_all(texts))
    return [Scored(ids, range(len(opening), len(ids))) for ids in rows]


def _one_by_one(model: LanguageModel, row: Scored) -> Tensor:
    begun = row.ids[0] == model.tokenizer.start
    log_probs = model.log_probs(torch.tensor(row.ids[begun:], dtype=torch.long))
    return log_probs[[place - begun for place in row.places]].double().sum()


def _batches(rows: Sequence[Sequence[int]], room: int, done: Done) -> Iterator[tuple[list[int], Tensor]]:
    total, read = sum(map(len, rows)), 0
    for batch in by_length([len(row) for row in rows], room):
        ids = np.zeros((len(batch), len(rows[batch[-1]])), dtype=np.int64)
        for line, at in enumerate(batch):
            ids[line, : len(rows[at])] = rows[at]
        yield batch, torch.from_numpy(ids)
        done((read := read + sum(len(rows[at]) for at in batch)) / total)


@torch.no_grad()
def _log_probs(network: Any, ids: Tensor, spots: Tensor, targets: Tensor) -> Tensor:
    """Of `targets`, at `spots` of the flattened batch. The result stays on the device, which need not wait."""
    ids, needed, rows, targets = (
        each.to(network.device, non_blocking=True) for each in (ids, *spots.unique(return_inverse=True), targets)
    )
    narrowed = False

    def only_needed(head: Any, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        """With a large vocabulary, the output layer at every position would cost as much as all the others."""
        nonlocal narrowed
        narrowed = len(inputs) == 1 and inputs[0].shape[:-1] == ids.shape
        return (inputs[0].flatten(0, 1)[needed][None],) if narrowed else inputs

    head = network.get_output_embeddings() or torch.nn.Identity()
    with head.register_forward_pre_hook(only_needed):
        logits = network(input_ids=ids, use_cache=False).logits.flatten(0, 1)
    return functional.log_softmax(logits if narrowed else logits[needed], -1, dtype=torch.float32)[rows, targets]


def _states(model: Pretrained | Neural, ids: Tensor) -> Tensor:
    if isinstance(model, Neural):
        return model.network(ids.to(model.network.table.device))[0]
    ids = ids.to(model.network.device, non_blocking=True)
    states = model.network(input_ids=ids, output_hidden_states=True, use_cache=False, logits_to_keep=1).hidden_states
    return one_stream(states[2 * (len(states) - 1) // 3], *ids.shape)
