"""A pretrained core between new input rows and a new head, in a form that folds into an ordinary model."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from lmgraft.jobs.grafting.core import Core
from lmgraft.jobs.grafting.stored import Storable

ROWS_AT_ONCE = 4096


class Embeddings(nn.Module, Storable):
    """A vector for each token: `base` + its entry of `table` · `translation` + the correction of its slot."""

    base: Tensor  # (vocabulary, width)
    slots: Tensor  # (vocabulary,): tokens that are too rare for a correction of their own share one
    table: Tensor  # (entries, table width)
    entries: Tensor  # (vocabulary,)
    paces: Tensor  # (slots,): how fast each correction learns, beside the others

    def __init__(
        self,
        base: Tensor,
        slots: Tensor,
        table: Tensor,
        entries: Tensor,
        translation: Tensor,
        paces: Tensor | None = None,
        own: Tensor | None = None,
    ) -> None:
        """`translation` is (table width, width)."""
        super().__init__()
        self.base, self.slots, self.table, self.entries = base, slots, table, entries
        self.translation = nn.Parameter(translation.clone(memory_format=torch.contiguous_format), bool(table.shape[1]))
        self.own = nn.Parameter(translation.new_zeros(int(slots.max()) + 1, base.shape[1]) if own is None else own)
        self.paces = translation.new_ones(len(self.own)) if paces is None else paces

    def forward(self, tokens: Tensor) -> Tensor:
        slots = self.slots[tokens]
        learned = functional.embedding(slots, self.own) * self.paces[slots, None]
        if self.table.shape[1]:
            learned = learned + functional.embedding(self.entries[tokens], self.table) @ self.translation
        return functional.embedding(tokens, self.base) + learned


class WhitenedHead(nn.Module, Storable):
    """Output rows that act on whitened hidden states.

    A few directions of a pretrained core's states are a hundred times as large as the rest, and would take
    all of a plain head's gradient. Both the whitening and the bias are linear in the state, so they fold away.
    """

    whitening: Tensor  # (width, width)
    constant: Tensor  # (width,): its product with a whitened state of the new language is close to 1

    def __init__(self, rows: Embeddings, whitening: Tensor, constant: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        self.rows, self.whitening, self.constant = rows, whitening, constant
        self.bias = nn.Parameter(whitening.new_zeros(len(rows.own)) if bias is None else bias)

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.addr(self.rows(tokens), self.bias.index_select(0, self.rows.slots[tokens]), self.constant).float()

    def whiten(self, hidden: Tensor) -> Tensor:
        with torch.autocast(hidden.device.type, enabled=False):  # bf16 would drown the small directions
            return hidden.float() @ self.whitening


class Graft(nn.Module):
    """Garneau's C(E[x] · T_in) · T_out · Eᵀ, on top of rows made from the source's. Tied if `head` is `inputs`."""

    def __init__(self, core: Core, inputs: Embeddings, head: Embeddings | WhitenedHead) -> None:
        super().__init__()
        self.core, self.inputs, self.head = core, inputs, head

    def features(self, ids: Tensor) -> Tensor:
        """What the output rows act on, after each id: (sequences, length) -> (sequences, length, width)."""
        hidden = self.core(self.inputs(ids), ids)
        return self.head.whiten(hidden) if isinstance(self.head, WhitenedHead) else hidden.float()

    def output_embeddings(self, tokens: Tensor | None = None) -> Tensor:
        """Of `tokens`, or of all."""
        rows = self._every_row(self.head) if tokens is None else self.head(tokens)
        # What all rows share changes no probability, but puts GPT-2's logits near -100, where bf16 is coarse.
        return rows.sub_(rows.mean(0)) if self.core.cap is None else rows

    def untrained_embeddings(self, tokens: Tensor) -> Tensor:
        """The output rows of `tokens` as they were made from the source's."""
        rows = (self.head.rows if isinstance(self.head, WhitenedHead) else self.head).base[tokens].float()
        return rows.sub_(rows.mean(0)) if self.core.cap is None else rows

    def logits(self, features: Tensor, output_rows: Tensor) -> Tensor:
        return self.core.capped(functional.linear(features, output_rows).float())

    @torch.no_grad()
    def log_probs(self, stream: Tensor) -> Tensor:
        """Of every token but the first, of a stream that fits one sequence."""
        logits = self.logits(self.features(stream[None, :-1])[0], self.output_embeddings())
        return -functional.cross_entropy(logits, stream[1:], reduction="none")

    @torch.no_grad()
    def fold(self) -> PreTrainedModel:
        """The core's own network, with plain input and output matrices that give the same logits."""
        network = self.core.fold()
        self.core.source_head = self.core.source_head.new_empty(0)
        embedding, output, dtype = network.get_input_embeddings(), network.get_output_embeddings(), network.dtype
        size = max(len(self.inputs.base), embedding.num_embeddings * self.core.reads_ids)
        spare = size - len(self.inputs.base)

        def matrix(side: Callable[[Tensor], Tensor]) -> nn.Parameter:
            """A core that reads ids may have other tables of the source's size. An average row is seldom predicted."""
            rows = self._every_row(side, dtype)
            return nn.Parameter(torch.cat([rows, rows.mean(0).expand(spare, -1)]) if spare else rows)

        def plain_head(tokens: Tensor) -> Tensor:
            rows = self.head(tokens)
            return rows @ self.head.whitening.T if isinstance(self.head, WhitenedHead) else rows

        embedding.weight = matrix(self.inputs)
        output.weight = embedding.weight if self.head is self.inputs else matrix(plain_head)
        config = network.config.get_text_config()
        config.vocab_size = embedding.num_embeddings = output.out_features = size
        for name in ("vocab_size", "decoder_vocab_size"):
            if hasattr(network.config, name):
                setattr(network.config, name, size)
        config.tie_word_embeddings = network.config.tie_word_embeddings = self.head is self.inputs
        embedding.padding_idx = None
        return network

    def _every_row(self, side: Callable[[Tensor], Tensor], dtype: torch.dtype = torch.float32) -> Tensor:
        tokens = torch.arange(len(self.inputs.base), device=self.inputs.base.device)
        rows = torch.empty_like(self.inputs.base, dtype=dtype)
        for part in tokens.split(ROWS_AT_ONCE):
            rows[part] = side(part).to(dtype)
        return rows
