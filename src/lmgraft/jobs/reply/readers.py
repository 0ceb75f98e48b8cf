"""The models that read for a draft, each loaded when it is first asked."""

import time
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from lmgraft.jobs.reply.chat import LocalModel
from lmgraft.jobs.reply.encoders import Answerer, Entailment, Reranker, SentenceEncoder
from lmgraft.jobs.reply.options import DraftOptions
from lmgraft.jobs.reply.server import Server, is_address
from lmgraft.models.hardware import choose_device, choose_precision
from lmgraft.models.vision import RESNET, Viewer

T = TypeVar("T")


class Readers:
    def __init__(self, options: DraftOptions) -> None:
        self.options, self.device = options, choose_device(options.device)
        self.dtype = choose_precision("auto", self.device, timed=False)
        self.loading_seconds = 0.0
        if options.model is not None:
            _ = self.model  # so that a wrong name or address shows before any long work

    @cached_property
    def model(self) -> Server | LocalModel:
        if is_address(name := str(self.options.model)):
            return Server(name, self.options.served_model)
        return self.load(lambda: LocalModel(name, self.options.device))

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return self.load(lambda: SentenceEncoder(self.options.encoder, self.device, self.dtype))

    @cached_property
    def entailment(self) -> Entailment:
        return self.load(lambda: Entailment(self.options.entailment, self.device, self.dtype))

    @cached_property
    def answerer(self) -> Answerer:
        return self.load(lambda: Answerer(self.options.answerer, self.device, self.dtype))

    @cached_property
    def reranker(self) -> Reranker:
        return self.load(lambda: Reranker(self.options.reranker, self.device, self.dtype))

    @cached_property
    def viewer(self) -> Viewer:
        return self.load(lambda: Viewer(RESNET, self.device))

    def load(self, model: Callable[[], T]) -> T:
        start, loaded = time.monotonic(), model()
        self.loading_seconds += time.monotonic() - start
        return loaded
