"""Short runs on real models, which are downloaded on first use."""

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from lmgraft import TransferOptions, transfer


@pytest.mark.parametrize(
    ("model", "vocabulary"), [("distilbert/distilgpt2", "replace"), ("HuggingFaceTB/SmolLM2-135M", "auto")]
)
def test_a_few_steps_help_and_the_result_survives_half_precision(model, vocabulary, danish, danish_test, tmp_path):
    options = TransferOptions(steps=16, context=64, batch_size=4, vocabulary=vocabulary)
    training = transfer(model, danish, out=tmp_path, options=options, report=False).training
    assert training.bits_per_byte < training.untouched_bits_per_byte

    ids = AutoTokenizer.from_pretrained(tmp_path)(danish_test.read_text("utf-8"), return_tensors="pt").input_ids[
        :, :128
    ]
    full, half = (
        AutoModelForCausalLM.from_pretrained(tmp_path, dtype=dtype)(ids, labels=ids).loss.item()
        for dtype in (torch.float32, torch.bfloat16)
    )
    assert half == pytest.approx(full, rel=0.02)
