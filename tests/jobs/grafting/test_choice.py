import math
from dataclasses import replace

import pytest

from lmgraft import InputError, TransferOptions
from lmgraft.jobs.grafting.choice import Evidence, choose_vocabulary

FOREIGN = Evidence(
    corpus_bytes=2_700_000,
    bits_per_byte=3.0,
    source_weight=0.03,
    bytes_per_token=2.5,
    bytes_per_character=1.0,
    tokens=80_000,
    chat=False,
    changeable=True,
)


@pytest.mark.parametrize(
    ("change", "mode", "reason"),
    [
        ({}, "extend", "2.5 bytes a token"),
        ({"chat": True}, "extend", "2.5 bytes a token"),
        ({"bits_per_byte": 1.5, "bytes_per_character": 2.0}, "extend", "can teach"),
        ({"bits_per_byte": 1.1}, "keep", "knows this language already"),
        ({"bits_per_byte": 1.1, "bytes_per_token": 1.4}, "extend", "1.4 bytes a token"),
        ({"source_weight": 0.3}, "keep", "more text or time"),
        ({"source_weight": 0.3, "tokens": 10**7, "corpus_bytes": 10**8}, "extend", "can teach"),
        ({"source_weight": 0.3, "tokens": 10**7}, "keep", "more text or time"),
        ({"tokens": 10_000}, "keep", "more text or time"),
        ({"tokens": 10_000, "bytes_per_token": 1.4}, "extend", "1.4 bytes a token"),
        ({"corpus_bytes": 11_000}, "keep", "too small"),
        ({"tokens": 1000}, "keep", "too small"),
        ({"changeable": False}, "keep", "Only BPE"),
    ],
)
def test_auto_goes_by_the_corpus_the_model_and_the_budget(change, mode, reason):
    choice = choose_vocabulary(replace(FOREIGN, **change), TransferOptions())
    assert (choice.mode, choice.guided) == (mode, False)
    assert reason in choice.reason


@pytest.mark.parametrize(
    "given", [{"keep_text": "en.txt"}, {"keep_text": "en.txt", "init": "focus"}, {"init": "random"}]
)
def test_auto_never_gives_up_the_tokens_that_kept_text_needs(given):
    assert choose_vocabulary(FOREIGN, TransferOptions(**given)).mode == "extend"


@pytest.mark.parametrize(
    ("change", "given", "own"),
    [
        ({}, {"vocabulary": "keep"}, True),
        ({}, {"adapter": True}, False),
        ({"bits_per_byte": 1.1}, {}, False),
        ({"tokens": 1000}, {}, False),
    ],
)
def test_a_kept_vocabulary_gets_its_own_head_where_there_is_a_language_to_learn(change, given, own):
    assert choose_vocabulary(replace(FOREIGN, **change), TransferOptions(**given)).own_head == own


def test_a_given_size_is_never_ignored():
    choice = choose_vocabulary(replace(FOREIGN, corpus_bytes=11_000, tokens=500), TransferOptions(vocabulary_size=700))
    assert (choice.mode, choice.size) == ("extend", 700)


@pytest.mark.parametrize(
    ("tokens", "corpus_bytes", "size"),
    [(80_000, 2_700_000, 80_000 // 40), (80_000, 100_000, 100_000 // 250), (math.inf, 10**9, 32_000)],
)
def test_no_more_tokens_are_added_than_the_time_and_the_text_can_teach(tokens, corpus_bytes, size):
    assert choose_vocabulary(replace(FOREIGN, tokens=tokens, corpus_bytes=corpus_bytes), TransferOptions()).size == size


def test_shares_may_come_to_nine_tenths_and_the_message_gives_their_sum():
    both = {"keep_text": "en.txt", "chat": "chat.jsonl", "keep_share": 0.8}
    assert TransferOptions(**both, chat_share=0.1).of_the_rest(0.5) == pytest.approx(0.05)
    with pytest.raises(InputError, match=r"come to 0\.95,"):
        TransferOptions(**both, chat_share=0.15)
