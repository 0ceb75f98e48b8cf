"""The texts in the new vocabulary."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.noise import Noise
from lmgraft.jobs.grafting.recipe import LAST_STAGE
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.vocabulary import Vocabulary, target_tokenizer
from lmgraft.models.pretrained import HubTokenizer, begin_token
from lmgraft.text.blocks import sample
from lmgraft.text.corpus import Corpus
from lmgraft.text.stream import Stream, excerpt, write_stream
from lmgraft.training.batches import Windows

VOCABULARY_SAMPLE = 20_000_000  # bytes
COUNTED_SAMPLE = 8_000_000  # tokens
# Of ordinary tokens, as a base model has never been trained on any that it keeps for turns.
PLAIN_TEMPLATE = (
    "{% for message in messages %}{{ '### ' + message.role | capitalize + ':\\n' + message.content }}"
    "{{ END if message.role == 'assistant' else '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '### Assistant:\\n' }}{% endif %}"
)


@dataclass(frozen=True, kw_only=True)
class Tokenised:
    vocabulary: Vocabulary
    tokenizer: HubTokenizer
    corpus: Stream
    noised: list[Stream]  # copies of it for the first stage and for the last, or none
    length: int  # of a sequence: the context, unless the corpus is shorter

    def sample(self, tokens: int, length: int, seed: int) -> Tensor:
        """(sequences, length + 1) of the corpus, with about so many tokens and any begin token that the model needs."""
        ids = Windows(self.corpus, batch_size=-(-tokens // length), length=length, seed=seed)[0].ids
        if (begin := begin_token(self.tokenizer)) is not None:
            ids[:, 0] = begin
        return ids


@dataclass(frozen=True, kw_only=True)
class Counts:
    """Rare and unseen tokens share one delta, so the cost of training follows the corpus and not the vocabulary.

    What is learned of the tokens seen once then also holds for those never seen.
    """

    sample: Stream  # of every kind of text, each at most in its share
    delta_ids: Tensor  # (vocabulary,)
    frequencies: Tensor  # (vocabulary,): positive, and summing to 1


def vocabulary_sample(setup: Setup) -> Iterable[str]:
    """Kept text has its share in a new vocabulary, which would otherwise spell its language letter by letter."""
    recipe, kept, seed = setup.recipe, setup.material.kept, setup.run.seed
    if recipe.vocabulary == "keep":
        return []
    own = setup.material.split.train.sample(min(VOCABULARY_SAMPLE, recipe.corpus_bytes), seed=seed)
    wanted = round(own.size * min(1, recipe.share_of("kept") / (1 - recipe.share_of("kept"))))
    others = kept.train.sample(wanted, seed=seed).lines() if kept and recipe.vocabulary == "replace" else ()
    return chain(own.lines(), others)


def validation_text(setup: Setup) -> str:
    held_out = setup.material.split.validation
    tokens = len(setup.base.tokenizer.encode(held_out.text()))
    return held_out.sample(round(held_out.size * min(1, 1.05 * setup.recipe.validation_tokens / max(1, tokens)))).text()


def tokenise(setup: Setup, vocabulary: Vocabulary) -> Tokenised:
    """Only as much of the corpus as the recipe has a use for."""
    setup.run.announce("Tokenising the corpus")
    vocabulary, whole, most = _with_template(vocabulary, setup), setup.material.split.train, setup.recipe.corpus_bytes
    tokenizer = target_tokenizer(setup.base, vocabulary)
    part = Corpus(lambda: sample(whole, total=whole.size, max_bytes=most, seed=setup.run.seed), whole.name)
    corpus = write_stream(whole if most >= whole.size else part, tokenizer, setup.folder / "corpus.tokens")
    length = max(1, min(setup.recipe.context, len(corpus) - 1))
    noised = [
        write_stream(each, tokenizer, setup.folder / f"noised-{at}.tokens") for at, each in enumerate(_noised(setup))
    ]
    return Tokenised(vocabulary=vocabulary, tokenizer=tokenizer, corpus=corpus, noised=noised, length=length)


def _noised(setup: Setup) -> list[Corpus]:
    """The model should generate in the corpus's word order, so the last stage swaps few words."""
    recipe = setup.recipe
    if not (recipe.swapped_words or recipe.respelt_words) or setup.material.tuning_only:
        return []
    noise, epochs = Noise(setup.material.split.train, setup.run.seed), recipe.mixture[0].repeats
    return [
        noise.copies(max(1, math.ceil(share * epochs)), swapped=swapped, respelt=recipe.respelt_words)
        for share, swapped in ((1 - LAST_STAGE, recipe.swapped_words), (LAST_STAGE, recipe.swapped_words / 8))
    ]


def _with_template(vocabulary: Vocabulary, setup: Setup) -> Vocabulary:
    """A base model that is given conversations gets a chat template, with its end of text as the end of a turn."""
    if not setup.material.conversations or setup.base.chats:
        return vocabulary
    tokenizer = target_tokenizer(setup.base, vocabulary)
    end = json.dumps(tokenizer.decode(tokenizer.ends[:1]), ensure_ascii=False)
    template = "{{ bos_token }}" * tokenizer.starts_prompts + PLAIN_TEMPLATE.replace("END", end)
    return replace(vocabulary, chat_template=template)


def count_tokens(setup: Setup, text: Tokenised, losses: Sequence[Loss]) -> Counts:
    own = excerpt(text.noised[0] if text.noised else text.corpus, min(COUNTED_SAMPLE, 3 * len(text.corpus)))
    others = losses if setup.material.tuning_only else losses[1:]
    whole = len(own) / max(0.1, 1 - sum(loss.share for loss in others))
    tokens = np.concatenate([own, *(loss.excerpt(round(loss.share * whole)) for loss in others)])
    counts = np.bincount(tokens, minlength=text.tokenizer.size)
    known = counts >= 2
    smoothed = np.where(known, counts, (counts[~known].sum() + 1) / max(1, (~known).sum()))
    known[np.argsort(-counts, kind="stable")[setup.recipe.trained_embeddings :]] = False
    frequencies = torch.from_numpy(smoothed / smoothed.sum()).float()
    return Counts(sample=tokens, delta_ids=torch.from_numpy(known * known.cumsum()), frequencies=frequencies)
