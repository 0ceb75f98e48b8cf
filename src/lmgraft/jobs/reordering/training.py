"""Training a positional layer: on shuffled sentences, on word alignments, or on one and then the other."""

import math
from dataclasses import replace

import torch
from torch import Tensor, nn

from lmgraft.jobs.reordering.batches import ExampleBatches
from lmgraft.jobs.reordering.bigram import fit_bigram
from lmgraft.jobs.reordering.examples import shuffled
from lmgraft.jobs.reordering.lexicon import build_lexicon
from lmgraft.jobs.reordering.material import Material, Part
from lmgraft.jobs.reordering.network import Pointer
from lmgraft.jobs.reordering.reorderer import Reorderer
from lmgraft.training.history import History
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run
from lmgraft.vectors.table import WordVectors

BATCH_WORDS = 400
LEARNING_RATE = 4e-3
EPOCHS = 6
DROPOUT = 0.1


def train(material: Material, vectors: WordVectors | None, run: Run) -> tuple[Reorderer, list[History]]:
    torch.manual_seed(run.seed)
    run.announce("Counting words")
    lexicon = build_lexicon(material.spelled, vectors)
    bigram = fit_bigram(material.spelled, lexicon)
    network = Pointer(lexicon.to(run.device), positional=False, dropout=DROPOUT).to(run.device)
    histories = []
    if material.plain:
        part = Part(*(shuffled(sentences, run.seed) for sentences in material.plain))
        pairs = len(material.aligned.train) if material.aligned else 0
        share = 0.9 * len(part.train) / (len(part.train) + 4 * pairs) if pairs else 1
        histories.append(_fit(network, part, "Shuffled sentences", run.share(share)))
        run = replace(run, steps=run.share(1 - share).steps)
    if material.aligned:
        network.positional = True
        histories.append(_fit(network, material.aligned, "Aligned pairs", run))
    return Reorderer(network, bigram), histories


def _fit(network: Pointer, part: Part, stage: str, run: Run) -> History:
    held_out = ExampleBatches(part.validation, network.lexicon, words=4 * BATCH_WORDS, seed=0)
    validation = [held_out[step] for step in range(len(held_out))]

    def loss(module: nn.Module, batch: tuple[Tensor, Tensor]) -> Tensor:
        return -module(*batch, counted=True).sum() / BATCH_WORDS

    def bits_per_word() -> float:
        total = sum(network(*batch).sum().item() for batch in validation)
        return -total / math.log(2) / sum(order.numel() for _, order in validation)

    tables = [network.learned.weight, network.affixes.weight]
    places = [network.jump.weight, network.skipped.weight, network.prior]
    others = [each for each in network.parameters() if not any(each is other for other in tables + places)]
    groups = [Group(tables, LEARNING_RATE, 0.1), Group(places, 5 * LEARNING_RATE), Group(others, LEARNING_RATE, 0.05)]
    batches = ExampleBatches(part.train, network.lexicon, words=BATCH_WORDS, seed=run.seed)
    schedule = Schedule(stage=stage, groups=groups, epochs=EPOCHS, checks=4)
    return fit(network, batches, loss, validate=bits_per_word, schedule=schedule, run=run)
