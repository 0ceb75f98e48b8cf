"""A tiny random model of any architecture that transformers registers, made by shrinking its default config."""

import inspect
import json
from copy import deepcopy
from pathlib import Path

import tiny
import torch
from transformers import CONFIG_MAPPING, AutoModelForCausalLM, AutoModelForImageTextToText
from transformers.models.auto import modeling_auto

CAUSAL = list(modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES)
# Registered only as models of images and text, and used for text all the same.
WITH_VISION = ["mistral3", "qwen2_5_vl", "qwen3_vl", "llava"]
ROWS = 448  # a few more than the tokenizer has, as in most real models
LARGEST = 5_000_000  # parameters

_SIZES = {
    32: """hidden_size d_model n_embd emb_dim embedding_dim embedding_size word_embed_proj_dim lru_width
        out_hidden_size input_embedding_size output_embedding_size hidden_size_global backbone_hidden_size
        projector_input_dim projector_output_dim projection_dim ple_embed_dim output_channels adapter_in_dim
        adapter_out_dim adapter_input_size attention_hidden_size image_size""",
    64: """intermediate_size ffn_dim decoder_ffn_dim encoder_ffn_dim d_inner dff dim_ff ffn_hidden_size mlp_dim
        feed_forward_size dense_intermediate_size first_dense_intermediate_size intermediate_size_mlp
        mlp_only_intermediate_size mamba_d_ssm vision_output_dim""",
    16: """head_dim d_head dim_head kv_channels attention_head_size swa_head_dim v_head_dim qk_head_dim kv_lora_rank
        q_lora_rank o_lora_rank moe_intermediate_size shared_expert_intermediate_size shared_intermediate_size
        shared_experts_intermediate_size moe_shared_expert_intermediate_size expert_ffn_hidden_size index_head_dim
        indexer_head_dim linear_head_dim linear_key_head_dim linear_value_head_dim mamba_d_head mamba_head_dim
        mamba_headdim router_hidden_size block_multiple_of query_pre_attn_scalar patch_size chunk_size mamba_chunk_size
        sliding_window sliding_window_size attention_window_size local_attention attention_chunk_size dim_model_base
        shape_embed_dim pronunciation_embed_dim prompt_mid_dim""",
    8: """qk_nope_head_dim qk_rope_head_dim rotary_dim state_size mamba_d_state ssm_state_size mamba_dt_rank
        time_step_rank adapter_rank laurel_rank hidden_size_per_layer_input hc_lowrank loop_gate_rank""",
    4: """num_experts num_local_experts n_routed_experts moe_num_experts zero_expert_num mamba_n_heads mamba_num_heads
        mm_tokens_per_image""",
    2: """num_attention_heads n_head n_heads num_heads attention_heads decoder_attention_heads encoder_attention_heads
        num_decoder_attention_heads num_encoder_attention_heads num_key_value_heads num_kv_heads num_query_groups
        swa_num_attention_heads swa_num_key_value_heads linear_num_heads linear_num_key_heads linear_num_value_heads
        index_n_heads index_num_heads indexer_n_heads n_mamba_heads num_experts_per_tok num_experts_per_token moe_k
        moe_topk o_groups heads_per_ngram split_ngram_parts hc_sinkhorn_iters num_layers_per_stack""",
    1: """n_group n_groups topk_group num_expert_group first_k_dense_replace n_input_layers n_output_layers
        n_recurrent_layers num_global_layers depth num_blocks conf_num_hidden_layers encoder_layers
        num_encoder_layers""",
    0: "num_kv_shared_layers",
    500: "ngram_vocab_size_base encoder_hash_byte_group_vocab",
    512: "max_position_embeddings n_positions n_ctx max_seq_len",
    ROWS: "vocab_size vocab_size_per_layer_input decoder_vocab_size unpadded_vocab_size",
}
SIZES = {name: size for size, names in _SIZES.items() for name in names.split()}
DEPTHS = ["num_hidden_layers", "n_layer", "n_layers", "num_layers", "decoder_layers", "num_decoder_layers"]

