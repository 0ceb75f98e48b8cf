"""Fitting the planner, and an adapter for the house style."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from lmgraft.files.manifest import public_name
from lmgraft.jobs.reply.checks import is_harmless, lead_of
from lmgraft.jobs.reply.choices import Choice
from lmgraft.jobs.reply.encoders import SentenceEncoder
from lmgraft.jobs.reply.planner import Planner, features_of, vectors_of
from lmgraft.jobs.reply.writing import prompt_for
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.words import terms
from lmgraft.training.batches import Shuffled
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run

HELD_OUT = 5  # one thread, or one sentence, in so many
MOST_HELD_SENTENCES, RANK = 16, 8


def fit_planner(choices: Sequence[Choice], encoder: SentenceEncoder, run: Run) -> tuple[Planner, float, float]:
    """The planner, and its accuracy and that of the rules' order on the threads that were held out."""
    groups = sorted({choice.group for choice in choices})
    apart = set(random.Random(run.seed).sample(groups, max(1, len(groups) // HELD_OUT)))
    vectors = vectors_of([choice.situation for choice in choices], encoder)
    examples = [(features_of(choice.situation, vectors), choice) for choice in choices]
    held, kept = ([each for each in examples if (each[1].group in apart) == side] for side in (True, False))
    torch.manual_seed(run.seed)
    planner = Planner(len(next(iter(vectors.values()))))

    def loss(module: nn.Module, batch: Sequence[tuple[Tensor, Choice]]) -> Tensor:
        scores = module(torch.cat([features for features, _ in batch])).float().split([len(each) for each, _ in batch])
        log_probs = pad_sequence(list(scores), batch_first=True, padding_value=-math.inf).log_softmax(1)
        return -torch.stack(
            [row[list(each.right)].logsumexp(0) for row, (_, each) in zip(log_probs, batch, strict=True)]
        ).mean()

    rates = [Group(list(planner.cues.parameters()), 2e-2), Group(list(planner.meaning.parameters()), 1e-3, 1.0)]
    batches = Shuffled(kept, size=32, seed=run.seed)
    schedule = Schedule(stage="Planner", groups=rates, passes=max(10, 200 / len(batches)))
    fit(planner, batches, loss, validate=lambda: loss(planner, held).item(), schedule=schedule, run=run)
    accuracy = fmean(int(planner(features).argmax()) in choice.right for features, choice in held)
    return planner, accuracy, fmean(0 in choice.right for _, choice in held)


def fit_style(model: Pretrained, sentences: Sequence[tuple[str, str]], folder: Path, run: Run) -> list[str]:
    """Saves a LoRA adapter, and gives the words with which the team has begun more than one request."""
    from peft import LoraConfig, get_peft_model
    from transformers.pytorch_utils import Conv1D

    tokenizer, pairs = model.tokenizer, random.Random(run.seed).sample(sentences, len(sentences))
    space = " " * (tokenizer.backend.chat_template is None)
    sequences = [
        (prompt_for(ask, model, examples=False), [*tokenizer.encode(space + text), tokenizer.ends[0]])
        for ask, text in pairs
    ]
    torch.manual_seed(run.seed)
    transposed = any(isinstance(module, Conv1D) for module in model.network.modules())
    config = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", fan_in_fan_out=transposed)
    adapted = get_peft_model(model.network, config)

    def loss(module: nn.Module, batch: Sequence[tuple[list[int], list[int]]]) -> Tensor:
        ids = pad_sequence([torch.tensor(prompt + text) for prompt, text in batch], batch_first=True)
        labels = [torch.tensor([-100] * len(prompt) + text) for prompt, text in batch]
        wanted = pad_sequence(labels, batch_first=True, padding_value=-100)
        return module(input_ids=ids.to(run.device), labels=wanted.to(run.device), use_cache=False).loss

    cut = min(MOST_HELD_SENTENCES, len(sequences) // HELD_OUT)
    batches = Shuffled(sequences[cut:], size=4, seed=run.seed)
    rates = [Group([each for each in adapted.parameters() if each.requires_grad], 1e-3)]
    schedule = Schedule(stage="House style", groups=rates, passes=min(4, 200 / len(batches)), checks=3)
    fit(adapted, batches, loss, validate=lambda: loss(adapted, sequences[:cut]).item(), schedule=schedule, run=run)
    adapted.peft_config["default"].base_model_name_or_path = public_name(model.name)
    adapted.save_pretrained(str(folder), save_embedding_layers=False)
    (folder / "README.md").unlink()  # PEFT's empty model card, which names the model's path
    leads = Counter(lead_of(text, ask) for ask, text in pairs)
    return sorted(lead for lead, count in leads.items() if lead and count > 1 and all(map(is_harmless, terms(lead))))
