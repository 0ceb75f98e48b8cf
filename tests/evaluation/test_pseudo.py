import math

import pytest
import torch
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from lmgraft import EvaluateOptions, evaluate

WORDS = ["the", "tree", "grows", "here", "##s"]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder, tokens = tmp_path_factory.mktemp("bert"), ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokens), max_position_embeddings=16, initializer_range=0.5, **shape)
    network, tokenizer = BertForMaskedLM(config).eval(), BertTokenizer({t: n for n, t in enumerate(tokens)})
    for part in (network, tokenizer):
        part.save_pretrained(folder)
    return folder, network, tokenizer


def test_a_masked_model_gets_a_pseudo_likelihood_in_a_column_of_its_own(bert, trained, tmp_path):
    folder, network, tokenizer = bert
    (text := tmp_path / "text.txt").write_text("the trees here\nthe tree grows\n")
    nats = 0
    for ids in map(torch.tensor, tokenizer(text.read_text().splitlines()).input_ids):
        for at in range(1, len(ids) - 1):
            masked = ids.index_fill(0, torch.tensor(at), tokenizer.mask_token_id)
            nats -= network(masked[None]).logits[0, at].log_softmax(-1)[ids[at]].item()
    masked, causal = evaluate([folder, trained("ngram")], text).results
    assert masked.pseudo_bits_per_byte == pytest.approx(nats / math.log(2) / 30, rel=1e-4)
    assert (masked.bits_per_byte, masked.tokens, masked.lossless) == (None, 7, True)
    assert causal.pseudo_bits_per_byte is None


def test_a_long_line_is_scored_whole_and_unknown_words_are_flagged(bert, tmp_path):
    (text := tmp_path / "text.txt").write_text("the tree " * 20 + "falls\n")
    for options in (EvaluateOptions(), EvaluateOptions(context=4)):
        (score,) = evaluate(bert[0], text, options=options).results
        assert (score.tokens, score.lossless) == (41, False)
