"""Bringing the checkpoints of format version 1 up to date, so that a run that 0.1.0 began can be finished."""

import json
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.graft import Embeddings, WhitenedHead
from lmgraft.jobs.grafting.losses.chat import ChatLoss
from lmgraft.jobs.grafting.losses.distillation import DistillationLoss
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.losses.text import KeptTextLoss, TextLoss
from lmgraft.jobs.grafting.prepared import Prepared
from lmgraft.jobs.grafting.teacher import Teacher
from lmgraft.jobs.grafting.vocabulary import Vocabulary
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.tokenizer_files import portable_tokenizer
from lmgraft.text.stream import open_stream


def from_version_1(folder: Path, source: Pretrained, seed: int) -> Prepared:
    """The trained weights come in the same order as they did then, so the checkpoints themselves need no change."""
    notes, tensors = json.loads((folder / "start.json").read_bytes()), load_file(folder / "start.safetensors")
    facts, slots = notes["facts"], tensors["slots"]
    choice = Choice(**facts["choice"], untouched_bits_per_byte=facts["untouched_bits_per_byte"])

    def embeddings(side: str) -> Embeddings:
        entries = tensors.get("entries", slots)
        return Embeddings(tensors[f"{side}.base"], slots, tensors["table"], entries, tensors[f"{side}.translation"])

    inputs = embeddings("inputs")
    plain = embeddings("head") if "head.base" in tensors else inputs
    text = {"length": facts["length"], "seed": seed}
    corpus = TextLoss(
        share=1 - facts["kept_share"] - facts["chat_share"], stream=open_stream(folder / "corpus.tokens"), **text
    )
    losses: list[Loss] = [corpus]
    if choice.guided:
        weights = {name.removeprefix("pilot."): each for name, each in tensors.items() if name.startswith("pilot.")}
        teacher = Teacher(weights=weights, slots=slots, frequencies=tensors["frequencies"])
        losses = [DistillationLoss(**vars(corpus), teacher=teacher, weight=torch.zeros(()))]
    if facts["kept_share"]:
        losses.append(KeptTextLoss(share=facts["kept_share"], stream=open_stream(folder / "kept.tokens"), **text))
    if facts["chat_share"]:
        sequences = np.random.default_rng(seed).permutation(tensors["chat"].numpy())
        losses.append(ChatLoss(share=facts["chat_share"], sequences=sequences))
    tokenizer = portable_tokenizer(Tokenizer.from_file(str(folder / "tokenizer.json")), like=source.tokenizer.backend)
    return Prepared(
        choice=choice,
        vocabulary=Vocabulary(
            mode=choice.mode, tokenizer=tokenizer, pieces=notes["pieces"], moved=dict(notes["moved"])
        ),
        inputs=inputs,
        head=WhitenedHead(plain, tensors["whitening"], tensors["constant"]) if "whitening" in tensors else plain,
        losses=losses,
        frequencies=tensors["frequencies"],
        validation=tensors["validation"],
        validation_bytes=facts["validation_bytes"],
        words=facts.get("words"),
    )
