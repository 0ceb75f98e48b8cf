"""The rules of the recipe, from 14 M to 8 B parameters and from 100 kB to 100 million tokens."""

from dataclasses import replace
from itertools import pairwise, product

import pytest
from shapes import shape_of

from lmgraft import InputError, TransferOptions
from lmgraft.jobs.grafting.planning import Budget, Evidence, Speed, plan, seconds

MODELS = ["14M", "135M", "1.7B", "8B"]
FOREIGN = Evidence(
    corpus_bytes=3_000_000, validation_bytes=30_000, bytes_per_token=2.5, bits_per_byte=3, base_weight=0.07
)
SETTINGS = {
    "little time": (FOREIGN, {"tokens": 50_000}),
    "little text": (replace(FOREIGN, corpus_bytes=100_000, validation_bytes=5000, counted_bytes=100_000), {}),
    "much of both": (replace(FOREIGN, corpus_bytes=500_000_000, validation_bytes=10**6), {"tokens": 10**8}),
}


def planned(model="135M", evidence=FOREIGN, overrides=None, **options):
    return plan(shape_of(model), evidence, Budget(gpu=model[-1] == "B"), TransferOptions(**options), overrides or {})


def in_setting(model, setting, **change):
    evidence, options = SETTINGS[setting]
    return planned(model, replace(evidence, **change), **options)


# By the rules in docs/recipe.md. Ten epochs of 100 kB are 360,000 tokens.
# A step has 512 tokens on a CPU and 1,024 on a GPU, or 512 √(tokens / 100,000) = 16,190
# at 100 M. New tokens are 50,000 / 40 and 100,000 / 250, to the nearest hundred. Validation has 1,200 + tokens / 150,
# up to all that is held out. Qwen3-1.7B's head is 18% of it, so a long run leaves it tied.
@pytest.mark.parametrize(
    ("model", "setting", "context", "batch_size", "added", "validation", "backbone", "fitted_head"),
    [
        ("14M", "little time", 256, 2, 1300, 1535, "full", True),
        ("135M", "little time", 256, 2, 1300, 1535, "full", True),
        ("1.7B", "little time", 256, 4, 1300, 1535, "lora", True),
        ("8B", "little time", 256, 4, 1300, 1535, "lora", True),
        ("14M", "little text", 256, 3, 400, 2000, "full", True),
        ("135M", "little text", 256, 3, 400, 2000, "full", True),
        ("1.7B", "little text", 256, 4, 400, 2000, "lora", True),
        ("8B", "little text", 256, 4, 400, 2000, "lora", True),
        ("14M", "much of both", 2048, 7, 16_000, 400_000, "full", True),
        ("135M", "much of both", 2048, 7, 16_000, 400_000, "full", True),
        ("1.7B", "much of both", 2048, 7, 16_000, 400_000, "lora", False),
        ("8B", "much of both", 2048, 7, 16_000, 400_000, "lora", True),
    ],
)
def test_the_table(model, setting, context, batch_size, added, validation, backbone, fitted_head):
    recipe = in_setting(model, setting)
    assert (recipe.context, recipe.batch_size, recipe.vocabulary_size) == (context, batch_size, added)
    assert (recipe.backbone, recipe.fitted_head) == (backbone, fitted_head)
    assert recipe.validation_tokens == pytest.approx(validation, rel=0.01)
    assert sum(part.share for part in recipe.mixture) == pytest.approx(1)


@pytest.mark.parametrize(("model", "setting"), list(product(MODELS, SETTINGS)))
def test_only_a_scarce_corpus_is_read_more_than_four_times_however_short_the_users_other_texts(model, setting):
    pairs = {"parallel": 4000, "translation": 30_000}
    for others in ({}, {"kept": 2000, "chat": 3000}, pairs):
        corpus, *parts = (recipe := in_setting(model, setting, chats=True, other_tokens=others)).mixture
        assert {part.kind for part in parts} >= {"replay", "replies", *others}
        assert max(part.repeats for part in parts) <= 4
        assert corpus.repeats <= 4 or (setting == "little text" and recipe.respelt_words > 0.7)


