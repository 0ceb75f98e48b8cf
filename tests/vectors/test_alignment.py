import pytest
import torch
from torch.nn.functional import normalize

from lmgraft.vectors import alignment
from lmgraft.vectors.alignment import csls, hubness, least_squares, nearest, procrustes, refine


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def rotation(rows, columns):
    return torch.nn.init.orthogonal_(torch.empty(rows, columns))


def test_least_squares_recovers_any_linear_map():
    source, mapping = torch.randn(200, 6), torch.randn(6, 9)
    torch.testing.assert_close(least_squares(source, source @ mapping, ridge=0), mapping)


@pytest.mark.parametrize("width", [6, 9])
def test_procrustes_recovers_a_rotation_whatever_the_scale(width):
    source, turn = torch.randn(200, 6), rotation(6, width)
    torch.testing.assert_close(procrustes(source, 3 * source @ turn), turn)
    torch.testing.assert_close(procrustes(3 * source @ turn, source), turn.T)


def test_csls_in_blocks_is_the_formula_on_the_whole_matrix(monkeypatch):
    source, target = normalize(torch.randn(1500, 8)), normalize(torch.randn(1507, 8))
    monkeypatch.setattr(alignment, "BLOCK_CELLS", 100_000)
    cosine = source @ target.T
    whole = 2 * cosine - cosine.topk(10, dim=1).values.mean(1, keepdim=True) - cosine.topk(10, dim=0).values.mean(0)
    scores, rows = csls(source, target, 5, hubs=hubness(target, source))
    torch.testing.assert_close(scores, whole.topk(5).values)
    torch.testing.assert_close(whole.gather(1, rows), scores)
    assert torch.equal(nearest(source, target)[1][:, 0], cosine.argmax(1))


def test_refinement_finds_the_pairs_that_a_small_dictionary_lacks():
    source = normalize(torch.randn(500, 16))
    target = normalize(source @ rotation(16, 16) + 0.08 * torch.randn(500, 16))

    def precision(pairs):
        mapped = source @ procrustes(source[pairs[:, 0]], target[pairs[:, 1]])
        return (nearest(mapped, target)[1][:, 0] == torch.arange(500)).float().mean()

    given = torch.arange(12)[:, None].repeat(1, 2)
    assert precision(given) < 0.7
    assert precision(refine(source, target, given)) > 0.98
