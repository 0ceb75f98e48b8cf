"""An output folder appears whole or not at all, and never costs the user a file of their own."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from lmgraft.errors import InputError
from lmgraft.files.manifest import list_files, read_manifest

MARKER = ".lmgraft-partial"
UNFINISHED = "unfinished"  # in OUT.partial: an interrupted result, where OUT holds a finished one
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # left by file managers, not by the user


@dataclass
class Stage:
    folder: Path  # becomes the output
    scratch: Path  # deleted at the end, however that comes
    checkpoints: Path  # not made here; outlives a failure
    out: Path  # as the user named it
    guarded: bool  # a finished result is there, which only a finished one replaces
    unfinished: bool = False  # set it after an interruption; the checkpoints stay
    untrained: bool = False  # set it if the time ran out before the first step

    @property
    def destination(self) -> Path:
        """Where the result will be."""
        return _locate(self.out)[1] / UNFINISHED if self.guarded and self.unfinished else self.out

    def warnings(self) -> list[str]:
        if self.destination == self.out:
            return []
        return [f"{self.out} keeps its finished result, and the interrupted one was saved beside it."]


def checkpoints_of(out: Path) -> Path:
    return _locate(out)[1] / "checkpoints"


def last_checkpoint(checkpoints: Path) -> Path | None:
    return max(checkpoints.glob("step-*"), key=lambda path: (len(path.name), path.name), default=None)


def check_output(out: Path, *, overwrite: bool, resume: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Raise now, writing nothing, whatever would otherwise stop the result from being saved."""
    target, partial = _locate(out)
    with writing(out):
        for path in inputs:
            if any(Path(os.path.realpath(path)).is_relative_to(folder) for folder in (target, partial)):
                raise InputError(f"writing {out} would replace the input {path}; choose another --out.")
        last = last_checkpoint(checkpoints_of(out))
        _check_replaceable(out, target, overwrite or (last is not None and _is_unfinished(target)))
        tempfile.TemporaryFile(dir=next(parent for parent in target.parents if parent.exists())).close()
        if (partial / MARKER).is_file() and not partial.is_symlink():
            with _lock(partial):
                if last and not (resume or overwrite):
                    raise InputError(
                        f"{partial} holds a checkpoint of an earlier run; "
                        "add --resume to go on from it, or --overwrite to start afresh."
                    )
                if (partial / UNFINISHED).exists() and not (resume or overwrite):
                    raise InputError(f"{partial / UNFINISHED} is an earlier result; move it, or add --overwrite.")
                _check_replaceable(partial / UNFINISHED, partial / UNFINISHED, overwrite=True)
        elif partial.is_symlink() or partial.is_file() or (partial.exists() and any(partial.iterdir())):
            raise InputError(f"{partial} is in the way, and lmgraft did not write it; move it or choose another --out.")


@contextmanager
def staged_output(out: Path, *, overwrite: bool, resume: bool = False) -> Iterator[Stage]:
    """Fill `stage.folder`; it becomes `out` when the block ends without an exception."""
    check_output(out, overwrite=overwrite, resume=resume)
    target, partial = _locate(out)
    overwrite = overwrite or (resume and _is_unfinished(target))
    stage = Stage(partial / "new", partial / "scratch", checkpoints_of(out), out, guarded=False)
    with ExitStack() as cleanup:
        with writing(out):
            cleanup.callback(_remove_empty, [parent for parent in target.parents if not parent.exists()])
            partial.mkdir(parents=True, exist_ok=True)
            (partial / MARKER).touch()
            lock = cleanup.enter_context(ExitStack())
            lock.enter_context(_lock(partial))
            # These run last to first. Windows cannot delete a lock file that is held.
            cleanup.callback(_remove_if_cleared, partial)
            cleanup.callback(lock.close)
            cleanup.callback(_clear, partial, target)
            _clear(partial, target)
            _check_replaceable(out, target, overwrite)
            stage.guarded = read_manifest(target) is not None and not _is_unfinished(target)
            if not resume:
                shutil.rmtree(stage.checkpoints, ignore_errors=True)
            stage.folder.mkdir()
            stage.scratch.mkdir()
        with _room_to_write(out, stage):
            yield stage
        if stage.guarded and stage.untrained and not stage.unfinished:
            shutil.rmtree(stage.checkpoints, ignore_errors=True)
            raise untrained_error(out)
        with writing(out):
            _permit_as_usual(stage.folder)
            if stage.destination != out:
                shutil.rmtree(stage.destination, ignore_errors=True)
                stage.folder.rename(stage.destination)
                return
            _publish(stage.folder, out, target, overwrite)
        shutil.rmtree(partial / UNFINISHED, ignore_errors=True)
        if not stage.unfinished:
            shutil.rmtree(stage.checkpoints, ignore_errors=True)


