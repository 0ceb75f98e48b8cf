from dataclasses import replace

import pytest

from lmgraft import TransferOptions
from lmgraft.jobs.grafting.choice import Evidence, choose_vocabulary

FOREIGN = Evidence(
    corpus_bytes=2_700_000,
    bits_per_byte=3.0,
    bytes_per_token=2.5,
    bytes_per_character=1.0,
    steps=1000,
    tokens_a_step=512,
    chat=False,
    changeable=True,
)


@pytest.mark.parametrize(
    ("change", "mode", "guided", "reason"),
    [
        ({}, "replace", True, "2,700 kB of text is enough"),
        ({"steps": None}, "replace", True, "hardly knows"),
        ({"bits_per_byte": 1.3, "bytes_per_character": 2.0}, "replace", True, "hardly knows"),
        ({"corpus_bytes": 100_000}, "keep", False, "too little"),
        ({"corpus_bytes": 100_000, "bytes_per_token": 1.4}, "extend", False, "wastes"),
        ({"bits_per_byte": 1.1}, "keep", False, "knows this language already"),
        ({"chat": True}, "extend", False, "chat model"),
        ({"steps": 10}, "keep", True, "about 10 steps"),
        ({"changeable": False}, "keep", True, "Only BPE"),
    ],
)
def test_auto_goes_by_the_corpus_the_model_and_the_budget(change, mode, guided, reason):
    choice = choose_vocabulary(replace(FOREIGN, **change), TransferOptions())
    assert (choice.mode, choice.guided) == (mode, guided)
    assert reason in choice.reason


def test_a_given_size_is_never_ignored():
    choice = choose_vocabulary(replace(FOREIGN, corpus_bytes=50_000, steps=5), TransferOptions(vocabulary_size=700))
    assert (choice.mode, choice.size) == ("extend", 700)


def test_a_chat_model_gets_no_more_new_tokens_than_its_budget_can_teach():
    sizes = [
        choose_vocabulary(replace(FOREIGN, chat=True, steps=steps), TransferOptions()).size for steps in (200, None)
    ]
    assert sizes == [1000, 14_800]
