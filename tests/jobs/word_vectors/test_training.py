import random
import time
from collections import Counter

import pytest
import torch
from torch.nn.functional import normalize

from lmgraft import InputError
from lmgraft.jobs.word_vectors import glove, training
from lmgraft.jobs.word_vectors.training import train_vectors
from lmgraft.text.corpus import Corpus
from lmgraft.training.run import Run
from lmgraft.vectors.options import TrainVectorsOptions
from lmgraft.vectors.sentences import number_words

KINDS = ["skipgram", "cbow", "fasttext", "glove"]
TOPIC = {chr(0x3B1 + n) + chr(0x430 + m): n for n in range(8) for m in range(8)}


@pytest.fixture(scope="module")
def corpus():
    """Each line draws its words from one topic."""
    draw = random.Random(0)
    topics = [[word for word in TOPIC if TOPIC[word] == n] for n in range(8)]
    return Corpus.from_texts(" ".join(draw.choices(draw.choice(topics), k=8)) for _ in range(1000))


def options(kind):
    if kind != "glove":
        pytest.importorskip("gensim")
    return TrainVectorsOptions(kind=kind, dimensions=16)


@pytest.mark.parametrize("kind", KINDS)
def test_words_of_one_topic_come_together_and_a_run_repeats(corpus, kind):
    vectors, again, other = (train_vectors(corpus, options(kind), Run(steps=25, seed=seed)) for seed in (0, 0, 1))
    counts = Counter(corpus.text().split())
    assert [counts[word] for word in vectors.words] == sorted(counts.values(), reverse=True)
    neighbours = (normalize(vectors.matrix) @ normalize(vectors.matrix).T).fill_diagonal_(-1).argmax(1)
    assert [TOPIC[vectors.words[row]] for row in neighbours] == [TOPIC[word] for word in vectors.words]
    assert torch.equal(vectors.matrix, again.matrix)
    assert not torch.equal(vectors.matrix, other.matrix)


@pytest.mark.parametrize("kind", ["cbow", "glove"])
def test_a_deadline_that_has_passed_ends_training_early(corpus, kind):
    run = Run(steps=1000, deadline=time.monotonic())
    assert training.fit_vectors(training.read_sentences(corpus, options(kind), run), options(kind), run)[1] < 30


@pytest.mark.parametrize("chunk", [2, 100])
def test_cooccurrences_fall_with_distance_and_stop_at_the_line_end(monkeypatch, chunk):
    monkeypatch.setattr(glove, "CHUNK_WORDS", chunk)
    sentences = number_words([["a", "b", "rare", "a", "c"], ["alone"], ["c", "b"]], min_count=2)
    pairs, counts = glove.cooccurrences(sentences, 2, Run())
    found = {sentences.words[i] + sentences.words[j]: n for i, j, n in zip(*pairs, counts.tolist(), strict=True)}
    assert found == {"aa": 1 / 2 + 1 / 2, "ab": 1 + 1, "ac": 1, "bc": 1 / 2 + 1}


@pytest.mark.parametrize(("texts", "message"), [(["too short"], "0 words"), (list(TOPIC) * 3, "one word a line")])
def test_a_corpus_that_cannot_give_vectors_is_refused(texts, message):
    with pytest.raises(InputError, match=message):
        train_vectors(Corpus.from_texts(texts), options("glove"), Run())
