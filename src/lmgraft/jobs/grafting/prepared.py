"""All that training starts from, as a folder. One process writes it; every process, and a resumed run, reads it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.core import Core
from lmgraft.jobs.grafting.graft import Graft, Rows, WhiteHead
from lmgraft.jobs.grafting.outcome import WordFacts
from lmgraft.jobs.grafting.pilot import Pilot
from lmgraft.jobs.grafting.vocabulary import Vocabulary
from lmgraft.jobs.grafting.zero_shot.word_rows import WordRows
from lmgraft.models.lstm import Recurrent
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.tokenizer_files import portable_tokenizer
from lmgraft.text.stream import Stream, open_stream

CORPUS, KEPT = "corpus.tokens", "kept.tokens"  # written straight to the folder, as they may not fit in memory


@dataclass(frozen=True, kw_only=True)
class Facts:
    choice: Choice
    untouched_bits_per_byte: float
    validation_bytes: int
    length: int  # of a row: the context, unless the corpus is shorter
    kept_share: float
    chat_share: float
    words: WordFacts | None


@dataclass(frozen=True, kw_only=True)
class Prepared:
    facts: Facts
    vocabulary: Vocabulary
    pilot: Pilot
    graft: Graft
    corpus: Stream
    kept: Stream | None
    chat: Stream  # (rows, length + 1)
    validation: Tensor


def save_prepared(prepared: Prepared, folder: Path) -> None:
    vocabulary, pilot, graft = prepared.vocabulary, prepared.pilot, prepared.graft
    tensors = {"validation": prepared.validation, "chat": torch.from_numpy(prepared.chat)}
    tensors |= {"slots": pilot.slots, "frequencies": pilot.frequencies, "table": graft.inputs.table}
    tensors |= {f"pilot.{name}": tensor.clone() for name, tensor in pilot.network.state_dict().items()}
    tensors |= {"inputs.base": graft.inputs.base, "inputs.translation": graft.inputs.translation}
    if isinstance(graft.inputs, WordRows):
        tensors |= {"table": graft.inputs.vectors, "entries": graft.inputs.entries}
    head = graft.head
    if isinstance(head, WhiteHead):
        tensors |= {"whitening": head.whitening, "constant": head.constant}
        head = head.rows
    if head is not graft.inputs:
        tensors |= {"head.base": head.base, "head.translation": head.translation}
    save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, folder / "start.safetensors")
    vocabulary.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    notes = {"facts": asdict(prepared.facts), "pieces": vocabulary.pieces, "moved": list(vocabulary.moved.items())}
    (folder / "start.json").write_text(json.dumps(notes), encoding="utf-8")


def load_prepared(folder: Path, source: Pretrained, core: Core, device: torch.device) -> Prepared:
    try:
        notes = json.loads((folder / "start.json").read_bytes())
        backend = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        tensors = load_file(folder / "start.safetensors", device=str(device))
        corpus = open_stream(folder / CORPUS)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            f"{folder} is damaged, or out of this machine's reach; "
            "start afresh with --overwrite, and with an --out that all machines share."
        ) from error
    noted = notes["facts"]
    words = noted.get("words") and WordFacts(**noted["words"])
    facts = Facts(**noted | {"choice": Choice(**noted["choice"]), "words": words})
    network = Recurrent(len(tensors["pilot.table"]), width=tensors["pilot.table"].shape[1]).to(device)
    network.load_state_dict({name: tensors[f"pilot.{name}"] for name in network.state_dict()})

    def rows(side: str) -> Rows:
        parts = tensors[f"{side}.base"], tensors["slots"], tensors["table"], tensors[f"{side}.translation"].clone()
        return WordRows(*parts, tensors["entries"]) if "entries" in tensors else Rows(*parts)

    inputs = rows("inputs")
    plain = rows("head") if "head.base" in tensors else inputs
    head = WhiteHead(plain, tensors["whitening"], tensors["constant"]) if "whitening" in tensors else plain
    return Prepared(
        facts=facts,
        vocabulary=Vocabulary(
            mode=facts.choice.mode,
            tokenizer=portable_tokenizer(backend, like=source.tokenizer.backend),
            pieces=notes["pieces"],
            moved=dict(notes["moved"]),
        ),
        pilot=Pilot(
            network=network.eval().requires_grad_(False), slots=tensors["slots"], frequencies=tensors["frequencies"]
        ),
        graft=Graft(core, inputs, head),
        corpus=corpus,
        kept=open_stream(folder / KEPT) if facts.kept_share else None,
        chat=np.asarray(tensors["chat"].cpu()),
        validation=tensors["validation"].cpu(),
    )
