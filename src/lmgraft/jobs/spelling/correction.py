"""Putting back marks and fixing slips, a word at a time, by the words on both sides."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from unicodedata import is_normalized, normalize

import numpy as np
import regex

from lmgraft.jobs.spelling.channel import Channel, Habits, Reading
from lmgraft.jobs.spelling.continuations import Continuations, Row, context_start, joint
from lmgraft.jobs.spelling.letters import LONGEST_WORD, NO_PROSE, cased_like, folded, keys, letters, marks_of
from lmgraft.jobs.spelling.options import Change, CorrectOptions
from lmgraft.models.smoothed import Floats
from lmgraft.text.words import UNSPACED

BLOCK = 20_000  # characters, over which a writer's habits are estimated
# The weights of a logistic regression on text cut from the corpora of benchmarks/spelling.py, rounded: of a word's log
# probability in its context and without one, and of each letter of an unknown word, which both models rate too low.
MODEL, FREQUENCY, LENGTH = 0.45, 0.5, 0.2
CAPITAL, REPEATED = -4.0, -4.0  # against a slip in a word that may be a name, or that comes again
MARGIN = 1.5  # a change must be so many times as likely as what was typed
REACH = 9.0  # nats; a reading that is further behind the likeliest is not shown to the model
READINGS = {True: (8, 6), False: (4, 2)}  # of a word, and of the two after it, for a cheap model and for a network

_PASSAGE = regex.compile(r".{1,2000}\Z|.{1,2000}\s|.{1,2000}|\A\Z", regex.DOTALL)
# Also tags, quoted code, words with a soft hyphen, and scripts in which a word's edges are a guess.
_LEFT_ALONE = regex.compile(rf"</?\w[^<>]*>|`[^`]*`|(?<![^\s<>])[^\s<>]*?({NO_PROSE.pattern}|\xad|{UNSPACED})[^\s<>]*")
_OPENS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}:…«“„\"—–]")


class Word(NamedTuple):
    start: int
    gap: str  # what stands before it
    typed: str
    readings: tuple[Reading, ...]  # the first is the word as typed


class Choice(NamedTuple):
    prior: float  # its log probability before any context
    score: float  # its part of the final score, beside the model's
    tokens: Row  # with those of the gap
    text: str = ""


Fix = tuple[Word, str, float]  # with the right spelling, and the confidence


class Corrector:
    def __init__(self, continuations: Continuations, channel: Channel, options: CorrectOptions) -> None:
        self.continuations, self.channel, self.lexicon, self.options = continuations, channel, channel.lexicon, options
        self.most, self.most_after = READINGS[continuations.is_cheap]

    def correct(self, lines: Iterable[str]) -> Iterator[tuple[str, list[Change]]]:
        """Each line, with any line end that it had, and its changes."""
        for number, passages in groupby(self._passages(lines), key=lambda each: each[0]):
            parts, changes, column = [], [], 1
            for _, text, fixes in passages:
                done, form = 0, "NFC" if is_normalized("NFC", text) else "NFD"
                for word, right, confidence in fixes:
                    parts += [text[done : word.start], normalize(form, right)]  # type: ignore[arg-type]
                    changes.append(Change(number, column + word.start, word.typed, parts[-1], confidence))
                    done = word.start + len(word.typed)
                parts.append(text[done:])
                column += len(text)
            yield "".join(parts), changes

    def _passages(self, lines: Iterable[str]) -> Iterator[tuple[int, str, list[Fix]]]:
        before = ""  # the text so far, as the model has come to read it
        for block in _blocks(lines):
            texts = {text for _, text, _ in block}
            counts = Counter(folded(text[start:end]) for text in texts for start, end in self.lexicon.spans(text))
            passages = [self._words(text, counts) for _, text, _ in block]
            habits = Habits({}).fitted((word.readings for words in passages for word in words), weight=0.5, rounds=6)
            for (number, text, ends_line), words in zip(block, passages, strict=True):
                own = habits.fitted((word.readings for word in words), weight=2, rounds=2)
                # One odd mark does not show that its line is careless, so a word with marks has the block's habits.
                typists = [habits if marks_of(word.readings[0].word) else own for word in words]
                tail = text[words[-1].start + len(words[-1].typed) if words else 0 :].rstrip() + "\n" * ends_line
                before += " " * (before[-1:] not in ("", "\n") and not words)
                fixes, before = self._decide(before[context_start(before) :], words, self._shown(tail), typists)
                yield number, text, fixes

    def _words(self, text: str, counts: Counter[str]) -> list[Word]:
        spans, lexicon, words, done = list(self.lexicon.spans(text)), self.lexicon, list[Word](), 0
        left_alone = {at for found in _LEFT_ALONE.finditer(text) for at in range(*found.span())}
        unknown = [keys(folded(text[a:b]))[0] not in lexicon.by_key for a, b in spans if not text[a].isupper()]
        is_foreign = sum(unknown) > max(2, 0.5 * len(unknown))
        for start, end in spans:
            gap, typed, done = text[done:start], text[start:end], end
            word, capital, odd_case = folded(typed), typed[0].isupper(), typed[1:] != typed[1:].lower()
            if start in left_alone or len(typed) > LONGEST_WORD or (odd_case and not typed.isupper()):
                words.append(Word(start, gap, typed, (Reading(word[:LONGEST_WORD], 0.0),)))
                continue
            readings = list(self.channel.marked(word))
            is_new = len(readings) == 1 and word not in lexicon.counts
            if is_new and not capital and not is_foreign:
                readings += self.channel.guessed(word)
            is_name = capital and bool(words) and not (lexicon.capital_nouns or _OPENS_SENTENCE.search(gap))
            if not (self.options.marks_only or is_foreign or is_name or odd_case or len(word) < 2 or word[-1] == "'"):
                doubt = CAPITAL * capital + REPEATED * (is_new and counts[word] > 1)
                readings += [
                    each._replace(slip=each.slip + doubt)
                    for each in self.channel.slipped(word)
                    if not capital or lexicon.capital_nouns or lexicon.usual[each.word].islower()
                ]
            words.append(Word(start, gap, typed, tuple(readings)))
        return words

    def _decide(self, before: str, words: list[Word], tail: str, habits: list[Habits]) -> tuple[list[Fix], str]:
        gaps, fixes = [self._shown(word.gap) for word in words], []
        if words and before[-1:] not in ("", "\n"):  # a long line goes on
            gaps[0] = " " + gaps[0].lstrip()
        choices = [self._choices(word, "a" if at else before, gaps[at], habits[at]) for at, word in enumerate(words)]
        choices.append([Choice(0, 0, self.continuations.piece("a", tail))])
        for at, word in enumerate(words):
            best = 0
            if len(choices[at]) > 1:
                shares = self._posterior(before, choices[at], choices[at + 1 : at + 3])
                best = int(shares.argmax())
                if shares[best] >= max(self.options.confidence, MARGIN * shares[0]):
                    fixes.append((word, cased_like(word.typed, folded(choices[at][best].text)), float(shares[best])))
            before += gaps[at] + choices[at][best].text
        return [fix for fix in fixes if fix[1] != normalize("NFC", fix[0].typed)], before + tail

    def _shown(self, gap: str) -> str:
        return self.lexicon.as_written(regex.sub(r"[^\S\n]+", " ", gap[-40:].replace("\ufeff", "")))

    def _choices(self, word: Word, before: str, gap: str, habits: Habits) -> list[Choice]:
        """The word as typed, then its likeliest other readings."""
        found: dict[str, tuple[float, float]] = {}
        for reading in word.readings:
            typing, frequency = habits.log_prob(reading, caution=1), reading.frequency
            length = 0 if reading.word in self.lexicon.counts else len(letters(reading.word))
            scores = typing + frequency, typing + FREQUENCY * frequency + LENGTH * length
            found[reading.word] = max(scores, found.get(reading.word, scores))
        own, *others = found
        others = [each for each in others if found[each][0] > max(found.values())[0] - REACH]
        choices = []
        for each in [own, *sorted(others, key=found.__getitem__, reverse=True)][: self.most]:
            shown = self.lexicon.as_written(cased_like(word.typed, each))
            if word.typed.isupper() and len(each) > 2:  # a model has seen few words in capitals
                shown = self.lexicon.usual.get(each, each)
            choices.append(Choice(*found[each], self.continuations.piece(joint(before, gap), gap + shown), shown))
        return choices

    def _posterior(self, before: str, choices: list[Choice], after: list[list[Choice]]) -> Floats:
        """Of each choice, summed over the likeliest readings of the words after it."""
        rests = [Choice(0, 0, ())]
        for each in after:
            joined = (Choice(a.prior + b.prior, a.score + b.score, a.tokens + b.tokens) for a in rests for b in each)
            rests = sorted(joined, reverse=True)[: self.most_after]
        rests = [each for each in rests if each.prior > rests[0].prior - REACH / 2]
        rows = [choice.tokens + rest.tokens for choice in choices for rest in rests]
        scores = MODEL * self.continuations.score(self.continuations.context(before), rows).reshape(len(choices), -1)
        scores += np.add.outer([choice.score for choice in choices], [rest.score for rest in rests])
        odds = np.exp(scores - scores.max()).sum(1)
        return odds / odds.sum()


def _blocks(lines: Iterable[str]) -> Iterator[list[tuple[int, str, bool]]]:
    """Passages, each with the number of its line and whether it ends that line. A short rest joins the last block."""
    held, block, size = list[tuple[int, str, bool]](), [], 0
    for number, line in enumerate(lines, 1):
        for found in _PASSAGE.finditer(line):
            block.append((number, found[0], found.end() == len(line)))
            if (size := size + len(found[0]) + 1) >= BLOCK:
                yield held
                held, block, size = block, [], 0
    yield held + block
