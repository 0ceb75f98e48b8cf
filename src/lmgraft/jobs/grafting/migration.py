"""Reading the checkpoints of format versions 1 and 2, so that a run that an earlier release began can be finished.

The trained weights come in the same order as they did then, so the checkpoints themselves need no change. A run that
had an LSTM's predictions among its targets goes on with the true tokens alone.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import load_file
from tokenizers import Tokenizer

from lmgraft.jobs.grafting.evidence import weight_size
from lmgraft.jobs.grafting.graft import Embeddings, WhitenedHead
from lmgraft.jobs.grafting.losses.chat import ChatLoss
from lmgraft.jobs.grafting.losses.prediction import Loss
from lmgraft.jobs.grafting.losses.text import TextLoss
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.recipe import Kind, Part, Recipe
from lmgraft.jobs.grafting.request import Texts
from lmgraft.jobs.grafting.setup import Prepared, Setup
from lmgraft.jobs.grafting.stored import TREE
from lmgraft.jobs.grafting.vocabulary import Vocabulary
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.tokenizer_files import portable_tokenizer
from lmgraft.text.stream import open_stream
from lmgraft.training.run import Run

_FIELDS = {"base": "initial", "slots": "delta_ids", "paces": "token_rates", "own": "deltas", "rows": "embeddings"}
_FIELDS |= {"anchor": "soft_label_weight"}
_GONE = {"choice", "teacher", "weight", "states"}
_LOSSES: dict[str, tuple[str, Kind]] = {  # their classes now, and their kinds
    **dict.fromkeys(["TextLoss", "AnchoredLoss", "DistillationLoss"], ("TextLoss", "corpus")),
    "KeptTextLoss": ("TextLoss", "kept"),
    "ChatLoss": ("ChatLoss", "chat"),
    "AlignmentLoss": ("AlignmentLoss", "parallel"),
    "TurnsLoss": ("Sequences", "chat"),
    "ReplayLoss": ("ReplayLoss", "replay"),
    "RehearsalLoss": ("ReplayLoss", "replies"),
}


def command(now: dict[str, Any]) -> dict[str, Any]:
    return now | {"--keep-share": now["--keep-share"] or 0.1, "--chat-share": now["--chat-share"] or 0.2}


def material(texts: Texts) -> Material:
    """Split as it was then, so that the report scores no text that was trained on."""
    steps, minutes = texts.options.steps, texts.options.minutes
    affordable = 12 * steps if steps is not None else round(1000 * (minutes or 24))
    return texts.read(validation_bytes=min(max(affordable, 3000), 24_000))


def recipe(folder: Path, setup: Setup, prepared: Prepared) -> Recipe:
    """With the numbers that those releases had in their code."""
    if (folder / TREE).exists():
        fields = json.loads((folder / TREE).read_bytes())["fields"]
        choice, kinds = fields["choice"]["fields"], [_LOSSES[loss["kind"]][1] for loss in fields["losses"]]
    else:
        facts = json.loads((folder / "start.json").read_bytes())["facts"]
        choice, kinds = facts["choice"], ["corpus"]
        kinds += [kind for kind in ("kept", "chat") if facts[f"{kind}_share"]]
    own, embeddings, head = (1, 1, 1) if choice["guided"] else (0.3, 1, 0.4)
    if not (choice["guided"] or prepared.words or {"chat", "turns", "replies", "parallel"} & set(kinds)):
        steady, trust = min(1, (choice.get("tokens", 0) / 2.5e6) ** 0.5), choice.get("source_weight", 0) ** (1 / 3)
        exposed = choice["mode"] == "keep" and not choice.get("familiar")
        embeddings = max(min(1, 2 * (1 - trust) ** 2) if exposed else 1, steady)
        own, head = 0.15 * embeddings, 0.4 * steady
    first, inputs = setup.recipe, prepared.inputs
    own *= {"full": 2.5e-3 * weight_size(setup.base), "lora": 1e-3, "frozen": 0}[first.backbone]
    input_rate, slow = 0.012 * embeddings * inputs.initial.std().item(), bool((inputs.token_rates < 1).any())
    plain = prepared.head if isinstance(prepared.head, Embeddings) else None
    head_rate = 0.012 * embeddings * plain.initial.std().item() if plain else 1.5e-3 * head
    return replace(
        first,
        epochs=(6 if choice["guided"] else 3) if setup.options.timed else None,
        mixture=[
            Part(kind=kind, share=loss.share, repeats=0) for kind, loss in zip(kinds, prepared.losses, strict=True)
        ],
        validations=4,
        trained_layers=1,
        exact_soft_labels=False,
        swapped_words=0,
        respelt_words=0,
        vocabulary=choice["mode"],
        reason=choice["reason"],
        fitted_head=not plain,
        learning_rate=own,
        embedding_rate=input_rate * (not setup.options.adapter),
        head_rate=head_rate,
        bias_rate=0.01 * head,
        translation_rate=1e-4 if slow else 2 * input_rate,
        head_translation_rate=1e-4 if slow else head_rate * (2 if plain else 0.5),
        softmax_samples=2000,
        warmup=0.05,
        decay=0.7,
        max_grad_norm=float((folder / TREE).exists()),
    )


def from_version_2(tree: Any) -> Any:
    """The stored tree in today's names."""
    if isinstance(tree, list):
        return [from_version_2(each) for each in tree]
    if not isinstance(tree, dict) or "fields" not in tree:
        return tree
    old = tree["fields"]
    fields = {_FIELDS.get(name, name): from_version_2(each) for name, each in old.items() if name not in _GONE}
    if "choice" in old:
        fields["base_bits_per_byte"] = old["choice"]["fields"]["untouched_bits_per_byte"]
        fields["frequencies"] |= {"array": False}  # it may have stood in full only within what is gone
    return tree | {"kind": _LOSSES.get(tree["kind"], [tree["kind"]])[0], "fields": fields}