def untrained_error(out: Path) -> InputError:
    return InputError(f"the time ran out before any training, so {out} keeps its earlier result; raise --minutes.")


def _locate(out: Path) -> tuple[Path, Path]:
    """The real folder and its OUT.partial. A link is followed, so that it leads to the new result."""
    target = Path(os.path.realpath(out))
    return target, target.parent / f"{target.name}.partial"


def _check_replaceable(out: Path, target: Path, overwrite: bool) -> None:
    if not os.path.lexists(target):
        return
    if not target.is_dir():
        raise InputError(f"{out} is a file, not a folder; choose another --out.")
    files = [name for name in list_files(target) if Path(name).name not in LITTER]
    manifest = read_manifest(target)
    if manifest is None and any(path.name not in LITTER for path in target.iterdir()):
        raise InputError(f"{out} holds files that lmgraft did not write; choose a new or empty folder for --out.")
    if Path.cwd().is_relative_to(target) or os.path.ismount(target):
        raise InputError(
            f"{out} is the working folder or a mount point, which cannot be replaced whole; "
            f"choose another --out, such as {out / 'model'}."
        )
    if not os.access(target, os.W_OK):
        raise InputError(f"{out} is read-only; choose another --out.")
    if manifest is None:
        return
    if added := sorted(set(files) - set(manifest.get("files", ()))):
        names = added[0] if len(added) == 1 else f"{added[0]} and {len(added) - 1} more"
        raise InputError(f"{out} holds {names}, which lmgraft did not write; move that away or choose another --out.")
    if not overwrite:
        raise InputError(f"{out} holds an earlier result; add --overwrite to replace it, or choose another --out.")


def _is_unfinished(target: Path) -> bool:
    """Whether the folder is what an interrupted run saved, which going on with that run may replace."""
    return bool((read_manifest(target) or {}).get("unfinished"))


def _permit_as_usual(folder: Path) -> None:
    """safetensors lets only the owner read its files, and a server that runs as another user could not."""
    for path in folder.rglob("*.safetensors"):
        path.chmod(folder.stat().st_mode & 0o666)


def _publish(new: Path, out: Path, target: Path, overwrite: bool) -> None:
    try:
        _check_replaceable(out, target, overwrite)
    except InputError as error:
        # Hours of training are worth keeping, and so is whatever turned up in the meantime.
        spare = next(path for n in count(2) if not os.path.lexists(path := Path(f"{target}-{n}")))
        new.rename(spare)
        raise InputError(f"{out} changed during the run and was left alone; the result is in {spare}.") from error
    if target.exists():
        target.rename(new.with_name("old"))
    new.rename(target)


def _clear(partial: Path, target: Path) -> None:
    old = partial / "old"
    if old.exists() and (partial / "new").exists() and not target.exists():  # stopped between the two renames
        old.rename(target)
    for name in ("old", "new", "scratch"):
        shutil.rmtree(partial / name, ignore_errors=True)


def _remove_if_cleared(partial: Path) -> None:
    """Checkpoints, and whatever could not be cleared, keep the marker by which the next run knows them."""
    if not any(path.is_dir() for path in partial.iterdir()):
        shutil.rmtree(partial, ignore_errors=True)


def _remove_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def _lock(partial: Path) -> Iterator[None]:
    try:
        held = FileLock(partial / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{partial} is in use by another lmgraft run; wait for it or choose another --out.") from None
    with held:
        yield


@contextmanager
def _room_to_write(out: Path, stage: Stage) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Libraries written in Rust raise exceptions of their own, with the system's code in the message.
        for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            if getattr(error, "errno", None) == code or f"(os error {code})" in str(error):
                way_on = ", then add --resume to go on from the last checkpoint" if stage.checkpoints.exists() else ""
                raise InputError(f"{out} cannot be written ({os.strerror(code)}); make room{way_on}.") from error
        raise


@contextmanager
def writing(out: Path, flag: str = "--out") -> Iterator[None]:
    """A failure of the disk becomes an InputError."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or "the disk may be full"  # NumPy reports a short write without its reason
        raise InputError(f"{out} cannot be written ({cause}); choose another {flag}.") from error
