import numpy as np
import pytest
import torch
from tiny import ENGLISH
from transformers import AutoTokenizer

from lmgraft import InputError, read_corpus
from lmgraft.jobs.grafting.start import initialisations
from lmgraft.jobs.grafting.start.initialisations import (
    focus_embeddings,
    focus_vectors,
    random_embeddings,
    sparsemax,
    wechsel_embeddings,
)
from lmgraft.jobs.grafting.vocabulary import fit_vocabulary
from lmgraft.text.corpus import Corpus
from lmgraft.text.words import split_words
from lmgraft.training.run import Run
from lmgraft.vectors.sentences import number_words
from lmgraft.vectors.table import WordVectors


def noise(*shape, seed=0):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


@pytest.fixture(scope="module")
def tokenizer(tiny_model):
    return AutoTokenizer.from_pretrained(tiny_model())


@pytest.fixture(scope="module")
def source(tokenizer):
    return noise(len(tokenizer), 8) * torch.arange(1, 9) + 5


@pytest.fixture(scope="module")
def vocabulary(tokenizer, danish):
    return fit_vocabulary(tokenizer, read_corpus(danish).lines(), mode="replace", size=600)


@pytest.fixture(scope="module")
def bilingual(danish):
    """Word vectors of the two languages, and pairs of which some match only in another letter case."""
    english = number_words([split_words(ENGLISH)], min_count=1).words
    words = number_words(map(split_words, read_corpus(danish).lines()), min_count=2).words
    pairs = [(left.title(), right) for left, right in zip(english[:60], words, strict=False)]
    return (
        WordVectors(english, noise(len(english), 12, seed=1)),
        WordVectors(words, noise(len(words), 12, seed=2)),
        pairs,
    )


def test_random_embeddings_follow_each_column_of_the_source_and_keep_the_end_token(source, tokenizer, vocabulary):
    [rows] = random_embeddings([source], vocabulary, seed=0)
    assert ((rows.mean(0) - source.mean(0)).abs() < 0.2 * source.std(0)).all()
    assert rows.std(0) == pytest.approx(source.std(0), rel=0.15)
    kept = [new for old, new in vocabulary.moved.items() if torch.equal(rows[new], source[old])]
    assert kept == [vocabulary.tokenizer.eos_token_id]
    assert not torch.equal(rows, random_embeddings([source], vocabulary, seed=1)[0])


def test_an_extended_vocabulary_keeps_the_rows_that_it_had(source, tokenizer, danish, bilingual):
    extended = fit_vocabulary(tokenizer, read_corpus(danish).lines(), mode="extend", size=20)
    for [rows] in (
        random_embeddings([source], extended, seed=0),
        wechsel_embeddings([source], tokenizer, extended, *bilingual, seed=0),
    ):
        assert len(rows) == len(source) + 20
        assert torch.equal(rows[: len(source)], source)


def test_sparsemax_lowers_all_scores_alike_until_they_sum_to_one():
    # (1.0 - t) + (0.6 - t) = 1 gives t = 0.3, which 0.1 does not reach.
    assert sparsemax(torch.tensor([[0.6, 0.1, 1.0]]))[0].tolist() == pytest.approx([0.3, 0, 0.7])


def test_focus_blends_shared_tokens_by_the_sparsemax_of_their_cosines(source, tokenizer, vocabulary):
    auxiliary = WordVectors(["Ġog", "a", "b", "c"], torch.tensor([[2.0, 0], [5, 0], [3, 4], [0, 1]]))
    old, new = tokenizer.get_vocab(), vocabulary.tokenizer.get_vocab()
    inputs, outputs = focus_embeddings([source, -source], vocabulary, auxiliary, seed=0)
    # The cosines are 1, 0.6 and 0, so the weights are 0.7, 0.3 and 0.
    expected = 0.7 * source[old["a"]] + 0.3 * source[old["b"]]
    torch.testing.assert_close(inputs[new["Ġog"]], expected)
    torch.testing.assert_close(outputs[new["Ġog"]], -expected)
    assert torch.equal(inputs[new["z"]], source[old["z"]])


def test_focus_learns_a_vector_for_each_token_seen_ten_times(vocabulary):
    pytest.importorskip("gensim")
    corpus = Corpus.from_texts(["x og"] * 10 + ["z"] * 9)
    assert sorted(focus_vectors(vocabulary, corpus, Run(steps=0)).words) == ["x", "Ġog"]
    with pytest.raises(InputError, match="too small for --init focus"):
        focus_vectors(vocabulary, Corpus.from_texts(["x og"]), Run())


