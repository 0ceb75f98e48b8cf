"""A guess at how often each written form and each token comes, with no text to count."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from lmgraft.jobs.grafting.vocabulary import Vocabulary
from lmgraft.jobs.grafting.zero_shot.lexicon import Lexicon
from lmgraft.jobs.grafting.zero_shot.source_language import SourceLanguage
from lmgraft.jobs.grafting.zero_shot.spelling import capitalise, follows_elision, has_letters, is_elided
from lmgraft.jobs.grafting.zero_shot.word_list import WordList
from lmgraft.models.pretrained import HubTokenizer

OPENS_SENTENCE = 0.04  # of a word's uses, where the list does not tell
OPENS_LINE = 0.3  # of a capital's uses: after a line end, a quote or a bracket
GLUED = 0.015  # of a lower-case word's uses: after a hyphen, a quote or a bracket
UNCASED = 0.02  # a list with fewer capitals than this was put in lower case
BORROWED = 0.3  # of the unlisted words: names and loans, spelt in the base model's tokens
UNFORESEEN = 0.02  # of all tokens, spread evenly


def written_forms(words: WordList, lexicon: Lexicon, language: SourceLanguage) -> dict[str, float]:
    """The share of each word as text has it: with or without a capital, and with or without a space before it."""
    capitals = sum(share for word, share in words.spellings.items() if word != word.lower())
    uncased = capitals < UNCASED * sum(words.spellings.values())
    # A name shows in its translation, where the list has lost its capitals.
    named = (language.capitalised[lexicon.candidates] * lexicon.chances).sum(1).clamp(OPENS_SENTENCE, 0.9).tolist()
    rarest = min(words.spellings.values())
    spellings = defaultdict[str, float](float)
    for word, share in words.spellings.items():
        if uncased:
            moved = share * named[words.index[word.lower()]]
        else:
            moved = 0 if capitalise(word) in words.spellings else min(OPENS_SENTENCE * share, rarest)
        spellings[word] += share - moved
        spellings[capitalise(word)] += moved

    elided = sum(share for word, share in spellings.items() if is_elided(word))
    vowels = sum(share for word, share in spellings.items() if follows_elision(word))
    forms: dict[str, float] = {}
    for word, share in spellings.items():
        glued = OPENS_LINE if word[0].isupper() else GLUED
        if follows_elision(word):
            glued = min(0.7, glued + elided / vowels)
        forms |= {" " + word: share * (1 - glued), word: share * glued}
    return forms


def token_shares(
    vocabulary: Vocabulary,
    tokenizer: HubTokenizer,
    texts: list[str],
    forms: Mapping[str, float],
    unlisted: Sequence[str],
    words: WordList,
    language: SourceLanguage,
) -> tuple[Tensor, Tensor]:
    """Each token's share of a text, and the part of its uses in which it is one of the `forms` all by itself.

    `unlisted` stands for the words that the list lacks, and the base model's habits for what it says nothing of.
    """
    whole, part = _spread(tokenizer, forms)
    spelt = defaultdict[str, float](float)
    for word in unlisted:
        share = words.unknown * (1 - BORROWED) / len(unlisted)
        spelt[" " + word] += 0.9 * share
        spelt[word] += 0.1 * share
    part += sum(_spread(tokenizer, spelt))

    habit = torch.zeros(tokenizer.size)
    habit[list(vocabulary.moved.values())] = language.frequencies[list(vocabulary.moved)]
    lettered = torch.tensor([has_letters(text) for text in texts])
    capital = torch.tensor([text.lstrip()[:1].isupper() for text in texts])
    # The base model's function words are not borrowed, and its names are more often than its other words.
    borrowed = habit.clamp(max=1e-4) * lettered * torch.where(capital, 1, 0.2)
    part += 1.5 * words.unknown * BORROWED * borrowed / borrowed.sum()
    marks = torch.add(*_spread(tokenizer, _mark_forms(words, language)))
    part += torch.where(marks > 0, 0.6 * marks + 0.4 * habit, habit * ~lettered)
    shares = whole + part + UNFORESEEN / tokenizer.size
    return shares / shares.sum(), whole / (whole + part + 1e-12)


def _mark_forms(words: WordList, language: SourceLanguage) -> dict[str, float]:
    """The share of each mark with and without a space before it. The base model's habit counts, but may not hold."""
    often = dict(zip(language.texts, language.frequencies.tolist(), strict=True))
    forms: dict[str, float] = {}
    for mark, share in words.marks.items():
        spaced, glued = (often.get(text, 0) + 1e-6 for text in (" " + mark, mark))
        doubt = 0.01 if mark in ".,()[]" else 0.3
        part = doubt + (1 - 2 * doubt) * spaced / (spaced + glued)
        forms |= {" " + mark: share * part, mark: share * (1 - part)}
    return forms


def _spread(tokenizer: HubTokenizer, shares: Mapping[str, float]) -> tuple[Tensor, Tensor]:
    """The shares that tokens get as the whole of one of these texts, and as part of one."""
    whole, part = [0.0] * tokenizer.size, [0.0] * tokenizer.size
    for share, ids in zip(shares.values(), encode_within(tokenizer, list(shares)), strict=True):
        for token in ids:
            (whole if len(ids) == 1 else part)[token] += share
    return torch.tensor(whole), torch.tensor(part)


def encode_within(tokenizer: HubTokenizer, texts: Sequence[str]) -> list[list[int]]:
    """As in the middle of a text, where no tokenizer puts a space in front."""
    backend = tokenizer.backend.backend_tokenizer
    lead, *encoded = backend.encode_batch_fast(["0", *("0\n" + text for text in texts)], add_special_tokens=False)
    skipped = len(lead.ids) + 1
    return [each.ids[skipped:] for each in encoded]
