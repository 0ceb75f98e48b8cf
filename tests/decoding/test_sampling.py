from collections import Counter
from types import SimpleNamespace

import pytest
import torch

from lmgraft import GenerateOptions, generate, load_model
from lmgraft.decoding.sampling import sample


def always(probabilities, ends=(99,)):
    log_probs = torch.tensor(probabilities).log()
    return SimpleNamespace(
        tokenizer=SimpleNamespace(ends=ends), step=lambda ids, state: (log_probs.expand(len(ids), -1), None)
    )


def test_top_p_keeps_the_fewest_tokens_that_reach_it():
    options = GenerateOptions(samples=40, max_tokens=50, temperature=1, top_p=0.75)
    counts = Counter(token for row in sample(always([0.15, 0.5, 0.05, 0.3]), [0], options) for token in row)
    assert set(counts) == {1, 3}
    assert counts[1] / 2000 == pytest.approx(0.5 / 0.8, abs=0.04)


def test_each_sample_stops_at_any_end_token():
    rows = sample(always([0.6, 0.2, 0.2], ends=(1, 2)), [0], GenerateOptions(samples=30, temperature=1, top_p=1))
    assert {token for row in rows for token in row} == {0}
    assert len({len(row) for row in rows}) > 2


@pytest.mark.parametrize("family", ["gpt2", "llama2"])
def test_greedy_text_is_what_transformers_writes(tiny_model, family):
    model = load_model(tiny_model(family), device="cpu")
    prompt = torch.tensor([[model.tokenizer.start, *model.tokenizer.encode("The tree")]])
    ids = model.network.generate(prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=12, do_sample=False)
    result = generate(tiny_model(family), "The tree", options=GenerateOptions(temperature=0, max_tokens=12))
    assert result.samples == [model.tokenizer.decode(ids[0, 1:].tolist())]


def test_the_seed_decides_the_samples(tiny_model):
    first, again, other = (
        generate(tiny_model(), "A", options=GenerateOptions(samples=2, max_tokens=8, seed=seed)) for seed in (1, 1, 2)
    )
    assert first == again != other
