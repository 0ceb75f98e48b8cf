"""Stand-in text for a language that has none: the model's own samples, translated word for word."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from lmgraft.jobs.grafting.zero_shot.lexicon import Lexicon
from lmgraft.jobs.grafting.zero_shot.source_language import SourceLanguage
from lmgraft.jobs.grafting.zero_shot.spelling import APOSTROPHES, capitalise, follows_elision, is_elided, is_word
from lmgraft.jobs.grafting.zero_shot.word_list import WordList

KEPT_NAMES = 0.5
OVERUSE = 1.5  # a target word may stand for a source word this many times as often as it occurs
SWAPS = 0.2  # of neighbouring words, as no language keeps the base model's order
INSERTS = 0.15  # nor has a word for each of its words


def gloss(
    language: SourceLanguage, lexicon: Lexicon, words: WordList, unlisted: Sequence[str], *, seed: int
) -> Iterator[str]:
    """Each sample in turn, without end, with other choices of words each time round."""
    chooser = random.Random(seed)
    offers = _offers(language, lexicon, words)
    # Where a word has no translation any will do, so that unlisted words come about as often as in real text.
    translated = sum(min(1, sum(offers.get(word, {}).values())) * share for word, share in _shares(language).items())
    fillers, totals = list(words.spellings), list(accumulate(words.spellings.values()))

    elisions: dict[str, list[str]] = {}
    for elided in words.in_full:
        elisions.setdefault(elided[:-1], []).append(elided)

    def translate(word: str, following: str) -> str:
        offered = offers.get(word.lower(), {})
        if chooser.random() < sum(offered.values()):
            choice = chooser.choices(list(offered), list(offered.values()))[0]
        elif word[0].isupper() and chooser.random() < KEPT_NAMES:
            choice = word
        elif unlisted and chooser.random() * (1 - translated) < words.unknown:
            choice = chooser.choice(unlisted)
        else:
            choice = chooser.choices(fillers, cum_weights=totals)[0]
        choice = words.in_full.get(choice.lower(), choice)
        shorter = elisions.get(choice[:-1].lower()) if follows_elision(choice[-1]) else None
        if shorter and following[:1] == " " and follows_elision(following[1:] or "x"):
            choice = chooser.choice(shorter)
        return capitalise(choice) if word[0].isupper() and word != "I" else choice

    samples = [_join_words([language.texts[token] for token in sample]) for sample in language.samples]
    while True:
        for sample in samples:
            text = ""
            for part in reversed(_disturbed(sample, chooser)):  # as an elision depends on the next word
                if is_word(word := part.removeprefix(" ")):
                    choice = translate(word, text)
                    text = part.removesuffix(word) + choice + (text.removeprefix(" ") if is_elided(choice) else text)
                else:
                    text = part + text
            yield re.sub(r"\n\s*", "\n", text.strip() + ".\n")


def _disturbed(parts: list[str], chooser: random.Random) -> list[str]:
    result: list[str] = []
    for part in parts:
        result.append(part)
        if len(result) > 1 and all(each[:1] == " " and is_word(each[1:]) for each in result[-2:]):
            if chooser.random() < SWAPS:
                result[-2:] = result[-1], result[-2]
            if chooser.random() < INSERTS:
                result.insert(-1, chooser.choice([each for each in parts if each[:1] == " " and is_word(each[1:])]))
    return result


def _shares(language: SourceLanguage) -> dict[str, float]:
    return dict(zip(language.words, (language.shares / language.shares.sum()).tolist(), strict=True))


def _offers(language: SourceLanguage, lexicon: Lexicon, words: WordList) -> dict[str, dict[str, float]]:
    """For a source word, the part of its uses that each target word can take."""
    wanted = language.shares * words.shares.sum() / language.shares.sum()
    parts = OVERUSE * lexicon.chances * words.shares[:, None] / wanted[lexicon.candidates]
    likely = lexicon.chances > 0.02
    columns = likely.nonzero()[:, 0], lexicon.candidates[likely], parts[likely]
    offers: dict[str, dict[str, float]] = {}
    for row, place, part in zip(*(column.tolist() for column in columns), strict=True):
        offers.setdefault(language.words[place], {})[words.usual[words.words[row]]] = part
    return offers


def _join_words(tokens: list[str]) -> list[str]:
    """Join the tokens of each word, and drop the English "'s" and "'t" and broken characters."""
    parts: list[str] = []
    for token in tokens:
        if "�" in token or (token.lstrip(APOSTROPHES) != token and token[1:].isalpha()):
            continue
        if parts and token.isalpha() and parts[-1][-1:].isalpha():
            parts[-1] += token
        else:
            parts.append(token)
    return parts
