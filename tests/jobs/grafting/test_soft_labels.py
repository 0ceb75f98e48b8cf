from dataclasses import replace

import pytest
import torch

from lmgraft import TransferOptions, load_model, transfer
from lmgraft.jobs.grafting.losses.text import ExactTextLoss


@pytest.mark.parametrize("core", ["full", "lora"])
def test_exact_soft_labels_are_the_base_models_predictions_however_far_training_has_gone(
    core, tiny_model, danish, tmp_path, monkeypatch
):
    base, plain, losses = load_model(tiny_model()), ExactTextLoss.__call__, []

    def checked(loss, prediction):
        soft = (base.network(prediction.inputs).logits[..., prediction.tokens] + prediction.log_weights).softmax(-1)
        log_probs = (prediction.features @ prediction.embeddings.T + prediction.log_weights).log_softmax(-1)
        true = log_probs.gather(-1, prediction.targets[..., None])[..., 0]
        wanted = -((0.7 * (soft * log_probs).sum(-1) + 0.3 * true) * prediction.weights).sum()
        found, drifted = plain(loss, prediction), plain(loss, replace(prediction, hidden=None))
        losses.append(torch.stack([found, wanted, drifted]).detach())
        return found

    monkeypatch.setattr(ExactTextLoss, "__call__", checked)
    parts = "exact_soft_labels: true", "soft_label_weight: 0.7", "learning_rate: 0.01", "fitted_head: false"
    (recipe := tmp_path / "recipe.yaml").write_text("\n".join(parts))
    options = TransferOptions(steps=12, context=32, batch_size=4, vocabulary="keep", core=core, precision="fp32")
    transfer(
        base.name, danish, out=tmp_path / "out", options=replace(options, recipe=recipe, device="cpu"), report=False
    )
    found, wanted, drifted = torch.stack(losses).T
    assert (found - wanted).abs().max() < 1e-4 < (drifted - wanted).abs().max()
