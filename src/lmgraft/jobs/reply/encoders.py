"""Encoders that read and do not write: sentence vectors, entailment, relevance, and answers quoted from a text."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoModelForQuestionAnswering, AutoModelForSequenceClassification

from lmgraft.errors import InputError
from lmgraft.models.loading import load_network

TEXTS_AT_ONCE, LONGEST_INPUT, LONGEST_ANSWER = 8, 320, 30  # the last two in tokens


def _only_near_positions(attention: Any, inputs: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, Any]:
    """DeBERTa projects all 512 relative positions in each layer, which costs more than a few sentences do.

    No two tokens are further apart than the text is long, so the middle of the table gives the same result.
    """
    if inputs and (table := named.get("rel_embeddings")) is not None:
        middle = len(table) // 2
        attention.pos_ebd_size = reach = min(middle, inputs[0].shape[1])
        named["rel_embeddings"] = table[middle - reach : middle + reach]
    return inputs, named


class _Encoder:
    kind: Any

    def __init__(self, name: str, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        self.network, self.tokenizer = load_network(self.kind, name, device, dtype)
        for module in self.network.modules():
            if type(module).__name__ == "DisentangledSelfAttention" and hasattr(module, "pos_ebd_size"):
                module.register_forward_pre_hook(_only_near_positions, with_kwargs=True)

    def _read(self, texts: Sequence[Any]) -> Iterator[tuple[list[int], Any, Any]]:
        """Batches of texts or pairs of like length: their places, their encoding and the network's output."""
        order = sorted(range(len(texts)), key=lambda at: len(str(texts[at])))
        for first in range(0, len(order), TEXTS_AT_ONCE):
            places = order[first : first + TEXTS_AT_ONCE]
            settings = {"padding": True, "truncation": True, "max_length": LONGEST_INPUT, "return_tensors": "pt"}
            encoded = self.tokenizer([texts[at] for at in places], **settings).to(self.network.device)
            with torch.no_grad():
                output = self.network(**encoded)
            yield places, encoded, output


class SentenceEncoder(_Encoder):
    kind = AutoModel

    def vectors(self, texts: Sequence[str]) -> Tensor:
        """The mean hidden state of each, at unit length."""
        vectors = torch.empty(len(texts), self.network.config.hidden_size)
        for places, encoded, output in self._read(texts):
            vectors[places] = (output.last_hidden_state * encoded.attention_mask[..., None]).sum(1).float().cpu()
        return normalize(vectors, dim=1)


class Entailment(_Encoder):
    kind = AutoModelForSequenceClassification

    def __init__(self, name: str, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        super().__init__(name, device, dtype)
        labels = {label.lower(): at for at, label in self.network.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise InputError(f"{name} has no labels for entailment and contradiction; use a model trained on MNLI.")
        self._columns = [labels["entailment"], labels["contradiction"]]

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        """For a premise and a claim, the probabilities that the claim follows and that it is contradicted."""
        probs = torch.empty(len(pairs), 2)
        for places, _, output in self._read(pairs):
            probs[places] = output.logits.float().softmax(1)[:, self._columns].cpu()
        return [(follows, contradicted) for follows, contradicted in probs.tolist()]


class Reranker(_Encoder):
    kind = AutoModelForSequenceClassification

    def relevance(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For a question and a passage, the log odds that the passage answers it."""
        scores = torch.empty(len(pairs))
        for places, _, output in self._read(pairs):
            scores[places] = output.logits[:, -1].float().cpu()
        return scores.tolist()


class Answerer(_Encoder):
    kind = AutoModelForQuestionAnswering

    def answer(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, float]]:
        """For a question and a text, the best span, and by how many nats it beats giving no answer."""
        found = [("", -torch.inf)] * len(pairs)
        for places, encoded, output in self._read(pairs):
            for row, at in enumerate(places):
                inside = torch.tensor([part == 1 for part in encoded.sequence_ids(row)])
                scores = (output.start_logits[row, :, None] + output.end_logits[row]).float().cpu()
                allowed = (inside[:, None] & inside).triu().tril(LONGEST_ANSWER)
                if allowed.any():
                    first, last = divmod(int(scores.masked_fill(~allowed, -torch.inf).argmax()), len(scores))
                    start, end = encoded.token_to_chars(row, first).start, encoded.token_to_chars(row, last).end
                    found[at] = pairs[at][1][start:end].strip(), (scores[first, last] - scores[0, 0]).item()
        return found
