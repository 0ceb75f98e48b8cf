import numpy as np
import pytest
import tiny
import torch

from lmgraft import load_model
from lmgraft.decoding.pieces import Pieces
from lmgraft.jobs.spelling.continuations import Continuations, joint
from lmgraft.jobs.spelling.trees import AtOnce, InSteps, tree_reader

WORDS = [" hund", " hunde", " hånd og mund", " en", " ẹ̀kọ́"]


def one_by_one(model, context, row, ending):
    ids = torch.tensor([*context, *row])
    score = model.log_probs(ids[1:])[-len(row) :].sum()
    ends = model.step(ids[None], None)[0][0, ~Pieces(model.tokenizer).joining].logsumexp(0)
    return float(score + ending * ends)


def assert_scores_are_the_models(model):
    continuations = Continuations(model)
    rows = continuations.encode("a", WORDS)
    # A text that grows, is cut back and is replaced, as under someone's fingers.
    for text, ending in [("Han ser", True), ("Han ser en", False), ("Han", True), ("Nu\nog", False), ("", True)]:
        context = continuations.context(text)
        expected = [one_by_one(model, context, row, ending) for row in rows]
        assert continuations.score(context, rows, ending=ending) == pytest.approx(expected, abs=2e-3)
        following = model.step(torch.tensor([context]), None)[0][0]
        assert np.allclose(continuations.following(context), following, atol=2e-3)


@pytest.mark.parametrize(
    ("kind", "unit"), [("ngram", "bpe"), ("ngram", "word"), ("ngram", "char"), ("lstm", "bpe"), ("feedforward", "bpe")]
)
def test_rows_scored_together_get_what_each_gets_alone(kind, unit, trained):
    assert_scores_are_the_models(load_model(trained(kind, unit)))


@pytest.mark.parametrize(("family", "reader"), [("gpt2", AtOnce), ("llama2", AtOnce), ("gemma2", InSteps)])
def test_so_they_do_with_a_transformer(family, reader, tmp_path):
    model = load_model(tiny.save_model(family, tmp_path, lively=True), device="cpu", precision="fp32")
    assert type(tree_reader(model)) is reader
    assert_scores_are_the_models(model)


@pytest.mark.parametrize("unit", ["bpe", "word", "char", "wordpiece"])
@pytest.mark.parametrize(("before", "gap"), [("Hun så", " "), ("Hun så.\n", ""), ("", ""), ("Hun så (", "")])
def test_a_word_has_the_tokens_that_it_has_in_the_whole_text(unit, before, gap, trained):
    continuations = Continuations(load_model(trained("ngram", unit)))
    found = [*continuations.context(before)[1:], *continuations.piece(joint(before, gap), gap + "skolen")]
    assert found == continuations.tokenizer.encode(before + gap + "skolen")
