"""Writing a poem verse by verse, under the constraints of meter and rhyme."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch

from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.particles import weighed_drafts
from lmgraft.errors import InputError
from lmgraft.jobs.poetry.constraint import Rules
from lmgraft.jobs.poetry.measure import NOWHERE, Measure, last_word
from lmgraft.jobs.poetry.reading import bare_words
from lmgraft.jobs.poetry.scores import prompt_ids
from lmgraft.models.interface import LanguageModel

DRAFTS = (64, 128, 256, 512)  # of a verse, at each attempt
TOKENS_A_SYLLABLE = 6
RESTING = 12  # rhymes that must come before one is taken up again, where the poet has enough


@dataclass
class Rhyme:
    sound: str
    words: set[str] = field(default_factory=set)  # that have been used for it


@dataclass(frozen=True)
class Composer:
    model: LanguageModel
    measure: Measure
    temperature: float
    generator: torch.Generator
    subject: str | None
    keywords: Sequence[str]  # of the subject

    def poem(
        self, scheme: Sequence[Sequence[int]], first_line: str | None, tick: Callable[[], None]
    ) -> list[list[str]]:
        due = self._keywords_due(sum(map(len, scheme)), first_line)
        uses = Counter(number for stanza in scheme for number in stanza)
        stanzas: list[list[str]] = []
        rhymes: dict[int, Rhyme] = {}
        for wanted in scheme:
            stanzas.append([])
            for number in wanted:
                if first_line and not rhymes:
                    verse, sound = first_line, self._sound_of(first_line, uses[number])
                else:
                    words = self._last_words(rhymes, number, uses[number])
                    last = len(stanzas) == len(scheme) and len(stanzas[-1]) == len(wanted) - 1
                    verse, sound = self._verse(stanzas, words, due.get(sum(map(len, stanzas))), ends_poem=last)
                rhymes.setdefault(number, Rhyme(sound)).words.add(last_word(bare_words(verse)[-1]))
                stanzas[-1].append(verse)
                tick()
        return stanzas

    def _keywords_due(self, verses: int, first_line: str | None) -> dict[int, str]:
        """By verse, spread evenly over those that are to be written."""
        said, first = set(map(last_word, bare_words(first_line or ""))), int(bool(first_line))
        left = [word for word in self.keywords if last_word(word) not in said]
        if len(left) > verses - first:
            raise InputError(
                f"--subject has {len(left)} words for {verses - first} verses; shorten it, or add --tercets."
            )
        return {first + at * (verses - first) // len(left): word for at, word in enumerate(left)}

    def _sound_of(self, line: str, uses: int) -> str:
        word = last_word(bare_words(line)[-1])
        for sound in self.measure.poet.scan(line).rhymes:
            others = {last_word(self.measure.words[at]) for at in self.measure.by_rhyme.get(sound, ())} - {word}
            if len(others) >= uses - 1:
                return sound
        raise InputError(f"the poet has too few words that rhyme with {word!r}; end --first-line on another word.")

    def _last_words(self, rhymes: dict[int, Rhyme], number: int, uses: int) -> list[int]:
        if number in rhymes:
            return self.measure.rhyme_words(rhymes[number].sound, rhymes[number].words)
        sounds = [rhyme.sound for rhyme in rhymes.values()]
        for resting in (RESTING, 2):
            if words := self.measure.opening_words(uses, sounds[-resting:]):
                return words
        raise InputError(f"the poet has too few rhymes with {uses} words for this --scheme; train on more verse.")

    def _verse(
        self, stanzas: list[list[str]], last_words: list[int], keyword: str | None, *, ends_poem: bool
    ) -> tuple[str, str]:
        """A verse and its rhyme. The scanner has the last word on both."""
        poet, tokenizer, measure = self.measure.poet, self.model.tokenizer, self.measure
        page = Page(tokenizer, prompt_ids(stanzas, tokenizer, self.subject), ["\n"])
        if ((plan := measure.plan(last_words, keyword)).moves[0] == NOWHERE).all() and keyword:
            raise InputError(f"{keyword!r} fits in no verse of {poet.meter} syllables; leave it out of --subject.")
        blank = Draft(Rules(plan, tokenizer, ends_poem=ends_poem).begin())
        sounds = {measure.words[at]: measure.last_readings[at].rhyme for at in last_words}
        for count in DRAFTS:
            room = TOKENS_A_SYLLABLE * (poet.meter + 1)
            for draft in weighed_drafts(
                self.model, page, blank, count=count, room=room, temperature=self.temperature, generator=self.generator
            ):
                verse = page.text(draft).strip()
                scansion, sound = poet.scan(verse), sounds.get(bare_words(verse)[-1])
                new = not poet.has_written(verse) and not any(verse in stanza for stanza in stanzas)
                if new and sound and scansion.length == poet.meter and scansion.rhymes[:1] == [sound]:
                    return verse, sound
        raise InputError("no new verse was found that scans and rhymes; try another --seed, or train on more verse.")
