"""Keywords for a photo, from an image classifier."""

from dataclasses import dataclass

import torch
from PIL.Image import Image
from transformers import AutoImageProcessor, AutoModelForImageClassification

from lmgraft.models.loading import load_network

RESNET = "microsoft/resnet-50"
KEYWORDS = 5


@dataclass(frozen=True)
class Keyword:
    name: str
    probability: float
    number: int  # of the ImageNet class


class Viewer:
    def __init__(self, name: str, device: torch.device) -> None:
        loaded = load_network(AutoModelForImageClassification, name, device, reader=AutoImageProcessor)
        self.network, self.processor = loaded

    @torch.no_grad()
    def keywords(self, photo: Image) -> list[Keyword]:
        """The likeliest first."""
        pixels = self.processor(photo, return_tensors="pt").pixel_values.to(self.network.device)
        probs, numbers = self.network(pixels).logits[0].softmax(0).topk(KEYWORDS)
        names = (self.network.config.id2label[number].partition(",")[0] for number in numbers.tolist())
        return list(map(Keyword, names, probs.tolist(), numbers.tolist()))
