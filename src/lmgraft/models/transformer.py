"""A small causal transformer with random weights, in Llama's architecture, which every runtime knows."""

from pathlib import Path

from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedModel, PreTrainedTokenizerFast

from lmgraft.models.blueprint import Blueprint
from lmgraft.text.tokenizer import END, Subwords

HEAD_WIDTH = 32


def new_transformer(blueprint: Blueprint, size: int) -> PreTrainedModel:
    assert blueprint.width
    config = LlamaConfig(
        vocab_size=size,
        hidden_size=blueprint.width,
        intermediate_size=2 * blueprint.width,
        num_hidden_layers=blueprint.layers,
        num_attention_heads=blueprint.width // HEAD_WIDTH,
        max_position_embeddings=blueprint.context,
        tie_word_embeddings=True,
        bos_token_id=0,
        eos_token_id=0,
    )
    return LlamaForCausalLM(config)


def save_transformer(network: PreTrainedModel, tokenizer: Subwords, folder: Path) -> None:
    network.save_pretrained(folder)
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer.backend,
        bos_token=END,
        eos_token=END,
        model_max_length=network.config.max_position_embeddings,
    ).save_pretrained(folder)
