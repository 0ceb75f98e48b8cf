from functools import cache

import pytest
import tiny

LLAMA3_ROPE = {"rope_type": "llama3", "rope_theta": 5e3, "factor": 8.0, "original_max_position_embeddings": 64}
YARN = {"rope_type": "yarn", "rope_theta": 5e3, "factor": 4.0, "original_max_position_embeddings": 128}
GEMMA3_ROPE = {
    "full_attention": {"rope_type": "linear", "rope_theta": 1e6, "factor": 8.0},
    "sliding_attention": {"rope_type": "default", "rope_theta": 1e3},
}
GROUPS = {"num_attention_heads": 4, "num_key_value_heads": 2}
VARIANTS = {
    "llama3.1": GROUPS | {"rope_parameters": LLAMA3_ROPE | {"low_freq_factor": 1.0, "high_freq_factor": 4.0}},
    "llama3.biased": {"attention_bias": True, "mlp_bias": True, "tie_word_embeddings": True},
    "qwen3.yarn": GROUPS | {"rope_parameters": YARN},
    "gemma2.scaled": {"query_pre_attn_scalar": 40, "final_logit_softcapping": 5.0, "sliding_window": 16},
    "gemma3.deep": {"num_hidden_layers": 7, "layer_types": None, "rope_parameters": GEMMA3_ROPE}
    | {"query_pre_attn_scalar": 40, "sliding_window": 16, "tie_word_embeddings": False},
}
LONGROPE = {"rope_type": "longrope", "rope_theta": 5e3, "partial_rotary_factor": 0.75}
LONGROPE |= {"short_factor": [1.0, 1.1, 1.3, 1.6, 2.0, 3.0], "long_factor": [1.0, 2.0, 4.0, 8.0, 16.0, 32.0]}
MISTRAL_YARN = YARN | {"mscale": 1.0, "mscale_all_dim": 1.0, "llama_4_scaling_beta": 0.3}
OLMO3_ROPE = {"full_attention": YARN, "sliding_attention": {"rope_type": "default", "rope_theta": 5e3}}
# Further families, each with the tokenizer of the one before the dot.
VARIANTS |= {
    "llama2.mistral": GROUPS | {"model_type": "mistral"},
    "llama3.ministral3": GROUPS | {"model_type": "ministral3", "rope_parameters": MISTRAL_YARN},
    "llama3.phi": {"model_type": "phi"},
    "llama2.phi3": {"model_type": "phi3"},
    "llama3.phi3.long": {"model_type": "phi3", "rope_parameters": LONGROPE, "tie_word_embeddings": True}
    | {"original_max_position_embeddings": 512, "max_position_embeddings": 4096},
    "llama3.olmo": {"model_type": "olmo", "clip_qkv": 1.0},
    "llama3.olmo2": {"model_type": "olmo2", "tie_word_embeddings": True},
    "llama3.olmo3": {
        "model_type": "olmo3",
        "num_hidden_layers": 5,
        "sliding_window": 16,
        "rope_parameters": OLMO3_ROPE,
    },
    "llama3.granite": {"model_type": "granite", "tie_word_embeddings": True, "attention_multiplier": 0.1}
    | {"embedding_multiplier": 3.0, "residual_multiplier": 0.6, "logits_scaling": 2.0},
}


@pytest.fixture(scope="session")
def lively(tmp_path_factory):
    """The folder of a family's tiny model or of a variant. Tests share it, so they must not change it."""

    def save(name):
        return tiny.save_model(name.split(".")[0], tmp_path_factory.mktemp(name), lively=True, **VARIANTS.get(name, {}))

    return cache(save)
