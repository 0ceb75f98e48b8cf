"""The hidden states of any Hugging Face text model, masked or causal, as vectors of texts and of words."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from lmgraft.errors import InputError
from lmgraft.models.lengths import by_length
from lmgraft.models.loading import is_masked, load_network, read_config
from lmgraft.models.pretrained import positions_of

LONGEST_TEXT, LONGEST_PIECE = 256, 64  # tokens of a text; words of a sentence that are read together
TOKENS_AT_ONCE = 1024


@dataclass(frozen=True)
class States:
    network: Any
    tokenizer: Any
    layer: int = -1  # 0 is the embeddings

    @property
    def longest(self) -> int:
        return min(LONGEST_TEXT, positions_of(self.network.config) - 2)  # RoBERTa's first two go unused

    def ids(self, texts: Sequence[str], *, longest: int = LONGEST_TEXT) -> list[list[int]]:
        rows = self.tokenizer(list(texts), truncation=True, max_length=min(longest, self.longest)).input_ids
        return [row or [0] for row in rows]

    def means(self, rows: Sequence[list[int]]) -> Tensor:
        """(batch, width): the mean over each row's tokens, as sentence-transformers pools them."""
        order, found = [], []
        for places, states, inside in self._read(rows):
            order += places
            found.append((states * inside[..., None]).sum(1) / inside.sum(1, keepdim=True))
        return torch.cat(found)[torch.tensor(order).argsort()]

    def tokens(self, rows: Sequence[list[int]]) -> list[Tensor]:
        """(tokens, width) each."""
        found = {at: own for places, states, _ in self._read(rows) for at, own in zip(places, states, strict=True)}
        return [found[at][: len(row)] for at, row in enumerate(rows)]

    @torch.no_grad()
    def texts(self, texts: Sequence[str]) -> Tensor:
        return self.means(self.ids(texts)).cpu()

    def words(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        """(words, width) each: of a word's first token or, as a causal model has not seen the rest then, its last."""
        pieces = [each[at : at + LONGEST_PIECE] for each in sentences for at in range(0, len(each), LONGEST_PIECE)]
        encoded = self.tokenizer([" ".join(piece) for piece in pieces], truncation=True, max_length=self.longest)
        first, found = is_masked(self.network.config), {}
        for places, states, _ in self._read(encoded.input_ids):
            for at, own in zip(places, states.cpu(), strict=True):
                found[at] = torch.zeros(len(pieces[at]), own.shape[1])  # stays so for a word without a token
                ends = list(accumulate(len(word) + 1 for word in pieces[at]))
                spans = [(token, end) for token, (start, end) in enumerate(encoded[at].offsets) if start < end]
                tokens = {bisect_right(ends, end): token for token, end in spans[:: -1 if first else 1]}
                found[at][list(tokens)] = own[list(tokens.values())]
        return list(torch.cat([found[at] for at in range(len(pieces))]).split([len(each) for each in sentences]))

    def _read(self, rows: Sequence[list[int]]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        # On a CPU, another pass through the weights costs more than some padding.
        for places in by_length([len(row) for row in rows], TOKENS_AT_ONCE, slack=2):
            ids = pad_sequence([torch.tensor(rows[at]) for at in places], batch_first=True, padding_value=-1)
            ids = ids.to(self.network.device)
            inside = ids >= 0
            output = self.network(ids.clamp(min=0), attention_mask=inside.long(), output_hidden_states=self.layer != -1)
            states = output.last_hidden_state if self.layer == -1 else output.hidden_states[self.layer]
            yield places, states.float(), inside


def load_states(name: str, device: torch.device, *, layer: int | None = None) -> States:
    layers = read_config(name, or_masked=True).num_hidden_layers
    if layer is not None and not 0 <= layer <= layers:
        raise InputError(f"--layer is {layer}, and must be from 0 to {layers} for {name}.")
    network, tokenizer = load_network(AutoModel, name, device)
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder):
        raise InputError(f"{name} has no tokenizer files; save the tokenizer beside the model.")
    return States(network, tokenizer, -1 if layer is None else layer)
