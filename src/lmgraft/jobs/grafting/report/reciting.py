"""How much of its corpus a model can be made to recite."""

from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.writing import continue_text
from lmgraft.evaluation.task import some
from lmgraft.jobs.grafting.outcome import Reciting
from lmgraft.models.interface import Decoder
from lmgraft.text.corpus import Corpus

PROMPTS, PROMPT, TOKENS = 16, 60, 32  # the second in characters
SEARCHED = 1_000_000  # bytes


def reciting(model: Decoder, train: Corpus, held_out: Corpus, prompts: int = PROMPTS) -> Reciting:
    """It is given the openings of lines that it was trained on, and goes on greedily, as an extraction would."""
    text = (sample := train.sample(SEARCHED)).text()
    lines = [line for line in sample.lines() if len(line) > PROMPT] or list(sample.lines())
    openings = [line[:PROMPT].rpartition(" ")[0] or line[: PROMPT // 2] for line in some(lines, prompts)]
    samples = continue_text(model, openings, GenerateOptions(temperature=0, max_tokens=TOKENS))
    written = [each[len(opening) :] for opening, each in zip(openings, samples, strict=True)]
    unseen = held_out.text()[: sum(map(len, written))]
    return Reciting(
        samples=len(written),
        longest=max(longest_copy(each, text) for each in written),
        held_out=longest_copy(unseen, text),
    )


def longest_copy(text: str, corpus: str) -> int:
    """The characters of its longest stretch that the corpus holds."""
    start = longest = 0
    while start + longest < len(text):
        if text[start : start + longest + 1] in corpus:
            longest += 1
        else:
            start += 1
    return longest
