import pytest

from lmgraft.jobs.grafting.report.verdict import verdict


def said(untouched, kneser_ney, lstm, overlap=0.0, lossy=()):
    return verdict({"transferred": 1.0, "untouched": untouched, "kneser_ney": kneser_ney, "lstm": lstm}, overlap, lossy)


def test_a_win_gives_each_margin():
    assert said(2, 1.25, 1.6) == (
        "The transferred model wins. It beats the base model by 50.0%, the n-gram by 20.0% and the LSTM by 37.5%."
    )


def test_a_loss_to_the_n_gram_is_said_first():
    assert said(2, 0.8, 0.9).startswith("The n-gram wins.")
    assert "trails the n-gram by 25.0% and the LSTM by 11.1%" in said(2, 0.8, 0.9)


@pytest.mark.parametrize("lstm", [0.995, 1.005])
def test_a_gap_under_one_percent_is_no_win(lstm):
    assert said(2, 2, lstm).startswith("No clear winner.")


def test_what_flatters_a_score_is_said():
    assert "30% of this text stands in the corpus" in said(2, 2, 2, overlap=0.3)
    assert "base vocabulary cannot spell" in said(2, 2, 2, lossy=["untouched"])
