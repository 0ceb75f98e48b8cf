"""An attribute's classifier, and its folder."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from lmgraft.errors import InputError
from lmgraft.models.pretrained import Pretrained

TENSORS = "attribute.safetensors"


@dataclass(frozen=True, kw_only=True)
class Classifier:
    weight: Tensor  # (labels, width), on the mean of a text's last hidden states
    bias: Tensor
    tokens: Tensor  # (labels, width), on the mean of its tokens' rows in the `TokenSpace`
    fingerprint: Tensor

    def log_probs(self, hidden: Tensor) -> Tensor:
        return (hidden @ self.weight.to(hidden).T + self.bias.to(hidden)).log_softmax(-1)


def fingerprint(model: Pretrained) -> Tensor:
    """Enough of a model's weights to know it again, under any name."""
    return model.network.get_output_embeddings().weight.detach()[:256, :8].float().cpu().clone()


def save_classifier(classifier: Classifier, folder: Path) -> None:
    save_file({name: tensor.contiguous() for name, tensor in vars(classifier).items()}, folder / TENSORS)


def load_classifier(folder: Path, model: Pretrained) -> Classifier:
    try:
        classifier = Classifier(**load_file(folder / TENSORS))
    except (OSError, SafetensorError, TypeError) as error:
        raise InputError(f"{folder} is damaged or incomplete; copy it again, or run `attribute train` anew.") from error
    own = fingerprint(model)
    if own.shape != classifier.fingerprint.shape or not torch.allclose(own, classifier.fingerprint, rtol=0.01):
        raise InputError(f"{folder} was trained on another model than {model.name}; run `attribute train` on this one.")
    return classifier
