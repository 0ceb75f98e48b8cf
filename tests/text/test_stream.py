import numpy as np

from lmgraft import load_model, read_corpus
from lmgraft.text.corpus import Corpus
from lmgraft.text.stream import excerpt, token_stream, write_stream
from lmgraft.text.tokenizer import learn_subwords

BYTES = learn_subwords([], 257)


def test_long_documents_are_closed_by_an_end_token_and_lose_no_text():
    documents = ["én linje 🙂\n" * 3000, "to\n" * 2000]
    stream = token_stream(Corpus.from_texts(documents), BYTES)
    assert BYTES.decode(stream.tolist()) == "<|end|>" + "<|end|>".join(documents) + "<|end|>"


def test_rows_of_one_sentence_do_not_each_get_an_end_token():
    stream = token_stream(Corpus.from_texts(["x" * 99] * 100), BYTES)
    # The start, an end after each 4,000 of the 10,000 characters, and the last.
    assert (stream == BYTES.ends[0]).sum() == 4


def test_a_stream_on_disk_is_the_one_in_memory(danish, tiny_model, tmp_path):
    corpus, tokenizer = read_corpus(danish), load_model(tiny_model()).tokenizer
    assert write_stream(corpus, tokenizer, tmp_path / "ids").tolist() == token_stream(corpus, tokenizer).tolist()


def test_an_excerpt_reaches_over_the_whole_stream():
    ids = excerpt(np.arange(1_000_000, dtype=np.int32), 50_000)
    assert 49_000 < len(np.unique(ids)) == len(ids) <= 50_000
    assert set(ids // 100_000) == set(range(10))
