import math
import tracemalloc

import pytest
import torch

from lmgraft import load_model
from lmgraft.evaluation.bits import BitsPerByte, score
from lmgraft.text.corpus import Corpus
from lmgraft.text.document import Document
from lmgraft.text.words import count_words


@pytest.mark.parametrize("kind", ["gpt2", "llama2", "llama3", "gemma2", "ngram", "ngram word", "lstm", "feedforward"])
@pytest.mark.parametrize("shape", ["lines", "one line", "no spaces"])
def test_a_text_in_parts_scores_as_one_string(kind, shape, tiny_model, trained, danish_test):
    classic = kind.split()[0] in ("ngram", "lstm", "feedforward")
    model = load_model(trained(*kind.split()) if classic else tiny_model(kind))
    text = danish_test.read_text("utf-8")[:4500].replace("\n\n", "\n")
    text = {"lines": text, "one line": " ".join(text.split()), "no spaces": "".join(text.split())}[shape]
    ids, found = model.tokenizer.encode(text), score(model, text)
    assert found.bits == pytest.approx(
        -model.log_probs(torch.tensor(ids)).double().sum().item() / math.log(2), rel=1e-6
    )
    assert (found.tokens, found.words, found.counts[:, 1].sum()) == (len(ids), count_words(text), len(text.encode()))
    assert found.lossless == (model.tokenizer.decode(ids) == text)


def test_memory_does_not_grow_with_the_text(trained, danish_test):
    model, document, peaks = load_model(trained("ngram")), Document(danish_test.read_text("utf-8")), []
    for copies in (50, 200):
        tracemalloc.start()
        BitsPerByte("", Corpus(lambda copies=copies: [document] * copies, "")).score(model)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 150 * len(document.text)  # less than a byte for each byte more
