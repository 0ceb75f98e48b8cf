"""Short runs on real models, which are downloaded on first use."""

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from lmgraft import TransferOptions, evaluate, load_model, read_corpus, transfer
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.backbone import find_backbone
from lmgraft.jobs.grafting.base_model import MOST_ROUNDING
from lmgraft.jobs.grafting.evidence import base_weight, rounding_cost
from lmgraft.jobs.grafting.zero_shot.source_language import study_base, token_texts
from lmgraft.training.run import Run


def test_the_default_transfer_beats_plain_training_on_as_many_tokens_and_keeps_its_english(danish_test, tmp_path):
    """The baseline is the textbook recipe at its best rate, with a tenth of English."""
    name, texts = "EleutherAI/pythia-14m", [danish_test, sample_path("en.test.txt")]
    corpus, options = sample_path("da.train.txt"), TransferOptions(tokens=20 * 512, device="cpu")
    result = transfer(name, corpus, out=tmp_path, options=options, report=False)
    assert result.training.tokens == 20 * 512

    def plainly_trained(rate):
        model = load_model(name, device="cpu")
        own, english = (
            torch.tensor(model.tokenizer.encode(read_corpus(each).text())).unfold(0, 256, 256)
            for each in (corpus, sample_path("en.txt"))
        )
        sequences = torch.cat([own[torch.arange(36) % len(own)], english[torch.arange(4) % len(english)]])
        optimizer = torch.optim.AdamW(model.network.requires_grad_().parameters(), rate, weight_decay=0, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 3, 1 - step / 20))
        for batch in sequences[torch.randperm(40, generator=torch.Generator().manual_seed(0))].split(2):
            model.network(batch, labels=batch).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.network.parameters(), 1)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        return model

    models = [tmp_path, name, *map(plainly_trained, (5e-5, 2e-4))]
    ours, base, *plain = ([task.score for task in each.tasks] for each in evaluate(models, texts).results)
    assert ours[0] < min(each[0] for each in plain) < base[0]
    assert ours[1] < 1.03 * base[1]


def test_the_base_model_outweighs_the_n_grams_only_in_a_language_that_it_knows():
    source = load_model("distilbert/distilgpt2")

    def weight(name):
        split = read_corpus(sample_path(name)).split()
        ids = torch.tensor(source.tokenizer.encode(split.validation.text()))
        return base_weight(source.log_probs(ids), ids, source.tokenizer, split.train)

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
    frequencies = study_base(source, texts, Run()).frequencies
    assert 0.002 < frequencies[texts.index("\n")] < frequencies[texts.index(" the")]


def test_pythia_bears_bf16_once_its_attention_is_exact():
    base = load_model("EleutherAI/pythia-14m", device="cpu")
    backbone, run = find_backbone(base, 128), Run(precision=torch.bfloat16)
    whole = rounding_cost(base, backbone, run)
    backbone.keep_exact(True)
    assert rounding_cost(base, backbone, run) < MOST_ROUNDING / 10 < MOST_ROUNDING < whole
