from lmgraft.text.corpus import Corpus
from lmgraft.text.stream import token_stream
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
