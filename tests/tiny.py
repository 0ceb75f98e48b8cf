"""Tiny random models of each family, saved the way the family's real checkpoints are."""

import json
from importlib.resources import files
from pathlib import Path

import torch
import transformers
from tokenizers import (
    AddedToken,
    BertWordPieceTokenizer,
    ByteLevelBPETokenizer,
    Regex,
    Tokenizer,
    decoders,
    normalizers,
    pre_tokenizers,
    processors,
)
from tokenizers.models import BPE
from tokenizers.trainers import BpeTrainer
from transformers import AutoConfig, AutoModelForCausalLM

FAMILIES = ["gpt2", "llama2", "llama3", "qwen2", "qwen3", "gemma2", "gemma3", "gpt_neox"]

ENGLISH = """\
The orchard stands on the south side of the hill, where the frost comes late and leaves early.
In the spring the gardener walks along the rows with a knife, a roll of tape and a bundle of twigs.
She cuts a branch from an old tree, splits the end, and sets a twig of another kind into the wound.
If the two layers under the bark are in line, they grow together, and the tree will bear both fruits.
"It's quite simple," she says, "but you have to be quick, and you mustn't let the wood dry out."
Her father planted 120 trees there in 1968, and more than half of them are standing to this day.
When the summer is over, the children from the village come to help with the picking and the pressing.
They carry the boxes down to the barn, weigh them on the scales, and write the numbers in a book.
What is not sold at the market is made into juice, which keeps in the cellar through the winter.
Nobody knows the names of all the apples any more; some of them were never written down at all.
Would a lazy student learn the craft from reading about it? Perhaps not, but there is no harm in trying.
"""
MARKED = """\
माली पेड़ों के नीचे बैठकर किताबें पढ़ती है, और बच्चे सेब तोड़ते हैं।
ชาวสวนปลูก ต้นไม้ ไว้ที่เชิงเขา เด็กๆ ช่วยกันเก็บผลไม้
Àgbẹ̀ náà sọ ọ̀rọ̀ díẹ̀ nípa igi rẹ̀.
"""
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|DIGITS| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
LAYERS = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
LAYERS |= {"max_position_embeddings": 512}
GROUPED = LAYERS | {"num_key_value_heads": 1, "head_dim": 16}


def save_model(family: str, folder: Path, *, lively: bool = False, **changes) -> Path:
    """Write a seeded model of two layers and its tokenizer into `folder`, with `changes` to its config.

    A fresh model hardly uses its attention, norms and biases. In a `lively` one, a fault in any of them shows.
    """
    tokenizer, tokenizer_config, config, ends = _BUILDERS[family](family)
    config |= changes
    for name in ("bos", "eos", "pad"):
        token = tokenizer_config.get(f"{name}_token")
        config.setdefault(f"{name}_token_id", token and tokenizer.token_to_id(token))
    config.setdefault("vocab_size", tokenizer.get_vocab_size())
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**config))
        for weight in model.parameters() if lively else ():
            weight.data += 0.2 * torch.randn_like(weight)
    if ends:
        model.generation_config.eos_token_id = [tokenizer.token_to_id(token) for token in ends]
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"model_max_length": 512, **tokenizer_config}))
    return folder


