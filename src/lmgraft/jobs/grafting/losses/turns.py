"""Turns made from the corpus, from which a chat model learns to reply in the new language, and to stop there."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.losses.chat import chat_sequences
from lmgraft.jobs.grafting.losses.prediction import Sequences, unmarked
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.text.conversations import Conversation
from lmgraft.text.sentences import sentences_of
from lmgraft.training.run import Run

TURNS_SHARE = 0.2  # of the sequences
MOST_CONVERSATIONS, CONVERSATION_TOKENS = 20_000, 100
SAMPLE = 5_000_000  # bytes
LONGEST_PROMPT, SHORTEST_REPLY, LONGEST_REPLY = 120, 20, 200  # characters


@dataclass(frozen=True, kw_only=True, eq=False)
class TurnsLoss(Sequences):
    """The prompts are the corpus's text too, so they are learned as well."""

    kind: ClassVar[str] = "chat"


def turns_loss(setup: Setup, text: Tokenised, choice: Choice, run: Run) -> list[TurnsLoss]:
    """None for a model that replies in the language already, as its own replies are better than these."""
    if not choice.chats or choice.familiar or setup.material.conversations:
        return []
    share, lines = setup.options.of_the_rest(TURNS_SHARE), setup.material.split.train.sample(SAMPLE, seed=run.seed)
    made = _conversations([each for line in lines.lines() for each in sentences_of(line)], random.Random(run.seed))
    count = round(min(MOST_CONVERSATIONS, 1 + 2 * share * choice.tokens / CONVERSATION_TOKENS))
    if not (conversations := [each for _, each in zip(range(count), made, strict=False)]):
        return []
    return [TurnsLoss(share=share, sequences=unmarked(chat_sequences(conversations, text.tokenizer, text.length)))]


def _conversations(sentences: Sequence[str], chance: random.Random) -> Iterator[Conversation]:
    """A sentence, or one word of it, and the sentence that follows. People ask more questions than a corpus does."""
    places = [at for at, each in enumerate(sentences[1:]) if SHORTEST_REPLY <= len(each) <= LONGEST_REPLY]
    short = [at for at in places if len(sentences[at]) <= LONGEST_PROMPT] or places
    questions = [at for at in short if sentences[at].endswith(("?", "؟", "？"))] or short

    def exchange() -> Conversation:
        at, form = chance.choice(questions if chance.random() < 0.3 else short), chance.random()
        prompt, reply = sentences[at][:LONGEST_PROMPT], sentences[at + 1]
        if form < 0.15:
            prompt = chance.choice(reply.split() or [reply])[:SHORTEST_REPLY]
        return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]

    while places:
        yield exchange() + (exchange() if chance.random() < 0.3 else [])