def test_pairs_are_read_before_any_text_is_back_translated():
    def with_pairs(tokens, **change):
        evidence = replace(FOREIGN, other_tokens={"parallel": 50_000, "translation": 300_000}, pair_tokens=30, **change)
        return planned(evidence=replace(evidence, corpus_bytes=change.get("corpus_bytes", 10**8)), tokens=tokens)

    short, long = with_pairs(500_000), with_pairs(5_000_000)
    assert (short.share_of("back_translation"), short.vocabulary) == (0, "keep")
    assert short.share_of("translation") == pytest.approx(0.875 * 0.94 / 2)
    assert (long.share_of("back_translation"), long.vocabulary) == (0.15, "extend")
    assert with_pairs(5_000_000, chats=True).share_of("instructions") == pytest.approx(0.15 * 0.75)
    alone = with_pairs(500_000, corpus_bytes=125_000, paired_only=True)
    assert alone.share_of("translation") == pytest.approx(6 * alone.share_of("corpus"))


@pytest.mark.parametrize("model", ["1.7B", "8B"])
def test_a_long_run_on_a_chat_model_does_no_harm(model):
    recipe, shape = in_setting(model, "much of both", chats=True), shape_of(model)
    assert recipe.share_of("replay", "replies") == pytest.approx(0.25)
    assert recipe.softmax_samples > 0.45 * shape.vocabulary
    untied = shape.vocabulary * (shape.tied and recipe.fitted_head)
    assert (untied + 2 * recipe.vocabulary_size) * shape.hidden_size < 0.04 * shape.parameters
    assert recipe.long_context == 2048
    assert 1e-4 < recipe.learning_rate < 5e-4  # as is customary for LoRA


@pytest.mark.parametrize("given", [{"tokens": 5_000_000}, {"steps": 10_000}, {"steps": 1500, "batch_size": 8}])
def test_from_five_million_tokens_the_context_is_at_least_1024(given):
    recipe = planned(evidence=replace(FOREIGN, corpus_bytes=10**8), **given)
    assert recipe.tokens >= 5_000_000
    assert recipe.context >= 1024


def test_a_large_batch_does_not_shorten_the_run():
    assert planned(batch_size=256).tokens == pytest.approx(planned().tokens, rel=0.05)


def test_the_context_holds_the_conversations():
    talks = replace(FOREIGN, other_tokens={"chat": 10**5}, longest_conversation=700)
    assert planned(evidence=talks, tokens=50_000).context == 1024


def test_the_heads_rates_fall_with_the_hidden_size():
    small, large = (in_setting(model, "little text") for model in ("14M", "135M"))
    assert small.head_rate / large.head_rate == pytest.approx(576 / 128)
    assert small.head_warmup_rate / large.head_warmup_rate == pytest.approx(576 / 128)


def test_a_plain_head_learns_more_slowly_from_large_hidden_states():
    usual, large = (planned(evidence=replace(FOREIGN, bits_per_byte=1.1, state_norm=norm)) for norm in (900, 9000))
    assert not usual.fitted_head
    assert usual.head_rate / large.head_rate == pytest.approx(9)


def test_a_scarce_corpus_gets_more_epochs_and_more_noise_with_more_time():
    evidence = SETTINGS["little text"][0]
    runs = [planned(evidence=evidence, **given) for given in ({"tokens": 70_000}, {}, {"minutes": 600})]
    assert [round(each.mixture[0].repeats) for each in runs] == [2, 10, 29]
    assert 0 == runs[0].swapped_words < 0.4 < runs[1].swapped_words < runs[2].swapped_words < 0.55
    assert runs[2].embedding_rate < runs[1].embedding_rate < runs[0].embedding_rate


@pytest.mark.parametrize("change", [{"corpus_bytes": 500_000_000}, {"base_weight": 0.6}, {"bits_per_byte": 1.1}])
def test_ample_text_or_a_language_that_the_model_knows_gets_three_epochs_and_no_noise(change):
    recipe = planned(evidence=replace(FOREIGN, **change))
    assert recipe.epochs == 3
    assert recipe.respelt_words == recipe.swapped_words == 0


def test_a_budget_of_time_is_filled_with_the_set_up_counted():
    speed, shape = Speed(forward=1e-5, backward=2e-5, logit=1e-9, step=0.01, byte=1e-6), shape_of("135M")
    budget = Budget(seconds=60, speed=speed, gpu=True)
    recipe = plan(shape, replace(FOREIGN, corpus_bytes=10**9), budget, TransferOptions(minutes=1), {})
    assert 57 < seconds(recipe, shape, budget) <= 60
    assert recipe.tokens * 3e-5 + recipe.corpus_bytes * 1e-6 < 60


