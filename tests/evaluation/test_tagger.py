from itertools import product

import pytest
import torch
from hypothesis import given, settings, strategies as st
from seqeval.metrics import f1_score, precision_score

from lmgraft.evaluation.crf import Crf
from lmgraft.evaluation.spans import score_tags
from lmgraft.evaluation.tagger import fit_tagger
from lmgraft.models.both_ways import BothWays
from lmgraft.training.run import Run

TAG = st.sampled_from(["O", *(f"{a}-{b}" for a in "BIES" for b in ("NP", "A-B"))])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), min_size=1, max_size=4))
def test_span_scores_are_seqevals(sentences):
    right, found = ([[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1))
    scores = score_tags(right, found)
    assert scores.f1 == pytest.approx(f1_score(right, found, zero_division=0))
    assert scores.precision == pytest.approx(precision_score(right, found, zero_division=0))


def test_bilou_tags_mark_the_spans_of_their_iob_spelling():
    right = [["U-PER", "U-PER", "B-LOC", "L-LOC", "O"]]
    assert score_tags(right, [["B-PER", "B-PER", "B-LOC", "I-LOC", "O"]]).f1 == 1
    assert score_tags(right, [["B-PER", "L-PER", "B-LOC", "L-LOC", "O"]]).f1 == 2 * 1 / (3 + 2)


def test_parts_of_speech_are_scored_word_by_word():
    assert score_tags([["NOUN", "NOUN", "SYM", "X"]], [["NOUN", "VERB", "SYM", "X"]]).f1 == 0.75


def test_the_crf_agrees_with_listing_every_path():
    torch.manual_seed(0)
    crf, scores, tags, lengths = Crf(3), 3 * torch.randn(3, 4, 3), torch.randint(3, (3, 4)), [4, 2, 1]
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    inside, loss = torch.arange(4) < torch.tensor(lengths)[:, None], 0
    for row, length in enumerate(lengths):
        paths = list(product(range(3), repeat=length))
        totals = torch.stack(
            [
                crf.first[p[0]] + scores[row, range(length), p].sum() + crf.moves[list(p[:-1]), list(p[1:])].sum()
                for p in paths
            ]
        )
        loss -= totals.log_softmax(0)[paths.index(tuple(tags[row, :length].tolist()))].item()
        assert tuple(crf.best(scores, inside)[row, :length].tolist()) == paths[totals.argmax()]
    assert crf.loss(scores, tags, inside).item() == pytest.approx(loss, rel=1e-5)


def test_padded_rows_give_the_states_of_pytorchs_bidirectional_lstm():
    ours, theirs, rows = BothWays(3, 4), torch.nn.LSTM(3, 4, bidirectional=True), torch.randn(2, 5, 3)
    theirs.load_state_dict(ours.ahead.state_dict() | {f"{k}_reverse": v for k, v in ours.back.state_dict().items()})
    states = torch.cat(ours(rows, torch.tensor([5, 3])), 2)
    torch.testing.assert_close(states[1, :3], theirs(rows[1, :3])[0])


@pytest.mark.parametrize(("width", "crf", "learns"), [(16, False, True), (16, True, True), (0, False, False)])
def test_only_a_recurrent_tagger_learns_tags_that_depend_on_the_next_word(width, crf, learns):
    words = torch.randint(4, (220, 6), generator=torch.Generator().manual_seed(0))
    tags = [[*map(str, row[1:]), "0"] for row in words.tolist()]
    vectors = list(torch.eye(4).repeat(1, 4)[words])
    tagger = fit_tagger(vectors[:200], tags[:200], Run(steps=300), width=width, crf=crf)
    assert (score_tags(tags[200:], tagger.tag(vectors[200:])).accuracy > 0.9) == learns


def test_a_linear_tagger_does_not_scatter_a_rare_tag_over_unseen_words():
    vectors = torch.randn(300, 10, 768, generator=torch.Generator().manual_seed(0))
    names = torch.rand(300, 10, generator=torch.Generator().manual_seed(1)) < 0.04
    vectors[names, :100] += 1
    tags = [["B-PER" if name else "O" for name in row] for row in names.tolist()]
    tagger = fit_tagger(list(vectors[:200]), tags[:200], Run(), width=0, crf=False)
    assert score_tags(tags[200:], tagger.tag(list(vectors[200:]))).f1 > 0.9
