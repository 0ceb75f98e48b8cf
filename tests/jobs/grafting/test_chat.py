import pytest

from lmgraft import load_model
from lmgraft.jobs.grafting.losses.chat import chat_sequences, encode_conversation
from lmgraft.jobs.grafting.losses.prediction import unmarked

TALK = [
    {"role": "user", "content": "Ja"},
    {"role": "assistant", "content": "Ja"},
    {"role": "user", "content": "Hvorfor?"},
    {"role": "assistant", "content": "Derfor 🙂"},
]


@pytest.mark.parametrize(
    ("family", "end"), [("llama3", "<|eot_id|>"), ("qwen2", "<|im_end|>"), ("gemma3", "<end_of_turn>")]
)
def test_only_the_assistants_turns_and_their_ends_are_learned(family, end, tiny_model):
    tokenizer = load_model(tiny_model(family)).tokenizer
    ids = encode_conversation(TALK, tokenizer)
    assert tokenizer.decode(ids[ids >= 0].tolist()) == f"Ja{end}Derfor 🙂{end}"
    assert tokenizer.decode(unmarked(ids).tolist()) == tokenizer.backend.apply_chat_template(TALK, tokenize=False)


def test_a_conversation_that_is_cut_short_starts_the_next_row(tiny_model):
    tokenizer = load_model(tiny_model("qwen2")).tokenizer
    one = encode_conversation(TALK, tokenizer).tolist()
    rows = chat_sequences([TALK] * 3, tokenizer, len(one) + 5)
    assert [row[: len(one)] for row in rows.tolist()] == [one] * 3


def test_a_conversation_longer_than_a_row_loses_no_target(tiny_model):
    tokenizer = load_model(tiny_model("qwen2")).tokenizer
    one = encode_conversation(TALK, tokenizer)
    targets = chat_sequences([TALK], tokenizer, 6)[:, 1:]
    assert targets[targets >= 0].tolist() == one[one >= 0].tolist()