@pytest.mark.parametrize(
    ("change", "tokens", "mode", "reason"),
    [
        ({}, 80_000, "extend", "2.5 bytes a token"),
        ({"bits_per_byte": 1.5, "bytes_per_character": 2.0}, 80_000, "extend", "can teach"),
        ({"bits_per_byte": 1.1}, 80_000, "keep", "more text or time"),
        ({"bits_per_byte": 1.1, "bytes_per_token": 1.4}, 80_000, "extend", "1.4 bytes a token"),
        ({"base_weight": 0.5}, 80_000, "keep", "more text or time"),
        ({"base_weight": 0.5, "corpus_bytes": 10**8}, 10**7, "extend", "can teach"),
        ({"base_weight": 0.5}, 10**7, "keep", "more text or time"),
        ({}, 10_000, "keep", "more text or time"),
        ({"corpus_bytes": 11_000}, 80_000, "keep", "too small"),
        ({}, 1000, "keep", "too small"),
        ({"must_keep": "It is no BPE"}, 80_000, "keep", "no BPE"),
    ],
)
def test_auto_goes_by_the_corpus_the_model_and_the_budget(change, tokens, mode, reason):
    recipe = planned(evidence=replace(FOREIGN, **change), tokens=tokens)
    assert recipe.vocabulary == mode
    assert reason in recipe.reason


@pytest.mark.parametrize("weight", [0.05, 0.15, 0.25, 0.6])
def test_more_text_never_brings_fewer_new_tokens(weight):
    sizes = (round(10_000 * 1.5**power) for power in range(24))
    added = [
        planned(evidence=replace(FOREIGN, corpus_bytes=each, base_weight=weight)).vocabulary_size for each in sizes
    ]
    assert all((less or 0) <= (more or 0) for less, more in pairwise(added))
    assert (added[0], added[-1]) == (None, 16_000)


def test_a_short_run_is_gentle_with_a_language_that_the_base_model_half_knows():
    new, known = (
        planned(evidence=replace(FOREIGN, base_weight=w), tokens=70_000, vocabulary="keep") for w in (0.07, 0.6)
    )
    assert known.embedding_rate < new.embedding_rate / 2
    assert known.learning_rate < new.learning_rate / 2
    assert (known.exact_soft_labels, new.exact_soft_labels) == (True, False)
    assert known.head_warmup_soft_label_weight > 2 * new.head_warmup_soft_label_weight


def test_exact_soft_labels_need_the_base_model_that_replay_holds():
    assert not planned(overrides={"exact_soft_labels": True}, replay_share=0).exact_soft_labels


def test_the_outer_layers_learn_faster_where_they_train_alone():
    outer, whole = (planned(tokens=100_000, overrides={"trained_layers": share}) for share in (0.5, 1))
    assert outer.learning_rate == pytest.approx(2.5 * whole.learning_rate)
    assert outer.replay_weight == pytest.approx(2.5**0.5 * whole.replay_weight)
    assert (outer.mixture[1].repeats, whole.mixture[1].repeats) == (1, 2)


def test_what_is_given_stands():
    assert planned(evidence=replace(FOREIGN, corpus_bytes=11_000), vocabulary_size=700).vocabulary_size == 700
    kept = planned(evidence=replace(FOREIGN, other_tokens={"kept": 100}), keep_text="en.txt", keep_share=0.3)
    assert kept.share_of("kept") == 0.3
    assert planned(overrides={"learning_rate": 1e-6}) == replace(planned(), learning_rate=1e-6)


@pytest.mark.parametrize(("core", "rate"), [("full", "learning_rate"), ("frozen", "embedding_rate")])
def test_the_other_rates_fall_with_the_learning_rate_and_do_not_rise(core, rate):
    usual = planned(core=core)
    assert planned(core=core, learning_rate=0.01) == replace(usual, **{rate: 0.01})
    assert planned(core=core, learning_rate=getattr(usual, rate) / 4).head_rate == pytest.approx(usual.head_rate / 4)


def test_shares_may_come_to_nine_tenths_and_the_message_gives_their_sum():
    with pytest.raises(InputError, match=r"come to 0\.95,"):
        TransferOptions(keep_text="en.txt", chat="chat.jsonl", keep_share=0.8, chat_share=0.15)
