"""Short runs on real models, which are downloaded on first use."""

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from lmgraft import TransferOptions, evaluate, load_model, read_corpus, transfer
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.choice import source_weight
from lmgraft.jobs.grafting.zero_shot.source_language import study_source, token_texts
from lmgraft.training.run import Run


def test_a_seeded_transfer_is_as_good_as_it_was(danish_test, tmp_path):
    """With new inputs shuffled it starts at 2.82. Without the replay loss it ends at 2.61, with English 1.8% worse."""
    source, texts = "distilbert/distilgpt2", [danish_test, sample_path("en.test.txt")]
    options = TransferOptions(steps=24, context=64, batch_size=8, vocabulary="extend", precision="fp32", device="cpu")
    training = transfer(source, sample_path("da.train.txt"), out=tmp_path, options=options, report=False).training
    assert training.curve[0].bits_per_byte < 2.79
    assert training.bits_per_byte < 2.60

    after, before = ([task.score for task in each.tasks] for each in evaluate([tmp_path, source], texts).results)
    assert after[0] < 0.86 * before[0]
    assert after[1] < 1.014 * before[1]


def test_the_source_outweighs_the_n_grams_only_in_a_language_that_it_knows():
    source = load_model("distilbert/distilgpt2")

    def weight(name):
        split = read_corpus(sample_path(name)).split()
        ids = torch.tensor(source.tokenizer.encode(split.validation.text()))
        return source_weight(source.log_probs(ids), ids, source.tokenizer, split.train)

    assert weight("da.train.txt") < 0.25 < 0.75 < weight("en.test.txt")


@pytest.mark.parametrize(
    ("model", "vocabulary"), [("distilbert/distilgpt2", "replace"), ("HuggingFaceTB/SmolLM2-135M", "auto")]
)
def test_a_few_steps_help_and_the_result_survives_half_precision(model, vocabulary, danish, danish_test, tmp_path):
    options = TransferOptions(steps=16, context=64, batch_size=4, vocabulary=vocabulary)
    training = transfer(model, danish, out=tmp_path, options=options, report=False).training
    assert training.bits_per_byte < training.untouched_bits_per_byte

    assert load_model(tmp_path).caches

    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    ids = tokenizer(danish_test.read_text("utf-8"), return_tensors="pt").input_ids[:, :768]
    with torch.no_grad():
        full, half = (
            AutoModelForCausalLM.from_pretrained(tmp_path, dtype=dtype)(ids, labels=ids).loss.item()
            for dtype in (torch.float32, torch.bfloat16)
        )
    assert half == pytest.approx(full, rel=0.02)


def test_runs_of_blank_lines_do_not_make_the_line_end_the_commonest_token():
    source = load_model("distilbert/distilgpt2")
    texts = token_texts(source.tokenizer)
    frequencies = study_source(source, texts, Run()).frequencies
    assert 0.002 < frequencies[texts.index("\n")] < frequencies[texts.index(" the")]