def save_gpt2(folder):
    """Its tokens hold whole English words, as a zero-shot transfer needs."""
    learner, end = ByteLevelBPETokenizer(), "<|endoftext|>"
    learner.train([str(files("lmgraft") / "samples/en.txt")], vocab_size=900, special_tokens=[end], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=learner._tokenizer, bos_token=end, eos_token=end)
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer), n_embd=32, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0
    )
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def save_bert(kind, folder, **changes):
    learner = BertWordPieceTokenizer()
    learner.train([str(files("lmgraft") / "samples/en.txt")], vocab_size=300, show_progress=False)
    tokenizer = transformers.BertTokenizer(learner.get_vocab())
    model = kind(transformers.BertConfig(vocab_size=len(tokenizer), **LAYERS, **changes))
    if hasattr(model, "classifier"):
        model.classifier.bias.data[0] = 10  # everything is entailed, so every rule holds
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _learn(pre_tokenizer, size, alphabet=()):
    learner = Tokenizer(BPE())
    learner.pre_tokenizer = pre_tokenizer
    trainer = BpeTrainer(vocab_size=size, initial_alphabet=list(alphabet), show_progress=False)
    learner.train_from_iterator(ENGLISH.splitlines(), trainer)
    model = json.loads(learner.to_str())["model"]
    return sorted(model["vocab"], key=model["vocab"].get), [tuple(merge) for merge in model["merges"]]


def _bpe(tokens, merges, **options):
    return Tokenizer(BPE({token: index for index, token in enumerate(tokens)}, merges, **options))


def _byte_level(*, digits=None, first=(), last=(), **options):
    split = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=digits is None)
    if digits:
        split = pre_tokenizers.Sequence(
            [pre_tokenizers.Split(Regex(WORDS.replace("DIGITS", digits)), "isolated"), split]
        )
    tokens, merges = _learn(split, 420, pre_tokenizers.ByteLevel.alphabet())
    tokenizer = _bpe([*first, *tokens, *last], merges, **options)
    tokenizer.pre_tokenizer = split
    tokenizer.post_processor = processors.ByteLevel(trim_offsets=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([*first, *last])
    return tokenizer


def _sentencepiece(first, *last_decoders):
    split = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Digits(individual_digits=True)])
    tokens, merges = _learn(split, 180)
    merges = [("▁", "▁")] * ("▁▁" in first) + merges  # a converted vocabulary has a merge for every token of two parts
    tokenizer = _bpe([*first, *BYTE_TOKENS, *tokens], merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), *last_decoders]
    )
    return tokenizer


def _begin_with(tokenizer, bos):
    return processors.TemplateProcessing(
        single=f"{bos} $A", pair=f"{bos} $A {bos}:1 $B:1", special_tokens=[(bos, tokenizer.token_to_id(bos))]
    )


def _plain(tokens, *, normalized=False):
    return [AddedToken(token, special=False, normalized=normalized) for token in tokens]


def _chat(begin, before_role, after_role, end):
    return (
        f"{begin}{{% for message in messages %}}{before_role}{{{{ message.role }}}}{after_role}"
        f"{{{{ message.content }}}}{end}{{% endfor %}}"
        f"{{% if add_generation_prompt %}}{before_role}assistant{after_role}{{% endif %}}"
    )


def _gpt2(family):
    end = "<|endoftext|>"
    names = {"tokenizer_class": "GPT2Tokenizer", "bos_token": end, "eos_token": end, "unk_token": end}
    config = {"model_type": "gpt2", "n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": 512}
    return _byte_level(last=[end]), names, config, None


