"""A model's sizes, from its config alone."""

from dataclasses import dataclass
from typing import Self

from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel

from lmgraft.jobs.grafting.backbone import linear_layers
from lmgraft.models.layers import text_layers, text_model
from lmgraft.models.loading import is_packed, skeleton
from lmgraft.models.pretrained import positions_of

_CHOSEN_EXPERTS = ["num_experts_per_tok", "num_experts_per_token", "top_k_experts", "moe_topk", "moe_k"]
_ALL_EXPERTS = ["num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"]


@dataclass(frozen=True, kw_only=True)
class Shape:
    backbone: int  # parameters between the input embeddings and the head
    vocabulary: int
    hidden_size: int
    positions: int
    tied: bool
    layers: int
    heads: int
    edges: int  # the widths on both sides of every linear layer that a token passes, summed
    adapted: int  # those of them that get an adapter
    active: int  # parameters of the backbone that a token is multiplied by
    others: int  # parameters outside the text model, such as a vision tower's
    quantised: int  # those of the backbone that bitsandbytes holds in 4 bits

    @classmethod
    def of(cls, config: PreTrainedConfig, *, trust_remote_code: bool = False) -> Self:
        return cls.of_network(skeleton(config, trust_remote_code=trust_remote_code))

    @classmethod
    def of_network(cls, network: PreTrainedModel) -> Self:
        """Of one with ordinary weights, or with none."""
        text = network.config.get_text_config()
        embeddings, body = network.get_input_embeddings().weight, text_model(network)
        ends = [embeddings, getattr(network.get_output_embeddings(), "weight", embeddings)]
        inner = {name: each for name, each in body.named_parameters() if all(each is not end for end in ends)}
        backbone, adapted = sum(map(Tensor.numel, inner.values())), linear_layers(network).values()
        experts = [each for name, each in inner.items() if ".experts." in name and each.ndim > 1]
        tables = [
            each.weight for each in body.modules() if isinstance(each, nn.Embedding) and each.weight is not embeddings
        ]
        chosen = min(1, _setting(text, _CHOSEN_EXPERTS) / _setting(text, _ALL_EXPERTS))
        routed = sum(each.shape[:-2].numel() * sum(each.shape[-2:]) for each in experts)
        return cls(
            backbone=backbone,
            vocabulary=embeddings.shape[0],
            hidden_size=embeddings.shape[1],
            positions=positions_of(network.config),
            tied=bool(getattr(text, "tie_word_embeddings", False)),
            layers=max(1, len(text_layers(network))),
            heads=getattr(text, "num_attention_heads", 0),
            adapted=(edges := sum(sum(layer.weight.shape) for layer in adapted)),
            edges=edges + round(chosen * routed),
            active=round(backbone - (1 - chosen) * sum(map(Tensor.numel, experts)) - sum(map(Tensor.numel, tables))),
            others=network.num_parameters() - backbone - sum(map(Tensor.numel, set(ends))),
            quantised=sum(layer.weight.numel() for layer in adapted) * is_packed(network.config),
        )

    @property
    def parameters(self) -> int:
        return self.backbone + self.others + self.vocabulary * self.hidden_size * (1 if self.tied else 2)


def _setting(config: PreTrainedConfig, names: list[str]) -> int:
    return next((found for name in names if isinstance(found := getattr(config, name, None), int) and found), 1)
