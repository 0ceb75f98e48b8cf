"""What a model is worth to someone who types: keystrokes saved, and words whose marks are put back rightly."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from typing import ClassVar, Self

import numpy as np

from lmgraft.evaluation.task import Done, Scorable, Score, Task, some, unwatched
from lmgraft.jobs.spelling.channel import Channel
from lmgraft.jobs.spelling.completion import RECENT, Completer, Prefixes
from lmgraft.jobs.spelling.continuations import Continuations
from lmgraft.jobs.spelling.correction import Corrector
from lmgraft.jobs.spelling.letters import WORD, bare, cased_like, folded, letters
from lmgraft.jobs.spelling.lexicon import Lexicon
from lmgraft.jobs.spelling.options import CorrectOptions
from lmgraft.jobs.spelling.word_files import read_words
from lmgraft.models.masked import Masked
from lmgraft.options import TextField
from lmgraft.text.corpus import Corpus, Paths

SUGGESTIONS = 3
USUAL_CHARACTERS = 12_000  # of a text, without --limit; a network reads each word several times
LARGEST_TEXT, LONGEST_LINE = 2_000_000, 1_000  # bytes that lines are drawn from, and characters

Offers = Callable[[str, str, str], bool]  # whether, after a text and some letters, a word is suggested


@dataclass(frozen=True)
class _OnLines:
    file: str
    lines: Sequence[str]
    lexicon: Lexicon
    limit: int | None = None

    @property
    def chosen(self) -> list[int]:
        usual = round(USUAL_CHARACTERS * len(self.lines) / sum(len(line[:LONGEST_LINE]) for line in self.lines))
        return some(range(len(self.lines)), self.limit or max(1, usual))

    @property
    def size(self) -> int:
        return sum(len(list(self.lexicon.spans(self.lines[at][:LONGEST_LINE]))) for at in self.chosen)

    def sample(self, size: int) -> Self:
        return replace(self, limit=size)

    def watched(self, done: Done) -> Iterator[tuple[int, str]]:
        for count, at in enumerate(chosen := self.chosen):
            done(count / len(chosen))
            yield at, self.lines[at][:LONGEST_LINE]


class KeystrokesSaved(_OnLines):
    """By someone who types no marks. Chance is what suggestions by frequency save."""

    name: ClassVar[str] = "keystrokes_saved"

    def score(self, model: Scorable, done: Done = unwatched) -> Score | None:
        if isinstance(model, Masked):
            return None
        prefixes = Prefixes(self.lexicon)
        completer, written = Completer(Continuations(model), prefixes), self.lexicon.as_written

        def offers(before: str, typed: str, word: str) -> bool:
            return written(word) in map(written, completer.suggest(before + typed, SUGGESTIONS))

        return replace(self.saved(offers, done), chance=self.saved(offered_by_frequency(prefixes)).value)

    def saved(self, offers: Offers, done: Done = unwatched) -> Score:
        """A letter with its marks is one key, and so is a tap on a suggestion, which also writes the space after it."""
        counts = []
        for at, line in self.watched(done):
            earlier, saved = "\n".join([*self.lines[max(0, at - 100) : at], ""])[-RECENT:], 0
            for start, end in self.lexicon.spans(line):
                own = letters(line[start:end])
                keys = len(own) + (line[end : end + 1] == " ")
                for count, typed in zip(range(keys - 1), accumulate(own, initial=""), strict=False):
                    if offers(earlier + line[:start], bare(typed), line[start:end]):
                        saved += keys - count - 1
                        break
            counts.append((saved, len(letters(line))))
        return Score(counts=np.array(counts, dtype=float), size=self.size)


class WordsRestored(_OnLines):
    """Of all words, after the text has lost its marks. Chance is what each word's commonest form scores."""

    name: ClassVar[str] = "words_restored"

    def score(self, model: Scorable, done: Done = unwatched) -> Score | None:
        if isinstance(model, Masked):
            return None
        corrector = Corrector(Continuations(model), Channel(self.lexicon), CorrectOptions(marks_only=True))
        typed, restored = [bare(line) for _, line in self.watched(unwatched)], []
        for line, _ in corrector.correct(typed):
            restored.append(line)
            done(len(restored) / len(typed))
        usual = self.right([commonest_forms(line, self.lexicon) for line in typed])
        return replace(self.right(restored), chance=usual.value)

    def right(self, restored: Sequence[str]) -> Score:
        counts = []
        for (_, line), found in zip(self.watched(unwatched), restored, strict=True):
            pairs = zip(WORD.findall(line), WORD.findall(found), strict=False)
            counts.append((sum(word == own for word, own in pairs), len(WORD.findall(line))))
        return Score(counts=np.array(counts, dtype=float), size=self.size)


def offered_by_frequency(prefixes: Prefixes) -> Offers:
    """They are forgiven a wrong capital."""
    commonest = cache(lambda typed: prefixes.commonest(typed, SUGGESTIONS))
    return lambda _, typed, word: folded(word) in commonest(typed)


def commonest_forms(line: str, lexicon: Lexicon) -> str:
    """Of each word of a line without marks."""
    for start, end in reversed(list(lexicon.spans(line))):
        word = folded(line[start:end])
        if form := next((each for each in lexicon.by_key.get(word, ()) if bare(each) == word), None):
            line = line[:start] + cased_like(line[start:end], form) + line[end:]
    return line


def typing_tasks(texts: Sequence[Corpus], words: Paths, text_field: TextField) -> tuple[list[Task], list[str]]:
    """And warnings."""
    counts, warnings = read_words(words, text_field)
    lexicon, tasks = Lexicon(counts), list[Task]()
    for text in texts:
        if lines := [line for line in text.sample(LARGEST_TEXT).lines() if WORD.search(line[:LONGEST_LINE])]:
            tasks += [KeystrokesSaved(text.name, lines, lexicon), WordsRestored(text.name, lines, lexicon)]
    return tasks, warnings
