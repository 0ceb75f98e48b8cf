import math
import runpy
import shutil
from functools import partial

import pytest
import tiny
import torch
from shared_data import SHARED
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from lmgraft import EvaluateOptions, InputError, TransferOptions, evaluate, load_model
from lmgraft.jobs.grafting import memory
from lmgraft.jobs.grafting.planning import Budget, Evidence, plan
from lmgraft.jobs.grafting.shape import Shape
from lmgraft.models import precision
from lmgraft.training.run import silent, start_run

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


def test_several_texts_have_a_figure_each_and_one_together(tiny_model, danish_test, tmp_path):
    (english := tmp_path / "english.txt").write_text(tiny.ENGLISH)
    both = evaluate(load_model(tiny_model()), [danish_test, english])
    alone = [evaluate(tiny_model(), text) for text in (danish_test, english)]
    (score,) = both.results
    assert [(task.file, task.score) for task in score.tasks] == [(e.text, e.results[0].bits_per_byte) for e in alone]
    assert score.bits_per_byte == pytest.approx(sum(e.bytes * e.results[0].bits_per_byte for e in alone) / both.bytes)
    assert score.tasks[1].tokens_per_word == alone[1].results[0].tokens / len(tiny.ENGLISH.split())


def test_a_transformers_model_is_scored_with_its_tokenizer(tiny_model, danish_test, tmp_path):
    pair = opinionated(tiny_model("llama2"), tmp_path / "m")
    ours, saved = evaluate([pair, tmp_path / "m"], danish_test).results
    assert ours.bits_per_byte == saved.bits_per_byte == evaluate(pair, danish_test).results[0].bits_per_byte


@pytest.mark.parametrize(
    ("stored", "device", "native", "memory", "expected"),
    [
        ("bfloat16", "cuda", True, 1e11, "bfloat16"),
        ("bfloat16", "cuda", False, 1e11, "float32"),
        ("float16", "cuda", False, 1e11, "float16"),
        ("float32", "cuda", True, 1e11, "float32"),
        ("bfloat16", "cpu", True, 1e11, "float32"),
        ("bfloat16", "cpu", False, 1e5, "bfloat16"),
    ],
)
def test_the_precision_suits_the_model_and_the_device(
    stored, device, native, memory, expected, tiny_model, monkeypatch
):
    monkeypatch.setattr(precision, "memory_of", lambda device: memory)
    monkeypatch.setattr(precision, "choose_precision", lambda *_, timed: torch.bfloat16 if native else torch.float32)
    config = AutoConfig.from_pretrained(tiny_model("llama2"), dtype=stored)
    assert precision.inference_dtype(config, torch.device(device)) == getattr(torch, expected)


def test_the_memory_for_a_transfer_is_where_a_transfer_is_refused(tiny_model, trained, danish_test, monkeypatch):
    folder, options = tiny_model("llama3"), EvaluateOptions(device="cpu")
    pretrained, ngram = evaluate([folder, trained("ngram")], danish_test, options=options).results
    assert ngram.transfer_memory_bytes is None

    def transfer_within(limit):
        monkeypatch.setattr(memory, "memory_of", lambda *_: limit)
        shape, options = Shape.of(AutoConfig.from_pretrained(folder)), TransferOptions(device="cpu", tokens=10**6)
        planner = partial(plan, shape, Evidence(corpus_bytes=10**6), Budget(), overrides={})
        memory.fit_memory("tiny", shape, planner, options, start_run(options, started=0, progress=silent))

    transfer_within(pretrained.transfer_memory_bytes)
    with pytest.raises(InputError, match="needs about"):
        transfer_within(pretrained.transfer_memory_bytes - 1)
