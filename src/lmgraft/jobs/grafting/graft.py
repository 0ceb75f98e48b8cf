"""A pretrained backbone between new input embeddings and a new head, in a form that merges into an ordinary model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from lmgraft.jobs.grafting.backbone import Backbone
from lmgraft.jobs.grafting.stored import Storable

EMBEDDINGS_AT_ONCE = 4096


class Embeddings(nn.Module, Storable):
    """A vector for each token: `initial` + its entry of `table` · `translation` + its learned delta."""

    initial: Tensor  # (vocabulary, hidden size)
    delta_ids: Tensor  # (vocabulary,): tokens that are too rare for a delta of their own share one
    table: Tensor  # (entries, vector size)
    entries: Tensor  # (vocabulary,)
    token_rates: Tensor  # (deltas,): how fast each delta learns, beside the others

    def __init__(
        self,
        initial: Tensor,
        delta_ids: Tensor,
        table: Tensor,
        entries: Tensor,
        translation: Tensor,
        token_rates: Tensor | None = None,
        deltas: Tensor | None = None,
    ) -> None:
        """`translation` is (vector size, hidden size)."""
        super().__init__()
        self.initial, self.delta_ids, self.table, self.entries = initial, delta_ids, table, entries
        self.translation = nn.Parameter(translation.clone(memory_format=torch.contiguous_format), bool(table.shape[1]))
        self.deltas = nn.Parameter(
            translation.new_zeros(int(delta_ids.max()) + 1, initial.shape[1]) if deltas is None else deltas
        )
        self.token_rates = translation.new_ones(len(self.deltas)) if token_rates is None else token_rates

    def forward(self, tokens: Tensor) -> Tensor:
        delta_ids = self.delta_ids[tokens]
        learned = functional.embedding(delta_ids, self.deltas) * self.token_rates[delta_ids, None]
        if self.table.shape[1]:
            learned = learned + functional.embedding(self.entries[tokens], self.table) @ self.translation
        return functional.embedding(tokens, self.initial) + learned


class WhitenedHead(nn.Module, Storable):
    """Output embeddings that act on whitened hidden states.

    A few directions of a pretrained backbone's hidden states are a hundred times as large as the rest, and would take
    all of a plain head's gradient. Both the whitening and the bias are linear in the hidden state, so they merge away.
    """

    whitening: Tensor  # (hidden size, hidden size)
    constant: Tensor  # (hidden size,): its product with a whitened hidden state of the new language is close to 1

    def __init__(self, embeddings: Embeddings, whitening: Tensor, constant: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        self.embeddings, self.whitening, self.constant = embeddings, whitening, constant
        self.bias = nn.Parameter(whitening.new_zeros(len(embeddings.deltas)) if bias is None else bias)

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.addr(
            self.embeddings(tokens), self.bias.index_select(0, self.embeddings.delta_ids[tokens]), self.constant
        ).float()

    def whiten(self, hidden: Tensor) -> Tensor:
        with torch.autocast(hidden.device.type, enabled=False):  # bf16 would drown the small directions
            return hidden.float() @ self.whitening


class Graft(nn.Module):
    """Garneau's C(E[x] · T_in) · T_out · Eᵀ on top of the base model's embeddings. Tied if `head` is `inputs`."""

    def __init__(self, backbone: Backbone, inputs: Embeddings, head: Embeddings | WhitenedHead) -> None:
        super().__init__()
        self.backbone, self.inputs, self.head = backbone, inputs, head

    def features(self, ids: Tensor) -> Tensor:
        """What the output embeddings act on, after each id: (sequences, length) -> (sequences, length, hidden size)."""
        return self.whitened(self.backbone(self.inputs(ids), ids))

    def whitened(self, hidden: Tensor) -> Tensor:
        """Last hidden states as the head takes them."""
        return self.head.whiten(hidden) if isinstance(self.head, WhitenedHead) else hidden.float()

    def output_embeddings(self, tokens: Tensor | None = None) -> Tensor:
        """Of `tokens`, or of all."""
        embeddings = self._all(self.head) if tokens is None else self.head(tokens)
        # What all embeddings share changes no probability, but puts GPT-2's logits near -100, where bf16 is coarse.
        return embeddings.sub_(embeddings.mean(0)) if self.backbone.cap is None else embeddings

    def untrained_embeddings(self, tokens: Tensor) -> Tensor:
        """The output embeddings of `tokens` as they were made from the base model's."""
        embeddings = (
            (self.head.embeddings if isinstance(self.head, WhitenedHead) else self.head).initial[tokens].float()
        )
        return embeddings.sub_(embeddings.mean(0)) if self.backbone.cap is None else embeddings

    def logits(self, features: Tensor, output_embeddings: Tensor) -> Tensor:
        return self.backbone.capped(functional.linear(features, output_embeddings).float())

    @torch.no_grad()
    def log_probs(self, stream: Tensor) -> Tensor:
        """Of every token but the first, of a stream that fits one sequence."""
        logits = self.logits(self.features(stream[None, :-1])[0], self.output_embeddings())
        return -functional.cross_entropy(logits, stream[1:], reduction="none")

    @contextmanager
    def as_network(self) -> Iterator[PreTrainedModel]:
        """The backbone's network with the graft's embeddings for a while, to generate with."""
        network = self.backbone.network
        ends = network.get_input_embeddings(), network.get_output_embeddings()
        before = [layer.weight for layer in ends]
        ends[0].weight, ends[1].weight = self._plain_matrices()
        try:
            yield network
        finally:
            ends[0].weight, ends[1].weight = before

    @torch.no_grad()
    def _plain_matrices(self, *, tied: bool = False) -> tuple[nn.Parameter, nn.Parameter]:
        embedding = self.backbone.network.get_input_embeddings()
        spare = max(0, embedding.num_embeddings * self.backbone.reads_ids - len(self.inputs.initial))

        def matrix(side: Callable[[Tensor], Tensor]) -> nn.Parameter:
            """A backbone that reads ids has other tables of the old size. An average token is seldom predicted."""
            embeddings = self._all(side, embedding.weight.dtype)
            return nn.Parameter(torch.cat([embeddings, embeddings.mean(0).expand(spare, -1)]) if spare else embeddings)

        def plain_head(tokens: Tensor) -> Tensor:
            embeddings = self.head(tokens)
            return embeddings @ self.head.whitening.T if isinstance(self.head, WhitenedHead) else embeddings

        with torch.autocast(embedding.weight.device.type, enabled=False):
            return (inputs := matrix(self.inputs)), inputs if tied else matrix(plain_head)

    @torch.no_grad()
    def merge(self) -> PreTrainedModel:
        """The backbone's own network, with plain input and output matrices that give the same logits."""
        network = self.backbone.merge()
        self.backbone.base_head = self.backbone.base_head.new_empty(0)
        embedding, output = network.get_input_embeddings(), network.get_output_embeddings()
        embedding.weight, output.weight = self._plain_matrices(tied=self.head is self.inputs)
        size = len(embedding.weight)
        config = network.config.get_text_config()
        config.vocab_size = embedding.num_embeddings = output.out_features = size
        for name in ("vocab_size", "decoder_vocab_size"):
            if hasattr(network.config, name):
                setattr(network.config, name, size)
        config.tie_word_embeddings = network.config.tie_word_embeddings = self.head is self.inputs
        embedding.padding_idx = None
        return network

    def _all(self, side: Callable[[Tensor], Tensor], dtype: torch.dtype = torch.float32) -> Tensor:
        tokens = torch.arange(len(self.inputs.initial), device=self.inputs.initial.device)
        embeddings = torch.empty_like(self.inputs.initial, dtype=dtype)
        for part in tokens.split(EMBEDDINGS_AT_ONCE):
            embeddings[part] = side(part).to(dtype)
        return embeddings
