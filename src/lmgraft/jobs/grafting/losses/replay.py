"""Keeping the source without its data: text that it wrote itself, and the divergence from its own predictions."""

from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.graft import Graft
from lmgraft.jobs.grafting.losses.chat import LONGEST_REHEARSAL, chat_sequences, rehearse
from lmgraft.jobs.grafting.losses.prediction import Prediction, Sequences, unmarked
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.models.hardware import to_device
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.stream import Stream
from lmgraft.training.run import Run

READINGS = 2  # of each sampled token, in a run that is not so long that the store is full
MOST_STATE_BYTES = 2**31
FEWEST_TOKENS, HELD_OUT_TOKENS = 1024, 256
SHORTEST_SAMPLE, SAMPLES_AT_ONCE = 32, 96  # fewer at once would cost a CPU more in reading weights than in arithmetic
CAUTION = 5  # times the share: what a per cent lost in the source language weighs against one gained in the new
REHEARSAL = 1.0  # times the share, for a chat model's own replies
FEWEST_REPLIES, MOST_REPLIES = 8, 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class ReplayLoss(Sequences):
    """The targets are stored once, as the source's last hidden states, from which its own head gives them again."""

    kind: ClassVar[str] = "replay"
    states: np.ndarray  # (sequences, length, width)

    def __call__(self, prediction: Prediction) -> Tensor:
        head, tokens = prediction.graft.core.source_head, prediction.tokens
        # Both sides are taken over the listed tokens as they are, so the loss is least where the two agree.
        padding = prediction.log_weights.clamp(max=0)
        embeddings, absent = head[tokens.clamp(max=len(head) - 1)], (tokens >= len(head)) | (padding < 0)

        def soften(logits: Tensor, targets: Tensor, states: Tensor) -> Tensor:
            return _source_logits(prediction.graft, states, embeddings).masked_fill(absent, -torch.inf).softmax(-1)

        states = torch.from_numpy(self.states[[number % len(self) for number in prediction.numbers]])
        return replace(prediction, log_weights=padding).cross_entropy(soften, to_device(states, tokens.device))

    def drift(self, graft: Graft, embeddings: Tensor) -> float:
        """From the divergence on held-out samples, as a share of the source's own entropy on them."""
        entropy = cross_entropy = 0.0
        for at in range(len(self), len(self.sequences)):
            ids, states = (torch.tensor(each[at]).to(embeddings.device) for each in (self.sequences, self.states))
            features = graft.features(ids[None, :-1].long())[0, :HELD_OUT_TOKENS]
            before = _source_logits(graft, states[:HELD_OUT_TOKENS], graft.core.source_head)[:, : len(embeddings)]
            after = graft.logits(features, embeddings).log_softmax(-1)[:, : before.shape[1]]
            entropy += functional.cross_entropy(before, before.softmax(-1)).item()
            cross_entropy -= (before.softmax(-1) * after).sum(-1).mean().item()
        return CAUTION * self.share * (cross_entropy / entropy - 1) if entropy else 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class RehearsalLoss(ReplayLoss):
    """A chat model's own replies. Plain text alone would teach it that no reply ever ends."""

    kind: ClassVar[str] = "chat"


def replay_loss(setup: Setup, text: Tokenised, choice: Choice, run: Run) -> list[ReplayLoss]:
    if not _replays(setup, choice):
        return []
    source, options = setup.source, setup.options
    share, width = options.of_the_rest(options.replay_share), setup.core.source_head.shape[1]
    wanted = np.clip(share * choice.tokens / READINGS, FEWEST_TOKENS, MOST_STATE_BYTES / (2 * width))
    held_out = -(-HELD_OUT_TOKENS // text.length) * (1 + int(wanted) // 100_000)
    with setup.core.reading(run):
        sequences = _sample(source, -(-int(wanted) // text.length) + held_out, text.length, run)
    states = _states(setup, sequences, "replay", run)
    return [ReplayLoss(share=share, sequences=sequences, states=states, held_out=held_out)]


def rehearsal_loss(setup: Setup, text: Tokenised, choice: Choice, run: Run) -> list[RehearsalLoss]:
    if not choice.chats or not _replays(setup, choice):
        return []
    run.announce("Collecting the model's own replies")
    share = setup.options.of_the_rest(setup.options.replay_share * REHEARSAL)
    count = np.clip(share * choice.tokens / READINGS / LONGEST_REHEARSAL, FEWEST_REPLIES, MOST_REPLIES)
    questions = [*islice(cycle(setup.material.questions), int(count))]
    if not (conversations := rehearse(setup.source, questions, run.seed)):
        return []
    sequences = chat_sequences(conversations, setup.source.tokenizer, text.length)
    return [RehearsalLoss(share=share, sequences=sequences, states=_states(setup, sequences, "rehearsal", run))]


def _replays(setup: Setup, choice: Choice) -> bool:
    """Not where the source's tokens are gone, or stand for other words."""
    options = setup.options
    return choice.mode != "replace" and not (options.vectors and options.init == "mean") and options.replay_share > 0


def _source_logits(graft: Graft, states: Tensor, embeddings: Tensor) -> Tensor:
    with torch.autocast(states.device.type, enabled=False):  # GPT-2's logits lie near -100, where bf16 is coarse
        return graft.core.capped(functional.linear(states.to(embeddings.dtype), embeddings).float())


def _sample(source: Pretrained, count: int, length: int, run: Run) -> Stream:
    """(count, length + 1): texts drawn from the start token on, as many to a sequence as make the drawing cheap."""
    each = max(1, min(-(-SAMPLES_AT_ONCE // count), length // SHORTEST_SAMPLE))
    size, at_once = -(-(length + 1) // each), source.rows_at_once(length // each)
    generator, texts = torch.Generator(run.device).manual_seed(run.seed), []
    batches = torch.full((count * each, 1), source.tokenizer.start, device=run.device).split(at_once)
    for number, ids in enumerate(batches):
        state = None
        while ids.shape[1] < size:
            run.progress("Sampling the source", (number + ids.shape[1] / size) / len(batches), "")
            log_probs, state = source.step_on_device(ids[:, -1:], state)
            chances = log_probs.exp()
            if ids.shape[1] > 1:  # a model that has begun a run of blank lines goes on with it
                chances.scatter_(1, ids[:, -1:], chances.gather(1, ids[:, -1:]) * (ids[:, -1:] != ids[:, -2:-1]))
            sums = chances.cumsum(1)
            draws = sums[:, -1:] * torch.rand(len(ids), 1, generator=generator, device=run.device)
            ids = torch.cat([ids, torch.searchsorted(sums, draws).clamp(max=sums.shape[1] - 1)], 1)
        texts.append(ids.cpu())
    return torch.cat(texts).view(count, -1)[:, : length + 1].int().contiguous().numpy()


def _states(setup: Setup, sequences: Stream, name: str, run: Run) -> np.ndarray:
    core, ids = setup.core, torch.from_numpy(unmarked(sequences[:, :-1])).long()
    shape, first = (*ids.shape, core.source_head.shape[1]), 0
    states = np.memmap(setup.folder / f"{name}.states", np.float16, "w+", shape=shape)
    with core.reading(run):
        for part in ids.to(run.device).split(max(1, setup.source.tokens_at_once // ids.shape[1])):
            states[first : (first := first + len(part))] = core(core.source_inputs[part], part).half().cpu()
    states.flush()
    return states
