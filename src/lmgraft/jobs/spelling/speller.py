"""A model and the words of its language, loaded once for many suggestions and corrections."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from io import StringIO
from typing import TYPE_CHECKING, Any

from lmgraft.errors import require_utf8
from lmgraft.jobs.spelling.options import Change, CompleteOptions, CompleteResult, CorrectOptions, CorrectResult
from lmgraft.jobs.spelling.word_files import read_words
from lmgraft.models.any_kind import opened, require_model
from lmgraft.options import TextField
from lmgraft.text.corpus import Paths

if TYPE_CHECKING:
    from lmgraft.jobs.spelling.completion import Completer


class Speller:
    """For a program that asks again and again, such as a keyboard. It serves one thread at a time.

    `model` is a hub name, a folder, a loaded model or a (model, tokenizer) of transformers. `words` are the files of
    `--words`. `warnings` says what was assumed of them.
    """

    def __init__(
        self,
        model: Any,
        words: Paths,
        *,
        device: str = "auto",
        precision: str = "auto",
        text_field: TextField = None,
        trust_remote_code: bool = False,
    ) -> None:
        require_model(model)
        counts, self.warnings = read_words(words, text_field)

        from lmgraft.jobs.spelling.channel import Channel
        from lmgraft.jobs.spelling.continuations import Continuations
        from lmgraft.jobs.spelling.lexicon import Lexicon
        from lmgraft.models.hardware import choose_device, choose_precision

        # Rounding hardly changes which word is likeliest, so a CPU that computes in bf16 does, and is twice as fast.
        if precision == "auto" and (chosen := choose_device(device)).type == "cpu":
            precision = "bf16" if str(choose_precision("auto", chosen, timed=False)) == "torch.bfloat16" else "auto"
        with opened(model, device=device, precision=precision, trust_remote_code=trust_remote_code) as loaded:
            self._continuations, self._channel = Continuations(loaded), Channel(Lexicon(counts))

    def complete(self, text: str, count: int = CompleteOptions.count) -> CompleteResult:
        """The likeliest words for the end of the text. The first calls take longer, as they tokenise the words."""
        require_utf8("--text", text)
        with self._evaluating():
            found = self._completer.suggest(text, CompleteOptions(count=count).count)
        _, typed = self._completer.prefixes.split(text)
        return CompleteResult(
            typed=typed, suggestions=list(found), probabilities=list(found.values()), warnings=self.warnings
        )

    def correct(self, text: str, options: CorrectOptions | None = None) -> CorrectResult:
        """A text that is in memory."""
        require_utf8("the text", text)
        return gathered(self.correct_lines(StringIO(text, newline=""), options), self.warnings)

    def correct_lines(
        self, lines: Iterable[str], options: CorrectOptions | None = None
    ) -> Iterator[tuple[str, list[Change]]]:
        """Each line with any line end that it had, and its changes. It reads about 40,000 characters ahead."""
        from lmgraft.jobs.spelling.correction import Corrector

        with self._evaluating():
            yield from Corrector(self._continuations, self._channel, options or CorrectOptions()).correct(lines)

    @cached_property
    def _completer(self) -> "Completer":
        from lmgraft.jobs.spelling.completion import Completer, Prefixes

        return Completer(self._continuations, Prefixes(self._channel.lexicon))

    @contextmanager
    def _evaluating(self) -> Iterator[object]:
        """A caller's network may be in training mode, with dropout."""
        with opened(self._continuations.model, device="auto", precision="auto", trust_remote_code=False) as model:
            yield model


def gathered(lines: Iterable[tuple[str, list[Change]]], warnings: list[str]) -> CorrectResult:
    result = CorrectResult(lines=[], changes=[], warnings=warnings)
    for line, changes in lines:
        result.lines.append(line.rstrip("\r\n"))
        result.changes.extend(changes)
    return result
