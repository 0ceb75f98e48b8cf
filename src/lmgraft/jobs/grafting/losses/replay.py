"""Keeping what the base model knew without its data: text that it writes, and the divergence from its predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, cycle, islice
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.decoding.chat import question, render, reply_to
from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.sampling import sample
from lmgraft.jobs.grafting.losses.chat import chat_sequences
from lmgraft.jobs.grafting.losses.prediction import Prediction, Sequences
from lmgraft.jobs.grafting.recipe import Part
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.conversations import Conversation
from lmgraft.text.stream import Stream
from lmgraft.training.run import Run

FEWEST_TOKENS, FEWEST_REPLIES = 1024, 8
SHORTEST_SAMPLE, SAMPLES_AT_ONCE = 32, 96  # fewer at once would cost a CPU more in reading weights than in arithmetic
PROMPTS_AT_ONCE, LONGEST_PROMPT = 512, 48


@dataclass(frozen=True, kw_only=True, eq=False)
class ReplayLoss(Sequences):
    reads: ClassVar[str] = "base"
    weight: float = 1

    def __call__(self, prediction: Prediction) -> Tensor:
        assert prediction.hidden is not None
        backbone, tokens = prediction.graft.backbone, prediction.tokens
        # Both sides are taken over the listed tokens as they are, so the loss is least where the two agree.
        padding, size = prediction.log_weights.clamp(max=0), len(backbone.base_head)
        embeddings, absent = backbone.base_head[tokens.clamp(max=size - 1)].float(), (tokens >= size) | (padding < 0)

        def soften(targets: Tensor, hidden: Tensor) -> Tensor:
            with torch.autocast(
                hidden.device.type, enabled=False
            ):  # GPT-2's logits lie near -100, where bf16 is coarse
                logits = backbone.capped(functional.linear(hidden.float(), embeddings))
            return logits.masked_fill(absent, -torch.inf).softmax(-1)

        return self.weight * replace(prediction, log_weights=padding).cross_entropy(soften, prediction.hidden)


def replay_loss(setup: Setup, text: Tokenised, part: Part) -> list[ReplayLoss]:
    wanted = max(FEWEST_TOKENS, part.share * setup.recipe.tokens / max(1, part.repeats))
    with setup.backbone.reading(setup.run):
        sequences = _sample(setup.base, -(-int(wanted) // text.length), text.length, setup.run)
    return [ReplayLoss(share=part.share, sequences=sequences, weight=setup.recipe.replay_weight)]


def replies_loss(setup: Setup, text: Tokenised, part: Part) -> list[ReplayLoss]:
    """A chat model's own replies. Plain text alone would teach it that no reply ever ends."""
    setup.run.announce("Collecting the model's own replies")
    wanted = max(text.length, part.share * setup.recipe.tokens / max(1, part.repeats))
    longest = max(96, text.length // 2)
    talks = own_conversations(setup, setup.material.questions, round(wanted / longest), longest=longest)
    sequences = chat_sequences(talks, setup.base.tokenizer, text.length, wanted)
    return [ReplayLoss(share=part.share, sequences=sequences, weight=setup.recipe.replay_weight)] * bool(len(sequences))


def own_conversations(
    setup: Setup, questions: Sequence[str], wanted: int, *, longest: int, temperature: float = 0.8
) -> Iterator[Conversation]:
    """Without end, in batches that suit the number `wanted`. A reply may be cut short."""
    prompts = _prompts(setup.base, list(questions), setup.run.seed)
    at_once = min(max(FEWEST_REPLIES, wanted), PROMPTS_AT_ONCE)
    for seed in count(setup.run.seed):
        asked = [question(prompt) for prompt in islice(prompts, at_once)]
        options = GenerateOptions(max_tokens=longest, temperature=temperature, seed=seed % 2**32)
        replies = reply_to(setup.base, asked, options)
        if not any(reply.text for reply in replies):
            return
        for talk, reply in zip(asked, replies, strict=True):
            yield from [[*talk, {"role": "assistant", "content": reply.text}]] * bool(reply.text)


def _prompts(base: Pretrained, questions: list[str], seed: int) -> Iterator[str]:
    """The built-in questions, and then the model's own: it writes the user's turn too (Magpie, Xu et al. 2024).

    It is given the first word, as a model that was trained on replies alone might not begin with a request.
    """
    yield from questions
    opening = render(base.tokenizer, question(mark := "@@@"), awaiting_reply=False).partition(mark)[0]
    words = cycle(each.split()[0] for each in questions)
    for number in count():
        firsts = list(islice(words, min(len(questions) * 2**number, PROMPTS_AT_ONCE)))
        pages = [Page(base.tokenizer, base.tokenizer.encode(opening + word), ["\n"]) for word in firsts]
        options = GenerateOptions(max_tokens=LONGEST_PROMPT, temperature=1, top_p=1, seed=(seed + number) % 2**32)
        for at, draft in sample(base, pages, [Draft()] * len(pages), options):
            yield firsts[at] + pages[at].text(draft)


def _sample(base: Pretrained, count: int, length: int, run: Run) -> Stream:
    """(count, length + 1): texts drawn from the start token on, as many to a sequence as make the drawing cheap."""
    each = max(1, min(-(-SAMPLES_AT_ONCE // count), length // SHORTEST_SAMPLE))
    size, at_once = -(-(length + 1) // each), base.rows_at_once(length // each)
    generator, texts = torch.Generator(run.device).manual_seed(run.seed), []
    batches = torch.full((count * each, 1), base.tokenizer.start, device=run.device).split(at_once)
    for number, ids in enumerate(batches):
        state = None
        while ids.shape[1] < size:
            run.progress("Sampling the base model", (number + ids.shape[1] / size) / len(batches), "")
            log_probs, state = base.step_on_device(ids[:, -1:], state)
            chances = log_probs.exp_()
            if ids.shape[1] > 1:  # a model that has begun a run of blank lines goes on with it
                chances.scatter_(1, ids[:, -1:], chances.gather(1, ids[:, -1:]) * (ids[:, -1:] != ids[:, -2:-1]))
            sums = chances.cumsum_(1)
            draws = sums[:, -1:] * torch.rand(len(ids), 1, generator=generator, device=run.device)
            ids = torch.cat([ids, torch.searchsorted(sums, draws).clamp(max=sums.shape[1] - 1)], 1)
        texts.append(ids.cpu())
    return torch.cat(texts).view(count, -1)[:, : length + 1].int().contiguous().numpy()
