"""A character LSTM for each variety, and what each makes of every variety's test text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.files.tables import column_key
from lmgraft.jobs.varieties.distances import Passages, Scored, testing_text, training_text
from lmgraft.jobs.varieties.passages import Passage, first, size
from lmgraft.models.blueprint import Blueprint
from lmgraft.models.conditioned import Conditioned
from lmgraft.models.lstm import Memory
from lmgraft.models.smoothed import Floats
from lmgraft.models.tied import Neural
from lmgraft.text.tokenizer import Subwords
from lmgraft.text.units import learn_units
from lmgraft.training.batches import Batch, ContiguousBatches
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run

WIDTH, RATE, DROPOUT = 256, 8e-3, 0.05
BATCH_SIZE, LENGTH = 32, 48
MOST_EPOCHS = 12
FORGOTTEN = 0.15  # of a field's values in training, which teaches its vector for unseen ones
MOST_VALUES = 5_000  # of a field
VALIDATED, TESTED = 20_000, 150_000  # characters of a variety, at most


@dataclass(frozen=True)
class Trained:
    blueprint: Blueprint
    model: Neural
    steps: int


def score_by_lstms(
    passages: Passages, names: Sequence[str], fields: Sequence[str], run: Run, *, equal: bool
) -> tuple[list[Scored], list[Floats], list[Trained]]:
    """The scores, each passage's mean hidden states in all the models, and the models. One fold is tested."""
    trains, tests = (
        training_text(passages, 0, equal=equal),
        [first(own, TESTED) for own in testing_text(passages, 0, 1)],
    )
    tokenizer = learn_units("char", [passage.text for own in trains for passage in own])
    every = [passage for own in tests for passage in own]
    trained, nats, states = list[Trained](), [], []
    if run.deadline:  # the first model's time decides the steps of all, or a busy moment would pass for a distance
        run.announce("Timing the scoring")
        scoring = _scoring_seconds(tokenizer, every, run)
        run = run.share(1 / len(names)).reserve(scoring)
    for name, train in zip(names, trains, strict=True):
        trained.append(_fit(name, train, tokenizer, fields, run))
        if run.deadline:
            run = replace(run, deadline=None, steps=trained[0].steps)
        run.announce(f"Scoring with the model of {name}")
        with run.autocast():
            scores, means = _read(trained[-1].model, every)
        nats.append(scores)
        states.append(means)
    cuts = np.cumsum(list(map(len, tests[:-1])))
    scored = list(map(Scored, tests, np.split(np.stack(nats), cuts, axis=1)))
    return scored, np.split(np.concatenate(states, axis=1), cuts), trained


def _scoring_seconds(tokenizer: Subwords, passages: list[Passage], run: Run) -> float:
    untrained = Neural(tokenizer, Conditioned(tokenizer.size, width=WIDTH, conditions={}).to(run.device).eval())
    sample, before = sorted(passages, key=lambda passage: -len(passage.text))[:BATCH_SIZE], run.seconds_used
    with run.autocast():
        _read(untrained, sample)
    return (run.seconds_used - before) * size(passages) / size(sample)


def _fit(name: str, passages: list[Passage], tokenizer: Subwords, fields: Sequence[str], run: Run) -> Trained:
    torch.manual_seed(run.seed)
    held = max(1, len(first(passages, min(VALIDATED, size(passages) // 20))))
    validation, passages = passages[:held], passages[held:]
    values = {
        field: sorted({column_key(each.fields[field]) for each in passages} - {""})[:MOST_VALUES] for field in fields
    }
    network = Conditioned(tokenizer.size, width=WIDTH, conditions=values).to(run.device)
    network.dropout, model = DROPOUT, Neural(tokenizer, network)
    ids = _encode(tokenizer, passages)
    tokens = torch.cat(ids).to(run.device)
    owners = torch.arange(len(ids)).repeat_interleave(torch.tensor(list(map(len, ids))))
    told, unseen = _told(network, passages), network.told
    memory: Memory | None = None

    def loss(module: nn.Module, places: Batch) -> Tensor:
        nonlocal memory
        forgotten = torch.rand(len(places.ids), 1, len(fields)).minimum(torch.rand(len(places.ids), 1, 1)) < FORGOTTEN
        network.told = torch.where(forgotten, unseen, told[owners[places.targets]])
        hidden, memory = network(tokens[places.inputs], memory if places.continues else None)
        return functional.cross_entropy(network.logits(hidden).flatten(0, 1), tokens[places.targets].flatten())

    history = fit(
        network,
        ContiguousBatches(
            np.arange(len(tokens), dtype=np.int32),
            batch_size=BATCH_SIZE,
            lengths=[min(LENGTH, len(tokens) - 1)],
            seed=run.seed,
        ),
        loss,
        validate=lambda: _read(model, validation)[0].sum() / size(validation),
        schedule=Schedule(
            stage=f"Training on {name}",
            groups=[Group(list(network.parameters()), RATE, 0.05)],
            epochs=MOST_EPOCHS,
            decay=0.6,
            checks=3,
            largest_gradient=1.0,
        ),
        run=run,
    )
    network.told = unseen
    return Trained(Blueprint(kind="lstm", unit="char", width=WIDTH, layers=1, conditions=values), model, history.step)


@torch.no_grad()
def _read(model: Neural, passages: list[Passage]) -> tuple[Floats, Floats]:
    """Each passage's nats and mean hidden state."""
    network = model.network
    assert isinstance(network, Conditioned)
    ids, told, device = _encode(model.tokenizer, passages), _told(network, passages), network.table.device
    nats, means = torch.zeros(len(ids)), torch.zeros(len(ids), WIDTH)
    for batch in torch.tensor(list(map(len, ids))).argsort(stable=True).split(BATCH_SIZE):
        padded = nn.utils.rnn.pad_sequence([ids[at] for at in batch], batch_first=True, padding_value=-1).to(device)
        padded = functional.pad(padded, (0, -(padded.shape[1] - 1) % LENGTH), value=-1)
        network.told, memory = told[batch, None], None
        for start in range(0, padded.shape[1] - 1, LENGTH):
            targets = padded[:, start + 1 : start + LENGTH + 1]
            outputs, memory = network.read(padded[:, start : start + LENGTH].clamp(min=0), memory)
            logits = network.logits(network.features(outputs)).transpose(1, 2)
            nats[batch] += functional.cross_entropy(logits, targets, ignore_index=-1, reduction="none").sum(1).cpu()
            means[batch] += (outputs * (targets >= 0)[..., None]).sum(1).cpu()
    return nats.double().numpy(), (means / torch.tensor([[len(each) - 1] for each in ids])).numpy()


def _encode(tokenizer: Subwords, passages: list[Passage]) -> list[Tensor]:
    return [torch.tensor([tokenizer.start, *ids]) for ids in tokenizer.encode_all([each.text for each in passages])]


def _told(network: Conditioned, passages: list[Passage]) -> Tensor:
    return torch.tensor([network.rows_of(passage.fields) for passage in passages], dtype=torch.long)
