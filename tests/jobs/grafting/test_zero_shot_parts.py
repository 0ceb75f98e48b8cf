from dataclasses import replace

import cipher
import pytest
import torch

from lmgraft.jobs.grafting.material import Words
from lmgraft.jobs.grafting.zero_shot.bridge import build_bridge
from lmgraft.jobs.grafting.zero_shot.calibration import calibrate
from lmgraft.jobs.grafting.zero_shot.embeddings import describe_tokens, input_embeddings
from lmgraft.jobs.grafting.zero_shot.phrases import counted_expressions, phrased_tokens
from lmgraft.jobs.grafting.zero_shot.word_list import list_words, zipf_shares
from lmgraft.models.loading import load_pretrained
from lmgraft.training.run import Run
from lmgraft.vectors.dictionary import read_dictionary
from lmgraft.vectors.files import read_vectors
from lmgraft.vectors.table import WordVectors


def word_list(*entries):
    return list_words(WordVectors(list(entries), torch.eye(len(entries))))


@pytest.fixture(scope="module")
def bridge(tmp_path_factory):
    files = cipher.save_files(tmp_path_factory.mktemp("cipher"))
    vectors, pairs = read_vectors(files.vectors), read_dictionary(files.dictionary)
    words = Words(vectors=vectors, pairs=pairs, vectors_name="words.vec", dictionary_name="pairs.txt")
    source = load_pretrained(str(files.model), device=torch.device("cpu"))
    return build_bridge(source, words, refine=True, run=Run())


def test_words_that_the_dictionary_lacks_are_translated(bridge):
    unlisted = cipher.WORDS[4::5]
    found = [bridge.language.words[bridge.lexicon.best[bridge.words.index[cipher.CIPHER[word]]]] for word in unlisted]
    assert sum(a == b for a, b in zip(found, unlisted, strict=True)) >= 0.8 * len(unlisted)


def test_a_word_that_means_a_phrase_is_read_as_its_words(bridge):
    (first, second), target = bridge.language.words[:2], cipher.CIPHER[cipher.WORDS[4]]
    bridge = replace(bridge, pairs=[(f"{first} {second}", target)])
    tokens = describe_tokens([f" {target}", "."], [[1], [2]], torch.ones(2), bridge.words)
    embedding = torch.randn(len(bridge.language.texts), 8, generator=torch.Generator().manual_seed(0))
    found, _ = input_embeddings(embedding, tokens, phrased_tokens(bridge, tokens, []), bridge)
    spelt = embedding[[bridge.language.texts.index(f" {word}") for word in (first, second)]]
    assert torch.allclose(found, torch.stack([(spelt[0] + 2 * spelt[1]) / 3, embedding[2]]), atol=1e-6)


def test_an_endless_list_would_hold_all_of_a_text():
    assert zipf_shares(5_000_000).sum() == pytest.approx(1, abs=0.01)


def test_spellings_of_a_word_add_up_and_an_elided_word_finds_its_full_form():
    words, shares = word_list(",", "le", "la", "l'", "Le", "aujourd'"), zipf_shares(6)
    assert words.words == ["le", "la", "l'", "aujourd'"]
    assert words.shares[0] == pytest.approx(shares[1] + shares[4])
    assert words.in_full == {"l'": "le"}


def test_an_expression_is_not_made_a_token_if_it_would_cut_other_words():
    words = word_list("i", "dag", "går", "gården")
    assert list(counted_expressions(" i dag. i går. i gården,\n" * 9, words)) == ["i dag", "i gården"]


def test_a_calibrated_head_gives_each_token_its_prior():
    generator = torch.Generator().manual_seed(0)
    rows, states = torch.randn(20, 6, generator=generator) / 3, torch.randn(500, 6, generator=generator)
    prior = torch.linspace(0, 4, 20).softmax(0)
    targets = torch.multinomial(prior, 500, replacement=True, generator=generator)
    rows, bias = calibrate(rows, prior, torch.arange(20) % 3, states, targets)
    assert torch.allclose((states @ rows.T + bias).softmax(1).mean(0), prior, rtol=0.01)