def from_version_1(folder: Path, base: Pretrained, run: Run) -> Prepared:
    notes = json.loads((folder / "start.json").read_bytes())
    facts, tensors = notes["facts"], load_file(folder / "start.safetensors", str(run.device))

    def embeddings(side: str) -> Embeddings:
        ids, translation = tensors["slots"], tensors[f"{side}.translation"]
        return Embeddings(tensors[f"{side}.base"], ids, tensors["table"], tensors.get("entries", ids), translation)

    def text(name: str, share: float) -> Loss:
        return TextLoss(share=share, stream=open_stream(folder / name), length=facts["length"], seed=run.seed)

    inputs = embeddings("inputs")
    plain = embeddings("head") if "head.base" in tensors else inputs
    losses = [text("corpus.tokens", 1 - facts["kept_share"] - facts["chat_share"])]
    if facts["kept_share"]:
        losses.append(text("kept.tokens", facts["kept_share"]))
    if facts["chat_share"]:
        sequences = np.random.default_rng(run.seed).permutation(tensors["chat"].cpu().numpy())
        losses.append(ChatLoss(share=facts["chat_share"], sequences=sequences))
    tokenizer = portable_tokenizer(Tokenizer.from_file(str(folder / "tokenizer.json")), like=base.tokenizer.backend)
    mode, moved = facts["choice"]["mode"], dict(notes["moved"])
    return Prepared(
        vocabulary=Vocabulary(mode=mode, tokenizer=tokenizer, pieces=notes["pieces"], moved=moved),
        inputs=inputs,
        head=WhitenedHead(plain, tensors["whitening"], tensors["constant"]) if "whitening" in tensors else plain,
        losses=losses,
        frequencies=tensors["frequencies"],
        validation=tensors["validation"],
        validation_bytes=facts["validation_bytes"],
        base_bits_per_byte=facts["untouched_bits_per_byte"],
        words=facts.get("words"),
    )
