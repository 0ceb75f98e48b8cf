from dataclasses import replace
from itertools import permutations

import pytest
import torch

from lmgraft.jobs.reordering.bigram import fit_bigram, greedy_order
from lmgraft.jobs.reordering.examples import Example, shuffled
from lmgraft.jobs.reordering.lexicon import build_lexicon
from lmgraft.jobs.reordering.network import Pointer
from lmgraft.jobs.reordering.scores import kendall_tau, score
from lmgraft.jobs.reordering.search import beam_search, consensus

SENTENCES = [tuple(text.split()) for text in ("a b c d", "a b d", "c a b a b", "b c d e")]


@pytest.fixture(scope="module")
def lexicon():
    return build_lexicon(SENTENCES, None)


def pointer(lexicon, positional):
    torch.manual_seed(0)
    network = Pointer(lexicon, positional=positional).eval().requires_grad_(False)
    for parameter in network.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    return network


@pytest.mark.parametrize("positional", [False, True])
def test_a_wide_beam_finds_every_order_with_the_probability_that_training_gives_it(lexicon, positional):
    network, words = pointer(lexicon, positional), lexicon.encode([("d", "a", "new", "b"), ("a", "b", "c", "e")])
    orders, totals = beam_search(network, words, torch.zeros(2, 4), 24)
    for row in range(2):
        assert sorted(map(tuple, orders[row].tolist())) == list(permutations(range(4)))
        assert torch.allclose(network(words[[row] * 24], orders[row]).sum(1), totals[row], atol=1e-4)
    assert totals.exp().sum(1).tolist() == pytest.approx([1, 1], abs=1e-4)


def test_no_beam_leaves_its_zone(lexicon):
    words = lexicon.encode([("d", "a", "c", "b", "a")])
    orders, totals = beam_search(pointer(lexicon, False), words, torch.tensor([[0, 0, 1, 2, 2]]), 8)
    assert set(map(tuple, orders[0].tolist())) == {(*a, 2, *b) for a in [(0, 1), (1, 0)] for b in [(3, 4), (4, 3)]}
    assert totals.isfinite().sum() == 4


def test_the_shuffle_tells_a_bag_model_nothing(lexicon):
    network, examples = pointer(lexicon, False), shuffled([SENTENCES[2]] * 6, seed=0)
    assert len({example.words for example in examples}) > 3
    assert {example.ordered for example in examples} == {SENTENCES[2]}
    totals = network(lexicon.encode([each.words for each in examples]), torch.tensor([each.order for each in examples]))
    assert torch.allclose(totals, totals[:1], atol=1e-4)


def test_a_training_sentence_is_scored_as_if_it_had_not_been_counted():
    others, own = [("a",) * 9, ("b",) * 6, *SENTENCES[:2], ("c", "c", "c")], ("a", "b", "a", "b", "c")
    with_it, without = build_lexicon([*others, own], None), build_lexicon(others, None)
    assert with_it.spellings == without.spellings
    without.unigrams[0] = len(own) + 1  # the same total, on the id that no word has
    words, order = with_it.encode([own]), torch.arange(5)[None]
    unseen = pointer(replace(without, vectors=with_it.vectors), True)(words, order)
    assert torch.allclose(pointer(with_it, True)(words, order, counted=True), unseen, atol=1e-5)
    assert not torch.allclose(pointer(with_it, True)(words, order), unseen, atol=1e-3)


def test_consensus_passes_over_a_likeliest_order_that_the_others_contradict():
    orders = torch.tensor([[[3, 2, 1, 0], [0, 1, 2, 3], [1, 0, 2, 3], [0, 2, 1, 3], [0, 1, 3, 2]]])
    # Any two words stand in rising order with a probability of at least 1 - 0.3 - 0.15.
    assert consensus(orders, torch.tensor([[0.3, 0.25, 0.15, 0.15, 0.15]]).log()).tolist() == [[0, 1, 2, 3]]


@pytest.mark.parametrize(("swap", "expected"), [(0.6, [0, 1]), (0.65, [1, 0])])
def test_a_doubtful_swap_is_not_made(swap, expected):
    # The beams have 0.8 of the vote, so a swap needs 0.5 / 0.8 = 0.625 of theirs.
    assert consensus(torch.tensor([[[1, 0], [0, 1]]]), torch.tensor([[swap, 1 - swap]]).log()).tolist() == [expected]


def test_the_bigram_baseline_follows_the_commonest_successor(lexicon):
    assert greedy_order(fit_bigram(SENTENCES, lexicon), lexicon, ("d", "b", "a", "c")) == [2, 1, 3, 0]


def test_scores_match_a_calculation_by_hand():
    assert kendall_tau([2, 0, 1], [2, 0, 1]) == 1
    assert kendall_tau([1, 0, 2], [2, 0, 1]) == -1
    # One swap among five words: 1 of 10 pairs is wrong; 2 of 4 bigrams, 1 of 3 trigrams and 0 of 2 4-grams are right.
    example = Example(tuple("abcde"), range(5))
    scored = score([example, example], [[0, 1, 2, 4, 3], range(5)])
    assert (scored.kendall_tau, scored.exact) == (pytest.approx((0.8 + 1) / 2), 0.5)
    assert scored.bleu == pytest.approx((1 * 6 / 8 * 4 / 6 * 2 / 4) ** 0.25)
