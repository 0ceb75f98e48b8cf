from collections import Counter
from types import SimpleNamespace

import pytest
import torch

from lmgraft import GenerateOptions, generate, load_model
from lmgraft.decoding.drafts import Draft, Page
from lmgraft.decoding.sampling import sample
from lmgraft.decoding.writing import continue_text
from lmgraft.models.interface import Recent


def samples(model, ends, options):
    pages = [Page(SimpleNamespace(ends=ends), [0])] * options.samples
    return [draft for _, draft in sample(model, pages, [Draft()] * options.samples, options)]


def written(probabilities, ends=(99,), **options):
    """By a model that always gives these probabilities."""
    log_probs = torch.tensor(probabilities).log()
    model = SimpleNamespace(step=lambda ids, state: (log_probs.expand(len(ids), -1), Recent(ids)))
    drafts = samples(model, ends, GenerateOptions(**options))
    return [draft.ids for draft in drafts]


@pytest.mark.parametrize("limit", [{"top_p": 0.75}, {"top_p": 1, "top_k": 2}, {"top_p": 0.82, "top_k": 3}])
def test_top_p_and_top_k_keep_the_likeliest_tokens(limit):
    rows = written([0.15, 0.5, 0.05, 0.3], samples=40, max_tokens=50, temperature=1, **limit)
    counts = Counter(token for row in rows for token in row)
    assert set(counts) == {1, 3}
    assert counts[1] / 2000 == pytest.approx(0.5 / 0.8, abs=0.04)


def test_temperature_is_a_power_of_the_probabilities():
    rows = written([0.25, 0.75], samples=40, max_tokens=50, temperature=0.5, top_p=1)
    assert sum(map(sum, rows)) / 2000 == pytest.approx(9 / 10, abs=0.02)


def test_each_sample_stops_at_any_end_token():
    rows = written([0.6, 0.2, 0.2], ends=(1, 2), samples=30, temperature=1, top_p=1)
    assert {token for row in rows for token in row} == {0}
    assert len({len(row) for row in rows}) > 2


def test_a_row_keeps_its_own_state_when_others_end():
    def step(ids, state):  # repeats the first token that it wrote, or ends with token 0
        seen = ids if state is None else torch.cat([state.ids, ids], dim=1)
        chances = torch.ones(len(ids), 9) if seen.shape[1] == 1 else 5 * torch.eye(9)[seen[:, 1]] + torch.eye(9)[0]
        return chances.log().log_softmax(-1), Recent(seen)

    options = GenerateOptions(samples=50, temperature=1, top_p=1)
    drafts = samples(SimpleNamespace(step=step), (0,), options)
    kinds = [set(draft.ids) for draft in drafts]
    assert max(map(len, kinds)) == 1
    assert len(set().union(*kinds)) == 8


@pytest.mark.parametrize("family", ["gpt2", "llama2"])
@pytest.mark.parametrize(("beams", "penalty"), [(1, 1.0), (3, 1.0), (4, 0.0), (4, 2.0)])
def test_greedy_and_beam_texts_are_what_transformers_writes(tiny_model, family, beams, penalty):
    model = load_model(tiny_model(family), device="cpu")
    backend, end = model.tokenizer.backend, model.tokenizer.ends[0]
    with torch.no_grad():  # decided enough for no ties, and apt to end
        torch.manual_seed(0)
        for weight in model.network.parameters():
            weight += 0.3 * torch.randn_like(weight)
        model.network.lm_head.weight[end] *= 2.5
    options = GenerateOptions(temperature=0, max_tokens=12, beams=beams, samples=beams, length_penalty=penalty)
    search = {"num_beams": beams, "num_return_sequences": beams, "length_penalty": penalty} if beams > 1 else {}
    for prompt in ["The tree", "She cuts a", "In the spring", "Would"]:
        inputs = backend(prompt, return_tensors="pt")
        rows = model.network.generate(**inputs, max_new_tokens=12, do_sample=False, pad_token_id=end, **search)
        first = int(model.tokenizer.starts_prompts)
        expected = [model.tokenizer.decode([token for token in row[first:].tolist() if token != end]) for row in rows]
        for ours, theirs in zip(continue_text(model, prompt, options), expected, strict=True):
            assert ours.rstrip("\ufffd") == theirs.rstrip("\ufffd")


def test_the_seed_decides_the_samples(tiny_model):
    first, again, other = (
        generate(tiny_model(), "A", options=GenerateOptions(samples=2, max_tokens=8, seed=seed)) for seed in (1, 1, 2)
    )
    assert first == again != other
