"""Grounding: one encoder reads all four entities of an analogy, and learns to make their offsets agree."""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from lmgraft.errors import InputError
from lmgraft.jobs.grounding.anchor import Anchor
from lmgraft.jobs.grounding.batches import AnalogyBatches
from lmgraft.jobs.grounding.facts import Facts
from lmgraft.jobs.grounding.losses import analogy_loss, translation_loss
from lmgraft.jobs.grounding.options import GroundOptions, ValidationScores
from lmgraft.jobs.grounding.questions import TOO_FEW, Questions, pair_up, questions_of
from lmgraft.jobs.grounding.ranking import ranks
from lmgraft.jobs.grounding.translations import TranslationBatches, translated
from lmgraft.models.saving import save_network
from lmgraft.models.states import States
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run

EPOCHS = 3
ANCHOR_WEIGHT = 5.0
ANALOGY_WEIGHT = 0.25  # their loss is several times that of the labels, and would drown it
CHECKED_PAIRS, CHECKED_LABELS, CHECKED_LANGUAGES = 300, 100, 3


@dataclass(frozen=True)
class Grounded:
    steps: int
    analogies: int
    scores: list[ValidationScores]  # at each validation
    best: ValidationScores


@dataclass(frozen=True)
class Steps:
    """What each step learns from."""

    analogies: AnalogyBatches
    translations: TranslationBatches

    def __len__(self) -> int:
        return len(self.analogies)

    def __getitem__(self, step: int) -> int:
        return step


@dataclass(frozen=True)
class Held:
    """What chooses the checkpoint."""

    questions: Questions
    translations: list[list[tuple[str, str]]]  # of a few languages


def ground(model: States, steps: Steps, held: Held, prose: Iterable[str], options: GroundOptions, run: Run) -> Grounded:
    """The proposal's own losses stand alone. The others add translated labels, and keep the states of `prose`."""
    torch.manual_seed(run.seed)
    learning, alone = top_layers(model.network, options.layers), options.loss in ("contrastive", "explicit")
    scores, analogies = [], 0

    def loss(_: nn.Module, step: int) -> Tensor:
        nonlocal analogies
        losses = [ANCHOR_WEIGHT * anchor.loss()] if anchor else []
        if options.loss != "labels":
            batch = steps.analogies[step]
            analogies += len(batch.analogies) // 2
            losses.append(ANALOGY_WEIGHT * analogy_loss(model.means(model.ids(batch.texts)), batch, options.loss))
        if steps.translations.pairs and not alone:
            texts = [text for pair in steps.translations[step] for text in pair]
            losses.append(translation_loss(model.means(model.ids(texts))))
        return torch.stack(losses).sum()

    def validate() -> float:
        scores.append(found := _validate(model, held))
        return -((options.loss != "labels") * found.mrr + (not alone) * (found.translation_mrr or 0))

    run.announce("Scoring the model as it is")
    group = Group(list(learning.parameters()), options.learning_rate, 0.01)
    schedule = Schedule(stage="Grounding", groups=[group], epochs=EPOCHS, checks=4, largest_gradient=1.0)
    # The network stays in evaluation mode: dropout would take a fifth of a CPU's step.
    with _frozen_in(run.precision, model.network):
        with run.autocast():
            anchor = None if alone else Anchor(model, prose, run.seed)
        history = fit(nn.ParameterList(group.parameters), steps, loss, validate=validate, schedule=schedule, run=run)
    return Grounded(history.step, analogies, scores, scores[history.points.index(history.best)])


@contextmanager
def _frozen_in(precision: torch.dtype, network: nn.Module) -> Iterator[None]:
    """Autocast would convert the frozen matrices anew at every pass."""
    frozen = [
        each.weight for each in network.modules() if isinstance(each, nn.Linear) and not each.weight.requires_grad
    ]
    exact = [weight.data for weight in frozen]
    for weight in frozen:
        weight.data = weight.data.to(precision)
    try:
        yield
    finally:
        for weight, data in zip(frozen, exact, strict=True):
            weight.data = data


def top_layers(network: nn.Module, count: int | None) -> nn.Module:
    """Freeze all else."""
    stacks = [each for each in network.modules() if isinstance(each, nn.ModuleList)]
    layers = max(stacks, key=lambda stack: sum(parameter.numel() for parameter in stack.parameters()))
    if count and count > len(layers):
        raise InputError(f"--layers is {count}, and the model has {len(layers)}; give at most that.")
    network.requires_grad_(False)
    return layers[-(count or max(len(layers) // 3, 1)) :].requires_grad_(True)


def validation_sample(facts: Facts, languages: Sequence[str], options: GroundOptions, name: str) -> Held:
    held, generator = facts.parts["validation"], random.Random(0)
    pairs = pair_up(sorted(generator.sample(held, min(len(held), CHECKED_PAIRS))), 10, 0)
    if not pairs:
        raise InputError(f"{name} has no validation analogy, {TOO_FEW}; extract more facts.")
    names = sorted({name for pair in pairs for fact in pair for name in fact[1:]})
    spread = languages[:: -(-len(languages) // CHECKED_LANGUAGES)]
    labels = list(translated(facts, facts.named_in("validation") - facts.named_in("train"), languages).values())
    return Held(
        questions_of(facts, pairs, names, spread, options.entities),
        [generator.sample(each, min(len(each), CHECKED_LABELS)) for each in labels[:CHECKED_LANGUAGES]],
    )


def _validate(model: States, held: Held) -> ValidationScores:
    tables = [normalize(model.texts(texts)) for texts in held.questions.texts.values()]
    sides = [[normalize(model.texts(side)) for side in zip(*pairs, strict=True)] for pairs in held.translations]
    with torch.autocast("cpu", enabled=False):
        found = torch.cat([ranks(table, held.questions)[0] for table in tables])
        places = [(cosines >= cosines.diagonal()[:, None]).sum(1) for cosines in (a @ b.T for a, b in sides)]
        alike = [(table.sum(0).square().sum() - len(table)) / (len(table) * (len(table) - 1)) for table in tables]
    return ValidationScores(
        p_at_1=(found == 1).double().mean().item(),
        mrr=(1 / found).mean().item(),
        translation_mrr=(1 / torch.cat(places)).mean().item() if places else None,
        similarity=float(sum(alike)) / len(alike),
    )


def save(model: States, folder: Path) -> None:
    """A Hugging Face folder, with the files that make it a sentence-transformers model too."""
    save_network(model.network, folder)
    model.tokenizer.pad_token = model.tokenizer.pad_token or model.tokenizer.eos_token
    model.tokenizer.save_pretrained(folder)
    (folder / "1_Pooling").mkdir()
    parts = {"Transformer": "", "Pooling": "1_Pooling"}
    files = {
        "modules.json": [
            {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for at, (kind, path) in enumerate(parts.items())
        ],
        "sentence_bert_config.json": {"max_seq_length": model.longest, "do_lower_case": False},
        "1_Pooling/config.json": {
            "word_embedding_dimension": model.network.config.hidden_size,
            "pooling_mode_mean_tokens": True,
        },
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
