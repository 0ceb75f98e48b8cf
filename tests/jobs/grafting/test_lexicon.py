import random

from lmgraft.jobs.grafting.start.lexicon import translation_table


def test_the_table_finds_a_cipher_whatever_the_order_of_the_words():
    draw = random.Random(0)
    english = [draw.sample(range(50), 6) for _ in range(400)]
    other = [[token + 100 for token in draw.sample(sentence, 6)] for sentence in english]
    tokens, meanings, weights = translation_table(english, other)
    sure = weights > 0.8
    assert (tokens[sure] - 100).tolist() == meanings[sure].tolist()
    assert sorted(meanings[sure].tolist()) == list(range(50))


def test_one_sighting_makes_no_sure_translation():
    _, meanings, weights = translation_table([[3]], [[7]])
    assert meanings.tolist() == [3]
    assert weights.item() <= 1 / 2
