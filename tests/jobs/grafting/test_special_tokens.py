from transformers import Gemma3Config, GenerationConfig

from lmgraft.jobs.grafting.special_tokens import configured_ids, inserted_ids, move_configured_ids, move_inserted_ids

MOVED = {1: 11, 2: 12, 3: 13}


def test_generation_settings_follow_their_tokens_and_lose_those_that_are_gone():
    config = GenerationConfig(
        bos_token_id=1,
        eos_token_id=[2, 9, 3],
        pad_token_id=9,
        forced_eos_token_id=2,
        suppress_tokens=[3, 9],
        begin_suppress_tokens=[9],
        bad_words_ids=[[1, 2], [1, 9]],
        sequence_bias=[[[1, 3], -2.0], [[9], 1.0]],
        max_new_tokens=3,
    )
    assert configured_ids(config) == {1, 2, 3, 9}
    move_configured_ids(config, MOVED)
    assert (config.bos_token_id, config.eos_token_id, config.pad_token_id) == (11, [12, 13], None)
    assert (config.forced_eos_token_id, config.suppress_tokens, config.begin_suppress_tokens) == (12, [13], None)
    assert (config.bad_words_ids, config.sequence_bias) == ([[11, 12]], [[[11, 13], -2.0]])
    assert config.max_new_tokens == 3


def test_nested_configs_are_moved():
    config = Gemma3Config(text_config={"eos_token_id": [1, 2]}, image_token_index=3)
    move_configured_ids(config, MOVED)
    assert (config.text_config.eos_token_id, config.image_token_index) == ([11, 12], 13)


def test_roberta_style_post_processor_is_moved():
    processor = {"type": "RobertaProcessing", "cls": ["<s>", 1], "sep": ["</s>", 2]}
    move_inserted_ids(processor, MOVED)
    assert inserted_ids(processor) == {11, 12}
