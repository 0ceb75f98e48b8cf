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


@pytest.fixture(scope="session")
def lively(tmp_path_factory):
    """The folder of a family's tiny model or of a variant. Tests share it, so they must not change it."""

    def save(name):
        return tiny.save_model(name.split(".")[0], tmp_path_factory.mktemp(name), lively=True, **VARIANTS.get(name, {}))

    return cache(save)
