"""Checkpoints from which a training goes on exactly. A new one is whole on disk before the last is deleted."""

import json
import os
import shutil
import time
from dataclasses import asdict, fields
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from lmgraft.errors import InputError
from lmgraft.files.output import last_checkpoint
from lmgraft.training.history import History, Point
from lmgraft.training.run import Run
from lmgraft.training.sharding import local

POSITION = "position.json"
TIME_SHARE = 0.02  # of training, at most
LONGEST_WAIT = 600  # seconds, where that share allows it
ASSUMED_SPEED = 700e6  # bytes a second, until a checkpoint has been timed


class Checkpoints:
    def __init__(self, folder: Path, run: Run) -> None:
        self.folder, self.run = folder, run
        self.tensors: dict[str, Tensor] = {}
        self._file = f"state-{run.world.rank if run.world.shards else 0}.safetensors"
        self._shards = run.world.size if run.world.shards else 1
        self._began = self._saved = time.monotonic()
        self._cost: float | None = None

    def due(self) -> bool:
        """The wait grows with the run, so that a long one does not wear the disk."""
        now = time.monotonic()
        cost = self._cost or sum(local(tensor).nbytes for tensor in self.tensors.values()) / ASSUMED_SPEED
        return now - self._saved > max(cost / TIME_SHARE, min((now - self._began) / 10, LONGEST_WAIT), 1)

    @torch.no_grad()
    def save(self, history: History) -> None:
        world, start, unfinished = self.run.world, time.monotonic(), self.folder / "unfinished"
        try:
            if world.is_main or world.shards:
                unfinished.mkdir(parents=True, exist_ok=True)
                save_file({name: local(tensor) for name, tensor in self.tensors.items()}, unfinished / self._file)
                _flush(unfinished / self._file)
            world.barrier()
            if world.is_main:
                position = {"history": asdict(history), "seconds": self.run.seconds_used, "shards": self._shards}
                (unfinished / POSITION).write_text(json.dumps(position), encoding="utf-8")
                _flush(unfinished / POSITION)
                earlier, target = list(self.folder.glob("step-*")), self.folder / f"step-{history.step}"
                if target not in earlier:
                    unfinished.rename(target)
                    for folder in earlier:
                        shutil.rmtree(folder)
        finally:
            if world.is_main:
                shutil.rmtree(unfinished, ignore_errors=True)
        self._saved = time.monotonic()
        self._cost = self._saved - start

    @torch.no_grad()
    def restore(self) -> History | None:
        """Fill the tensors from the last checkpoint, if there is one."""
        if (last := last_checkpoint(self.folder)) is None:
            return None
        position = _read_position(last)
        if position["shards"] != self._shards:
            how = "without FSDP" if position["shards"] == 1 else f"with FSDP on {position['shards']} processes"
            raise InputError(f"{last} was written {how}; resume in the same way, or start afresh with --overwrite.")
        try:
            with safe_open(last / self._file, "pt") as saved:
                for name, tensor in self.tensors.items():
                    local(tensor).copy_(saved.get_tensor(name))
        except (OSError, SafetensorError) as error:
            raise _damaged(last) from error
        history = {field.name: position["history"][field.name] for field in fields(History)}
        history["points"] = [Point(**point) for point in history["points"]]
        return History(**history)


def seconds_spent(folder: Path) -> float:
    """Of the command's budget, up to the last checkpoint."""
    last = last_checkpoint(folder)
    return _read_position(last)["seconds"] if last else 0.0


def _read_position(checkpoint: Path) -> dict:
    try:
        return json.loads((checkpoint / POSITION).read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(checkpoint) from error


def _damaged(checkpoint: Path) -> InputError:
    return InputError(f"{checkpoint} is damaged; start afresh with --overwrite in place of --resume.")


def _flush(path: Path) -> None:
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())