def test_wechsel_blends_the_nearest_source_tokens_by_a_softmax(source, tokenizer, vocabulary, monkeypatch):
    # Signs that both vocabularies spell as one token, at angles 0.25 apart; the target's are turned and reversed.
    signs = list("0123456789!#$%&()*+/<=>?")
    angles = 0.25 * torch.arange(len(signs))
    english = WordVectors(signs, torch.stack([angles.cos(), angles.sin()], 1))
    target = WordVectors(signs[::-1], torch.stack([(angles + 1).cos(), (angles + 1).sin()], 1))
    old, new = tokenizer.get_vocab(), vocabulary.tokenizer.get_vocab()
    monkeypatch.setattr(initialisations, "WECHSEL_NEIGHBOURS", 3)
    pairs = list(zip(signs, signs[::-1], strict=True))
    [rows] = wechsel_embeddings([source], tokenizer, vocabulary, english, target, pairs, seed=0)
    weights = torch.tensor([np.cos(0.25) / 0.1, 1 / 0.1, np.cos(0.25) / 0.1]).softmax(0).float()
    torch.testing.assert_close(rows[new["9"]], weights @ source[[old[sign] for sign in signs[13:16]]])


def test_wechsel_refuses_swapped_columns(source, tokenizer, vocabulary, bilingual):
    english, target, pairs = bilingual
    swapped = [pair[::-1] for pair in pairs]
    with pytest.raises(InputError, match=r"da-en\.txt seems to have its columns swapped"):
        wechsel_embeddings([source], tokenizer, vocabulary, english, target, swapped, seed=0, dictionary="da-en.txt")


def test_focus_agrees_with_the_deepfocus_package(source, tokenizer, vocabulary, monkeypatch):
    package = pytest.importorskip("deepfocus.focus", reason="the package is not installed; see docs/initialisations.md")
    # The package matches tokens by their decoded text, which confuses parts of characters and kinds of white space.
    texts = {name: vocabulary.tokenizer.decode(index) for name, index in vocabulary.tokenizer.get_vocab().items()}
    names = sorted(name for name, text in texts.items() if text.strip() and "\ufffd" not in text)
    auxiliary = WordVectors(names, noise(len(names), 12))
    table = dict(zip(names, auxiliary.matrix.numpy(), strict=True))
    monkeypatch.setattr(package, "load_target_token_embedding", lambda **_: table)
    theirs = package.FOCUS(vocabulary.tokenizer, tokenizer, source, fasttext_model_path="given", verbosity="silent")
    [ours] = focus_embeddings([source], vocabulary, auxiliary, seed=0)
    compared = vocabulary.tokenizer.convert_tokens_to_ids(names)
    assert len(set(compared) - set(vocabulary.moved.values())) > 200
    torch.testing.assert_close(ours[compared], theirs[compared].float(), atol=1e-4, rtol=0)


def test_wechsel_agrees_with_the_wechsel_package(source, tokenizer, vocabulary, bilingual, tmp_path):
    package = pytest.importorskip("wechsel", reason="the package is not installed; see docs/initialisations.md")

    def as_gensim(vectors):
        model = package.Word2Vec(vector_size=12, min_count=1)
        model.build_vocab_from_freq({word: 10**9 // rank for rank, word in enumerate(vectors.words, 1)})
        model.wv.vectors[:] = vectors.matrix.numpy()
        return model

    english, target, pairs = bilingual
    dictionary = tmp_path / "pairs.txt"
    dictionary.write_text("".join(f"{left}\t{right}\n" for left, right in pairs))
    peer = package.WECHSEL(as_gensim(english), as_gensim(target), bilingual_dictionary=str(dictionary))
    theirs, info = peer.apply(tokenizer, vocabulary.tokenizer, source.numpy(), use_subword_info=False)
    [ours] = wechsel_embeddings([source], tokenizer, vocabulary, english, target, pairs, seed=0)
    # Source tokens that the same words hold are equally near, and either may win the last of the ten places.
    spelled = initialisations._token_vectors(tokenizer, english)
    twins = torch.nn.functional.normalize(spelled) @ torch.nn.functional.normalize(spelled).T > 1 - 1e-5
    old = tokenizer.get_vocab()
    clear = [
        name
        for name, (nearest, _, _) in info.sources.items()
        if set(twins[old[nearest[-1]]].nonzero()[:, 0].tolist()) <= {old[each] for each in nearest}
    ]
    compared = [*vocabulary.tokenizer.convert_tokens_to_ids(clear), vocabulary.tokenizer.eos_token_id]
    assert len(compared) > 100
    torch.testing.assert_close(ours[compared], torch.from_numpy(theirs)[compared], atol=1e-3, rtol=0)