def _llama2(family):
    special = ["<unk>", "<s>", "</s>"]
    tokenizer = _sentencepiece(special, decoders.Strip(" ", 1, 0))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.add_special_tokens(special)
    tokenizer.post_processor = _begin_with(tokenizer, "<s>")
    names = {"tokenizer_class": "LlamaTokenizer", "bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
    names |= {"add_bos_token": True, "add_eos_token": False, "legacy": False}
    return tokenizer, names, {"model_type": "llama", "tie_word_embeddings": False, **GROUPED}, None


def _llama3(family):
    bos, ends = "<|begin_of_text|>", ["<|end_of_text|>", "<|eom_id|>", "<|eot_id|>"]
    reserved = [f"<|reserved_special_token_{number}|>" for number in range(24)]
    headers = ["<|start_header_id|>", "<|end_header_id|>"]
    tokenizer = _byte_level(digits=r"\p{N}{1,3}", ignore_merges=True)
    tokenizer.add_special_tokens([bos, ends[0], *reserved[:2], *headers, *ends[1:], *reserved[2:]])
    tokenizer.post_processor = processors.Sequence([tokenizer.post_processor, _begin_with(tokenizer, bos)])
    names = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": bos, "eos_token": ends[-1]}
    names["clean_up_tokenization_spaces"] = True
    names["chat_template"] = _chat("{{ bos_token }}", headers[0], headers[1] + "\n\n", ends[-1])
    config = {"model_type": "llama", "tie_word_embeddings": False, **GROUPED}
    config["eos_token_id"] = [tokenizer.token_to_id(token) for token in ends]
    return tokenizer, names, config, ends


def _qwen(family):
    pad, start, end = "<|endoftext|>", "<|im_start|>", "<|im_end|>"
    tokenizer = _byte_level(digits=r"\p{N}")
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.add_special_tokens([pad, start, end])
    tokenizer.add_tokens(_plain(["<tool_call>", "</tool_call>"] + ["<think>", "</think>"] * (family == "qwen3")))
    names = {"tokenizer_class": "Qwen2Tokenizer", "bos_token": None, "eos_token": end, "pad_token": pad}
    names |= {"unk_token": None, "additional_special_tokens": [start, end]}
    names["chat_template"] = _chat("", start, "\n", end + "\n")
    config = {"model_type": family, "tie_word_embeddings": family == "qwen2", "vocab_size": 448, **GROUPED}
    config |= {"bos_token_id": tokenizer.token_to_id(pad), "pad_token_id": None}
    return tokenizer, names, config, [end, pad]


def _gemma(family):
    special, turns = ["<pad>", "<eos>", "<bos>", "<unk>"], ["<start_of_turn>", "<end_of_turn>"]
    unused = ["<mask>", *(f"<unused{number}>" for number in range(24))]
    layout = ["\n", "\n\n", "▁▁", "<table>", "</table>"]
    tokenizer = _sentencepiece([*special, *unused, *turns, *layout])
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    tokenizer.pre_tokenizer = pre_tokenizers.Split(" ", "merged_with_previous")
    tokenizer.add_special_tokens([*special, *turns])
    tokenizer.add_tokens(_plain([*unused, *layout]))
    tokenizer.post_processor = _begin_with(tokenizer, "<bos>")
    names = {f"{token[1:-1]}_token": token for token in special}
    names |= {"tokenizer_class": "GemmaTokenizer", "add_bos_token": True}
    names["chat_template"] = _chat("{{ bos_token }}", turns[0], "\n", turns[1] + "\n")
    config = {"model_type": "gemma2", "query_pre_attn_scalar": 16, "sliding_window": 128, **GROUPED}
    config |= {"vocab_size": tokenizer.get_vocab_size(), "layer_types": ["sliding_attention", "full_attention"]}
    if family == "gemma2":
        names["additional_special_tokens"] = turns
    else:
        # The text-only checkpoints have no row for this token.
        tokenizer.add_special_tokens(["<image_soft_token>"])
        names["image_token"] = "<image_soft_token>"
        names["extra_special_tokens"] = {"image_token": "<image_soft_token>"}
        config["model_type"] = "gemma3_text"
    return tokenizer, names, config, ["<eos>", turns[1]]


def _gpt_neox(family):
    end = "<|endoftext|>"
    tokenizer = _byte_level(first=[end, "<|padding|>"])
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.add_tokens(_plain([" " * width for width in range(8, 1, -1)], normalized=True))
    names = {"tokenizer_class": "GPTNeoXTokenizer", "bos_token": end, "eos_token": end, "unk_token": end}
    config = {"model_type": "gpt_neox", "tie_word_embeddings": False, "vocab_size": 448, **LAYERS}
    return tokenizer, names, config, None


_BUILDERS = dict(zip(FAMILIES, [_gpt2, _llama2, _llama3, _qwen, _qwen, _gemma, _gemma, _gpt_neox], strict=True))