# Where shrinking is not enough, or the default config does not run.
_PER_LAYER = {"vocab_size_per_layer_input": 0, "hidden_size_per_layer_input": 0, "num_kv_shared_layers": 2}
_INDEXER = {"indexer_n_heads": 2, "indexer_kv_heads": 1, "indexer_head_dim": 16, "indexer_budget": 2048}
_INDEXER |= {"indexer_compress_ratio": 4}
_DOTS = {"per_layer_config": {}}
_ROPE = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [3, 3, 2]}
CHANGES: dict[str, dict] = {
    "bamba": {"attn_layer_indices": [1]},
    "cohere_compass_text": {"rope_parameters": {"full_attention": _ROPE}},
    "dbrx": {"attn_config": {"rope_theta": 1e4, "clip_qkv": 8.0}},
    "deepseek_v2": {"num_experts_per_tok": 2},
    "dory": {"num_hidden_layers": 6, "layer_types": ["sliding_attention", "mlp"] * 2 + ["full_attention", "mlp"]}
    | dict.fromkeys(["n_input_layers", "n_recurrent_layers", "n_output_layers"], 2),
    "dots1": {"n_routed_experts": 4, "n_shared_experts": 1, "num_experts_per_tok": 2},
    "dots3_note": {"text_config": _DOTS, "vision_config": _DOTS},
    "dots3_note_text": _DOTS,
    "gemma4_assistant": {"text_config": _PER_LAYER},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 16},
    "granitemoehybrid": {"layer_types": ["linear_attention", "full_attention"]},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1},
    "kolibri1_1": {"index_num_heads": 1, "num_hidden_layers": 3, "index_layers": [2], "kv_source_layers": [0, 1, 2]}
    | {"layer_types": ["sliding_attention", "sliding_attention", "indexed_attention"]},
    "lfm2": {"layer_types": ["conv", "full_attention"], "num_hidden_layers": 2},
    "lfm2_moe": {"layer_types": ["conv", "full_attention"], "num_dense_layers": 1},
    "longcat_flash": {"head_dim": 8},
    "mamba2": {"num_heads": 4},
    "mimo_v2_flash": {"num_key_value_heads": 1},
    "moshi": {"sliding_window": 512},  # all of its positions, as in the real one
    "nemotron": {"num_key_value_heads": 2},
    "qwen2_5_vl": {"text_config": {"rope_parameters": _ROPE}},
    "qwen4_exp": {"text_config": _INDEXER},
    "qwen4_exp_text": _INDEXER,
    "recurrent_gemma": {"num_hidden_layers": 3},
    "reformer": {"axial_pos_embds_dim": [16, 16], "axial_pos_shape": [16, 32], "attn_layers": ["local", "local"]},
    "roc_bert": {"shape_vocab_size": ROWS, "pronunciation_vocab_size": ROWS},
    "xglm": {"pad_token_id": None},  # its id blanks a position, which in the real one is before the first
    "xmod": {"default_language": "en_XX"},
    "zamba": {"num_hidden_layers": 3, "layers_block_type": ["linear_attention", "hybrid", "hybrid"]},
    "zaya": {"num_experts_per_tok": 1},
} | {kind: {"head_dim": 16} for kind in ("hunyuan_v1_dense", "hunyuan_v1_moe", "ministral")}


def save_architecture(kind: str, folder: Path) -> Path:
    """With Qwen's kind of tokenizer, as a base model, and with weights in which a fault anywhere shows."""
    tokenizer, settings, _, _ = tiny._qwen("qwen2")
    tokenizer.add_special_tokens(["<image>"])
    end, image = tokenizer.token_to_id("<|endoftext|>"), tokenizer.token_to_id("<image>")
    settings |= {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "<|endoftext|>", "chat_template": None}
    tokens = {"bos_token_id": end, "eos_token_id": end, "pad_token_id": tokenizer.token_to_id("<|im_end|>")}
    config = CONFIG_MAPPING[kind](**_shrunk(CONFIG_MAPPING[kind], None, deepcopy(CHANGES.get(kind, {})), tokens, image))
    sees = "vision_config" in config.sub_configs and kind in modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
    auto = AutoModelForImageTextToText if sees else AutoModelForCausalLM
    with torch.device("meta"):
        size = auto.from_config(config).num_parameters()
    assert size < LARGEST, f"{size:,} parameters"
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = auto.from_config(config)
        for weight in model.parameters():
            weight.data += 0.05 * torch.randn_like(weight)
        for name, table in model.named_buffers():
            if name.endswith("tid2eid"):  # DeepSeek V4 looks up a token's experts
                table.random_(SIZES["n_routed_experts"])
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def _shrunk(kind: type, default: dict | None, changes: dict, tokens: dict, image: int) -> dict:
    """Settings that make a config small. Of its layers, it keeps one of each kind."""
    if default is None:  # some cannot be made without the changes to their parts
        parts = {
            name: dict(value)
            for name, value in changes.items()
            if name in kind.sub_configs and "Assistant" in kind.__name__
        }
        default = kind(**parts).to_dict()
    accepted = inspect.signature(kind.__init__).parameters
    small = {name: SIZES[name] for name, value in default.items() if name in SIZES and type(value) is int}
    for name in default:
        if name in tokens:
            small[name] = tokens[name]
        elif name.endswith(("_token_id", "_token_index")) and default[name] is not None:
            small[name] = image
    if depth := next((default[name] for name in DEPTHS if default.get(name)), None):
        lists = {name: each for name, each in default.items() if isinstance(each, list | tuple) and len(each) == depth}
        kinds = [str([each[at] for each in lists.values()]) for at in range(depth)]
        kept = sorted({0, min(1, depth - 1), *map(kinds.index, kinds)})[:5]
        small |= {name: len(kept) for name in DEPTHS if default.get(name)}
        small |= {name: [SIZES.get(name, each[at]) for at in kept] for name, each in lists.items()}
    if "is_decoder" in default:
        small["is_decoder"] = True
    small = {name: value for name, value in small.items() if name in accepted or name in tokens}
    for name, inner in kind.sub_configs.items():
        if part := default.get(name):
            inner = CONFIG_MAPPING[part["model_type"]] if inner.__name__ == "AutoConfig" else inner
            named = {"model_type": part["model_type"]} if part.get("model_type") in CONFIG_MAPPING else {}
            small[name] = named | _shrunk(inner, part, changes.get(name, {}), tokens, image)
    return changes | small | {name: value for name, value in changes.items() if name not in kind.sub_configs}
