"""The new vocabulary, and the texts in it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.special_tokens import configured_ids
from lmgraft.jobs.grafting.vocabulary import Vocabulary, fit_vocabulary, target_tokenizer
from lmgraft.jobs.grafting.zero_shot.start import require_own_head
from lmgraft.jobs.grafting.zero_shot.wording import Wording, fit_wording
from lmgraft.models.pretrained import HubTokenizer, begin_token
from lmgraft.text.stream import Stream, excerpt, write_stream
from lmgraft.training.batches import Windows
from lmgraft.training.run import Run

VOCABULARY_SAMPLE = 20_000_000  # bytes
COUNTED_SAMPLE = 8_000_000  # tokens
FEWEST_SIGHTINGS = 2  # for a token to have a slot of its own
RARE = 0  # the slot that all other tokens share
TOKENISING = "Tokenising the corpus"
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
    validation: Tensor  # after a start token
    length: int  # of a sequence: the context, unless the corpus is shorter

    def sample(self, tokens: int, length: int, seed: int) -> Tensor:
        """(sequences, length + 1) of the corpus, with about so many tokens and any begin token that the model needs."""
        ids = Windows(self.corpus, batch_size=-(-tokens // length), length=length, seed=seed)[0].ids
        if (begin := begin_token(self.tokenizer)) is not None:
            ids[:, 0] = begin
        return ids


@dataclass(frozen=True, kw_only=True)
class Counts:
    """Rare and unseen tokens share a slot, so the cost of training follows the corpus and not the vocabulary.

    What is learned of the tokens seen once then also holds for those never seen.
    """

    sample: Stream  # of every kind of text, each at most in its share
    slots: Tensor  # (vocabulary,)
    frequencies: Tensor  # (vocabulary,): positive, and summing to 1


def learn_vocabulary(setup: Setup, choice: Choice, run: Run) -> tuple[Vocabulary, Wording | None]:
    """With word vectors, the listed words become tokens, and the wording says what each stands for."""
    source, lines = setup.source, [] if choice.mode == "keep" else _vocabulary_sample(setup, choice, run.seed)
    if setup.material.words and setup.options.init == "mean":  # WECHSEL has its own use for them
        require_own_head(source, setup.core)
        wording = fit_wording(source, setup.material.words, list(lines), choice, setup.options, run)
        return wording.vocabulary, wording
    run.announce("Fitting the vocabulary")
    protected = configured_ids(source.network.config, source.network.generation_config)
    backend = source.tokenizer.backend
    return fit_vocabulary(backend, lines, mode=choice.mode, size=choice.size, protected=protected), None


def with_template(vocabulary: Vocabulary, setup: Setup, choice: Choice) -> Vocabulary:
    """A base model that is given conversations gets a chat template, with its end of text as the end of a turn."""
    if choice.chats or not setup.material.conversations:
        return vocabulary
    tokenizer = target_tokenizer(setup.source, vocabulary)
    end = json.dumps(tokenizer.decode(tokenizer.ends[:1]), ensure_ascii=False)
    template = "{{ bos_token }}" * tokenizer.starts_prompts + PLAIN_TEMPLATE.replace("END", end)
    return replace(vocabulary, chat_template=template)


def tokenise(setup: Setup, vocabulary: Vocabulary, run: Run) -> Tokenised:
    run.announce(TOKENISING)
    tokenizer, split = target_tokenizer(setup.source, vocabulary), setup.material.split
    corpus = write_stream(split.train, tokenizer, setup.folder / "corpus.tokens")
    return Tokenised(
        vocabulary=vocabulary,
        tokenizer=tokenizer,
        corpus=corpus,
        validation=torch.tensor([tokenizer.start, *tokenizer.encode(split.validation.text())]),
        length=min(setup.layout.context, len(corpus) - 1),
    )


def count_tokens(text: Tokenised, others: Sequence[Loss]) -> Counts:
    own = excerpt(text.corpus, COUNTED_SAMPLE)
    whole = len(own) / max(0.1, 1 - sum(loss.share for loss in others))
    sample = np.concatenate([own, *(loss.excerpt(round(loss.share * whole)) for loss in others)])
    counts = np.bincount(sample, minlength=text.tokenizer.size)
    known = counts >= FEWEST_SIGHTINGS
    smoothed = np.where(known, counts, (counts[~known].sum() + 1) / max(1, (~known).sum()))
    return Counts(
        sample=sample,
        slots=torch.from_numpy(np.where(known, known.cumsum(), RARE)),
        frequencies=torch.from_numpy(smoothed / smoothed.sum()).float(),
    )


def _vocabulary_sample(setup: Setup, choice: Choice, seed: int) -> chain[str]:
    """Kept text has its share in a new vocabulary, which would otherwise spell the source language letter by letter."""
    sample, kept = setup.material.split.train.sample(VOCABULARY_SAMPLE, seed=seed), setup.material.kept
    wanted = round(sample.size * min(1, setup.options.keep_share / (1 - setup.options.keep_share)))
    return chain(
        sample.lines(), kept.train.sample(wanted, seed=seed).lines() if kept and choice.mode == "replace" else ()
    )
