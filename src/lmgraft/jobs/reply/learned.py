"""The folder of `reply learn`: a planner, and perhaps an adapter for the house style."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lmgraft.errors import InputError
from lmgraft.files.manifest import read_manifest
from lmgraft.jobs.reply.options import DraftOptions

if TYPE_CHECKING:
    from lmgraft.jobs.reply.planner import Planner
    from lmgraft.models.pretrained import Pretrained

KIND, PLANNER, STYLE = "reply learn", "planner.safetensors", "style"


@dataclass(frozen=True)
class Learned:
    folder: Path
    house_leads: list[str] | None  # None without a style

    def planner(self) -> "Planner":
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        from lmgraft.jobs.reply.planner import Planner

        try:
            tensors = load_file(self.folder / PLANNER)
            planner = Planner(tensors["meaning.1.weight"].shape[1] // 3)
            planner.load_state_dict(tensors)
        except (OSError, SafetensorError, KeyError, RuntimeError) as error:
            raise _damaged(self.folder) from error
        return planner.eval()

    def dress(self, model: "Pretrained") -> None:
        """Merges the adapter into the loaded model. Its files stay as they are."""
        from peft import PeftModel
        from safetensors import SafetensorError

        try:
            PeftModel.from_pretrained(model.network, str(self.folder / STYLE)).merge_and_unload()
        except (OSError, SafetensorError, ValueError, RuntimeError) as error:
            raise _damaged(self.folder) from error


def read_learned(folder: Path, options: DraftOptions) -> Learned:
    manifest = read_manifest(folder) or {}
    if manifest.get("kind") != KIND:
        raise InputError(f"--learned {folder} is no folder of `reply learn`; check the path.")
    if not all((folder / name).is_file() for name in manifest["files"]):
        raise _damaged(folder)
    for flag in ["encoder", *["model"] * (manifest["house_leads"] is not None and not options.template)]:
        own, given = manifest["options"][flag], getattr(options, flag)
        if Path(own).name != Path(given).name:
            raise InputError(f"{folder} was learnt with another model than {given}; add --{flag} for {own}.")
    return Learned(folder, manifest["house_leads"])


def _damaged(folder: Path) -> InputError:
    return InputError(f"{folder} is damaged or incomplete; copy it again, or run `reply learn` anew.")
