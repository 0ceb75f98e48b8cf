import math
import runpy
import shutil

import pytest
import tiny
import torch
from shared_data import SHARED
from transformers import AutoModelForCausalLM, AutoTokenizer

from lmgraft import EvaluateOptions, InputError, evaluate

REFERENCE = SHARED / "tools" / "bits_per_byte.py"


def opinionated(source, folder):
    """A copy with large weights, whose scores depend on the context as a trained model's do."""
    model = AutoModelForCausalLM.from_pretrained(shutil.copytree(source, folder))
    with torch.no_grad():
        for parameter in model.parameters():
            parameter *= 10 if parameter.ndim == 2 else 1
    model.save_pretrained(folder)
    return model, AutoTokenizer.from_pretrained(folder)


@pytest.mark.skipif(not REFERENCE.exists(), reason="needs the reference scorer in ../shared")
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_bits_per_byte_equal_the_reference_scorer(family, tiny_model, danish_test, tmp_path):
    reference = runpy.run_path(str(REFERENCE))
    expected = reference["score"](
        *opinionated(tiny_model(family), tmp_path / "m"), reference["clean_text"](danish_test)
    )
    (score,) = evaluate(tmp_path / "m", danish_test).results
    assert score.bits_per_byte == pytest.approx(expected["bits_per_byte"], rel=1e-5)
    assert (score.tokens, score.lossless) == (expected["tokens"], expected["lossless"])


def test_a_wide_context_scores_a_text_in_one_piece(tiny_model, tmp_path):
    text = "Æbletræet står på bakken.\n" * 16
    (tmp_path / "text.txt").write_text(text, "utf-8")
    model, tokenizer = opinionated(tiny_model(), tmp_path / "m")
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer(text).input_ids]])
    assert 256 < ids.shape[1] < 512
    nats = model(ids, labels=ids).loss.item()

    (score,) = evaluate(tmp_path / "m", tmp_path / "text.txt", options=EvaluateOptions(context=512)).results
    assert score.perplexity_per_token == pytest.approx(math.exp(nats), rel=1e-4)
    assert score.perplexity_per_word == pytest.approx(math.exp(nats * score.tokens / 64), rel=1e-3)
    assert score.bits_per_byte == pytest.approx(nats * score.tokens / math.log(2) / len(text.encode()), rel=1e-5)


def test_a_context_beyond_the_model_is_refused(tiny_model, danish_test):
    with pytest.raises(InputError, match="at most 512"):
        evaluate(tiny_model(), danish_test, options=EvaluateOptions(context=600))
