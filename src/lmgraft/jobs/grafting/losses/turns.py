"""Turns made from the corpus, from which a chat model learns to reply in the new language, and to stop there."""

import random
from collections.abc import Iterator, Sequence

from lmgraft.jobs.grafting.losses.chat import chat_sequences
from lmgraft.jobs.grafting.losses.prediction import Sequences, unmarked
from lmgraft.jobs.grafting.recipe import Part
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.text.conversations import Conversation
from lmgraft.text.sentences import sentences_of

SAMPLE = 1_000_000  # bytes
LONGEST_PROMPT, SHORTEST_REPLY, LONGEST_REPLY = 120, 20, 200  # characters


def turns_loss(setup: Setup, text: Tokenised, part: Part) -> list[Sequences]:
    """The prompts are the corpus's text too, so they are learned as well."""
    lines = setup.material.split.train.sample(SAMPLE, seed=setup.run.seed).lines()
    made = _conversations([each for line in lines for each in sentences_of(line)], random.Random(setup.run.seed))
    sequences = chat_sequences(made, text.tokenizer, text.length, 2 * part.share * setup.recipe.tokens)
    return [Sequences(share=part.share, sequences=unmarked(sequences))] * bool(len(sequences))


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
