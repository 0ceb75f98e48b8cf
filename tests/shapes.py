"""The shapes of published models, from the sizes in their configs."""

from functools import cache

from transformers import Gemma3TextConfig, GPTNeoXConfig, LlamaConfig, Qwen3Config

from lmgraft.jobs.grafting.shape import Shape


def _sizes(vocabulary, hidden, intermediate, layers, heads, shared_heads, positions, tied, **more):
    return more | {
        "vocab_size": vocabulary,
        "hidden_size": hidden,
        "intermediate_size": intermediate,
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "num_key_value_heads": shared_heads,
        "max_position_embeddings": positions,
        "tie_word_embeddings": tied,
    }


CONFIGS = {
    "14M": (GPTNeoXConfig, _sizes(50_304, 128, 512, 6, 4, 4, 2048, False)),  # Pythia
    "135M": (LlamaConfig, _sizes(49_152, 576, 1536, 30, 9, 3, 8192, True)),  # SmolLM2
    "1.7B": (Qwen3Config, _sizes(151_936, 2048, 6144, 28, 16, 8, 40_960, True, head_dim=128)),
    "8B": (LlamaConfig, _sizes(128_256, 4096, 14_336, 32, 32, 8, 8192, False)),  # Llama 3
    "Gemma 3 4B": (Gemma3TextConfig, _sizes(262_208, 2560, 10_240, 34, 8, 4, 131_072, True, head_dim=256)),
}


@cache
def shape_of(name):
    kind, sizes = CONFIGS[name]
    return Shape.of(kind(**sizes))
