import pytest
import torch

from lmgraft import load_model, read_corpus
from lmgraft.evaluation.bits import score
from lmgraft.jobs.classic.options import DEFAULTS
from lmgraft.models.windows import windows
from lmgraft.training.baselines import fit_lstm, fit_ngram
from lmgraft.training.run import Run


@pytest.fixture(scope="module")
def split(danish):
    return read_corpus(danish).split()


@pytest.fixture(scope="module", params=["ngram", "lstm", "gpt2", "gemma3", *(f"train {kind}" for kind in DEFAULTS)])
def model(request, split, tiny_model, trained):
    if request.param.startswith("train"):
        return load_model(trained(request.param.split()[1]), device="cpu")
    if request.param == "ngram":
        return fit_ngram(split.train, split.validation)
    if request.param == "lstm":
        return fit_lstm(split.train, split.validation, Run(steps=5))
    return load_model(tiny_model(request.param), device="cpu")


def test_stepping_through_a_text_gives_its_log_probs(model):
    ids = model.tokenizer.encode("Det var en kold morgen i marts.")
    state, stepped = None, []
    for before, token in zip([model.tokenizer.start, *ids], ids, strict=False):
        log_probs, state = model.step(torch.tensor([[before]]), state)
        stepped.append(log_probs[0, token].item())
    assert stepped == pytest.approx(model.log_probs(torch.tensor(ids)).tolist(), abs=1e-4)


def test_a_selected_state_goes_on_from_the_chosen_rows(model):
    rows = torch.tensor([[20, 30, 40], [50, 60, 70]])
    chosen, more = torch.tensor([1, 1, 0]), torch.tensor([[80], [90], [80]])
    _, state = model.step(rows, None)
    continued, _ = model.step(more, state.select(chosen))
    afresh, _ = model.step(torch.cat([rows[chosen], more], dim=1), None)
    assert torch.allclose(continued, afresh, atol=1e-4)


def test_baselines_learn_the_language(split):
    text = split.validation.text()
    untrained = score(fit_lstm(split.train, split.validation, Run(steps=0)), text).bits_per_byte
    assert score(fit_lstm(split.train, split.validation, Run(steps=60)), text).bits_per_byte < 0.97 * untrained
    assert score(fit_ngram(split.train, split.validation), text).bits_per_byte < 0.97 * untrained


def test_a_model_steps_on_past_its_last_position(tiny_model):
    model = load_model(tiny_model(), device="cpu")
    _, state = model.step(torch.ones(1, model.positions, dtype=torch.long), None)
    log_probs, _ = model.step(torch.tensor([[5]]), state)
    assert log_probs.exp().sum().item() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("overlap", [True, False])
@pytest.mark.parametrize("tokens", [2, 8, 9, 10, 700])
def test_windows_predict_each_token_once_from_those_before_it(tokens, overlap):
    batches = list(windows(torch.arange(tokens), 8, overlap=overlap))
    assert torch.cat([targets.flatten() for _, targets in batches]).tolist() == list(range(1, tokens))
    assert all(inputs.shape[1] <= 8 and (inputs[:, -1] + 1 == targets[:, -1]).all() for inputs, targets in batches)
