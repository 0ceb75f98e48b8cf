"""What a model knows of its own language, found without any text: its words, and how often it generates each."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from lmgraft.jobs.grafting.zero_shot.spelling import capitalise, is_word
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.training.run import Run

SAMPLES, SAMPLE_TOKENS = 48, 64
USUAL, CAPITAL, OPENING = range(3)  # " the", " The" and "The"


@dataclass(frozen=True, kw_only=True, eq=False)
class SourceLanguage:
    texts: list[str]  # of each token
    frequencies: Tensor  # (tokens,): positive, and summing to 1
    samples: list[str]  # that the model generated
    words: list[str]  # those that are one token, in lower case and frequent first
    forms: Tensor  # (words, 3): the USUAL, CAPITAL and OPENING token of each
    shares: Tensor  # (words,): of running text
    capitalised: Tensor  # (words,): how often it has a capital after a space

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


def token_texts(tokenizer: HubTokenizer) -> list[str]:
    """What each token adds to a text. Part of a character shows as "�"."""
    # Some decoders strip the space from the first token.
    lead = tokenizer.encode("a")
    texts = tokenizer.backend.backend_tokenizer.decode_batch(
        [[*lead, token] for token in range(tokenizer.size)], skip_special_tokens=False
    )
    prefix = tokenizer.decode(lead)
    return [text.removeprefix(prefix) for text in texts]


def word_tokens(texts: list[str]) -> dict[str, list[int]]:
    """The tokens that are a space and a word, by that word in lower case."""
    tokens: dict[str, list[int]] = {}
    for token, text in enumerate(texts):
        if text.startswith(" ") and is_word(text[1:]):
            tokens.setdefault(text[1:].lower(), []).append(token)
    return tokens


def line_ends(texts: list[str]) -> Tensor:
    """Whether each token ends a line and does nothing else."""
    return torch.tensor([text.isspace() and "\n" in text for text in texts])


def study_base(base: Pretrained, texts: list[str], run: Run) -> SourceLanguage:
    samples, frequencies = _sample(base, line_ends(texts), run)
    often, ids, spellings = frequencies.tolist(), {text: token for token, text in enumerate(texts)}, word_tokens(texts)
    shares = {word: sum(often[token] for token in tokens) for word, tokens in spellings.items()}
    words = sorted(shares, key=shares.__getitem__, reverse=True)
    forms, capitalised = [], []
    for word in words:
        usual = max(spellings[word], key=often.__getitem__)
        capital = ids.get(" " + capitalise(word), usual)
        forms.append([usual, capital, ids.get(capitalise(word), capital)])
        capitalised.append(sum(often[token] for token in spellings[word] if texts[token][1].isupper()) / shares[word])
    return SourceLanguage(
        texts=texts,
        frequencies=frequencies,
        samples=base.tokenizer.backend.batch_decode(samples, skip_special_tokens=True),
        words=words,
        forms=torch.tensor(forms),
        shares=torch.tensor([shares[word] for word in words]),
        capitalised=torch.tensor(capitalised),
    )


def _sample(base: Pretrained, ends: Tensor, run: Run) -> tuple[list[list[int]], Tensor]:
    """Samples, and the mean of the distributions they were drawn from, which is far smoother than their counts."""
    generator = torch.Generator().manual_seed(run.seed)
    drawn, state = [torch.full((SAMPLES, 1), base.tokenizer.start)], None
    total = torch.zeros(base.tokenizer.size)
    with run.autocast():
        for step in range(SAMPLE_TOKENS):
            run.progress("Sampling the source language", step / SAMPLE_TOKENS, "")
            log_probs, state = base.step(drawn[-1], state)
            chances = log_probs.exp()
            # Blank lines do not count: a model that has begun them goes on, for a tenth of distilgpt2's tokens.
            blank = ends[drawn[-1]] & ends[: chances.shape[1]]
            total[: chances.shape[1]] += chances.masked_fill(blank, 0).sum(0)
            picks = torch.searchsorted(chances.cumsum(1), torch.rand(SAMPLES, 1, generator=generator))
            drawn.append(picks.clamp(max=chances.shape[1] - 1))
    return torch.cat(drawn[1:], 1).tolist(), (total / total.sum()).clamp(min=1e-10)
