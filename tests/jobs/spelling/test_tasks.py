from collections import Counter

import pytest

from lmgraft import EvaluateOptions, InputError, evaluate
from lmgraft.jobs.spelling.completion import Prefixes
from lmgraft.jobs.spelling.lexicon import Lexicon
from lmgraft.jobs.spelling.tasks import KeystrokesSaved, offered_by_frequency


def test_a_tap_costs_a_key_and_writes_the_word_and_its_space():
    lexicon = Lexicon(Counter({"og": 9, "en": 8, "at": 7, "hånd": 2, "hund": 1}))
    task = KeystrokesSaved("text", ["en hånd og kat, hund."], lexicon)
    # "en " and "og " take one key for three, "hånd " two for five, and "hund" two for four; "kat" is not offered.
    assert task.saved(offered_by_frequency(Prefixes(lexicon))).value == pytest.approx((2 + 3 + 2 + 2) / 21)


def test_evaluate_scores_both_beside_what_frequency_alone_gives(ngram, corpus, tiny_model, tmp_path):
    (text := tmp_path / "test.txt").write_text("Hun får en gave.\nHan ser sin far.\n" * 4, "utf-8")
    ours, untrained = evaluate([ngram, tiny_model()], text, words=corpus).results
    _, saved, restored = ours.tasks
    assert (saved.task, restored.task, restored.size) == ("keystrokes_saved", "words_restored", 32)
    # By its commonest form, "far" is always the same word, and so one in eight is wrong.
    assert (restored.score, restored.chance) == (1, 7 / 8)
    assert saved.score > saved.chance + 0.05
    assert untrained.tasks[1].versus_first == "worse"
    assert evaluate(ngram, text, words=corpus, options=EvaluateOptions(limit=2)).results[0].tasks[2].size == 8


def test_words_need_a_text(ngram, corpus):
    with pytest.raises(InputError, match="--text"):
        evaluate(ngram, pairs=corpus, words=corpus)
