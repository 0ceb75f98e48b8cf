"""What `generate --toward` names, and the model that is steered by it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmgraft.decoding.options import GenerateOptions
from lmgraft.errors import InputError
from lmgraft.files.lines import open_bytes
from lmgraft.files.manifest import read_manifest
from lmgraft.files.tables import label_key
from lmgraft.jobs.writing.attribute import KIND
from lmgraft.text.corpus import each_path
from lmgraft.text.entries import read_entries

if TYPE_CHECKING:
    from lmgraft.decoding.steering.attributes import Attribute
    from lmgraft.models.interface import Decoder
    from lmgraft.models.pretrained import Pretrained

MOST_PHRASES, LONGEST_PHRASE = 100_000, 200  # the latter in characters
FEWEST_OF_A_TOPIC = 10  # phrases
MOST_ATTRIBUTES = 20
PICTURES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".avif"}

Maker = Callable[["Pretrained"], "Attribute"]


@dataclass(frozen=True, kw_only=True)
class AttributeScore:
    toward: str
    score: float  # the mean of p(attribute | text so far) over the sample's tokens
    chosen: float  # the share of its tokens for which it was the likeliest
    hits: float


def read_attribute(options: GenerateOptions) -> list[Maker]:
    """Checks all that can be checked without the model."""
    if len(names := each_path(options.toward or ())) > MOST_ATTRIBUTES:
        raise InputError(f"--toward is given {len(names)} times; give it up to {MOST_ATTRIBUTES} times.")
    return list(map(_maker, names))


def _maker(name: str) -> Maker:
    path, (folder, _, label) = Path(name), name.rpartition(":")
    if path.is_dir():
        folder, label = str(path), ""
    if not path.is_file() and folder and Path(folder).is_dir():
        return partial(_label, Path(folder), _label_number(Path(folder), label))
    if not path.is_file():
        raise InputError(f"--toward {path} does not exist; give a word list, a photo, a .npy vector or DIR:LABEL.")
    if path.suffix.lower() == ".npy":
        return partial(_vector, path)
    if path.suffix.lower() in PICTURES:
        return partial(_photo, path)
    parts = (part for entry in read_entries(path) for part in re.split(r"[,;\t\n]", entry))
    phrases = list(dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts))))
    if not 0 < len(phrases) <= MOST_PHRASES or max(map(len, phrases)) > LONGEST_PHRASE:
        raise InputError(
            f"{path} is no word list; write up to {MOST_PHRASES:,} words or phrases, one a line, "
            f"of up to {LONGEST_PHRASE} characters."
        )
    return partial(_words, phrases)


def steered(model: "Decoder", makers: Sequence[Maker], options: GenerateOptions) -> "Decoder":
    from lmgraft.decoding.steering.plug_and_play import PlugAndPlay
    from lmgraft.decoding.steering.tilt import Tilted
    from lmgraft.models.pretrained import Pretrained

    if not makers:
        return model
    if not isinstance(model, Pretrained):
        raise InputError("--toward steers only a Hugging Face model; use one, or leave it out.")
    attributes = [make(model) for make in makers]
    return (Tilted if options.steering == "tilt" else PlugAndPlay)(model, attributes, options.strength)


def attribute_scores(
    writer: Any, prompts: Sequence[str], samples: Sequence[str], options: GenerateOptions
) -> list[list[AttributeScore]]:
    """For each sample that a `steered` model wrote towards several attributes, which it reads again."""
    import torch

    from lmgraft.decoding.chat import question, render
    from lmgraft.decoding.steering.choice import choices_along
    from lmgraft.decoding.writing import prompt_ids

    names, tokenizer, found = each_path(options.toward or ()), writer.tokenizer, []
    for number, sample in enumerate(samples if names[1:] else ()):
        prompt = prompts[number // options.samples]
        if options.chats:
            ids = tokenizer.encode(render(tokenizer, question(prompt, options.system), awaiting_reply=True))
        else:
            ids, sample = prompt_ids(tokenizer, prompt), sample[len(prompt) :]
        probs = choices_along(writer.model, writer.attributes, ids, text := tokenizer.encode(sample))
        shares = probs.argmax(1).bincount(minlength=len(names)) / len(probs)
        hits = [each.hits(torch.tensor([text], dtype=torch.long)).item() for each in writer.attributes]
        rows = zip(names, probs.mean(0).tolist(), shares.tolist(), hits, strict=True)
        found.append([AttributeScore(toward=name, score=p, chosen=share, hits=n) for name, p, share, n in rows])
    return found


def _label_number(folder: Path, label: str) -> int:
    manifest = read_manifest(folder) or {}
    if manifest.get("kind") != KIND:
        raise InputError(f"--toward {folder} holds no classifier; make one with `lmgraft attribute train`.")
    if label_key(label) not in (labels := manifest["labels"]):
        raise InputError(
            f"--toward needs a label of {folder}, as in {folder}:{labels[-1]}; it has {', '.join(labels)}."
        )
    return labels.index(label_key(label))


def _words(phrases: list[str], model: "Pretrained") -> "Attribute":
    from lmgraft.decoding.steering.attributes import Words
    from lmgraft.decoding.steering.space import TokenSpace

    return Words(TokenSpace(model, sharp=len(phrases) < FEWEST_OF_A_TOPIC), phrases)


def _label(folder: Path, number: int, model: "Pretrained") -> "Attribute":
    from lmgraft.decoding.steering.attributes import Label
    from lmgraft.decoding.steering.classifier import load_classifier
    from lmgraft.decoding.steering.space import TokenSpace

    return Label(TokenSpace(model, sharp=False), load_classifier(folder, model), number)


def _vector(path: Path, model: "Pretrained") -> "Attribute":
    import numpy as np
    import torch

    from lmgraft.decoding.steering.attributes import Direction
    from lmgraft.decoding.steering.space import TokenSpace

    space = TokenSpace(model)
    wrong = InputError(f"{path} is no vector of {model.name}; save {space.rows.shape[1]} numbers with numpy.save.")
    try:
        vector = np.load(path, mmap_mode="r").squeeze()
        if vector.shape != space.rows.shape[1:] or not np.isfinite(vector).all() or not vector.any():
            raise wrong
    except (OSError, ValueError, TypeError, EOFError, AttributeError) as error:
        raise wrong from error
    return Direction(space, torch.tensor(vector.astype(np.float32)))


def _photo(path: Path, model: "Pretrained") -> "Attribute":
    from lmgraft.decoding.steering.attributes import Direction
    from lmgraft.decoding.steering.space import TokenSpace
    from lmgraft.files.images import read_image
    from lmgraft.models.vision import RESNET, Viewer

    with open_bytes(path) as stream:
        if (photo := read_image(str(path), stream.read())) is None:
            raise InputError(f"{path} is no picture that can be read; save it as JPEG or PNG.")
    space, keywords = TokenSpace(model), Viewer(RESNET, model.network.device).keywords(photo)
    names, weights = [each.name for each in keywords], [each.probability**0.5 for each in keywords]
    return Direction(space, space.vector(names, weights))
