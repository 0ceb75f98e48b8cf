import subprocess
import sys
from pathlib import Path

import pytest

from lmgraft.errors import InputError
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output

KILLED_RUN = """
import os, pathlib, sys
from lmgraft.files.output import staged_output
with staged_output(pathlib.Path(sys.argv[1]), overwrite=False) as stage:
    (stage.folder / "half").touch()
    os._exit(0)
"""


def save(out, weights="first", *, overwrite=False, meanwhile=lambda: None):
    with staged_output(out, overwrite=overwrite) as stage:
        (stage.folder / "weights").write_text(weights)
        (stage.scratch / "cache").touch()
        meanwhile()
        write_manifest(stage.folder, kind="test", options={}, inputs=[])


def interrupt():
    raise KeyboardInterrupt


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_refused(root, out, message, **arguments):
    before = tree(root)
    with pytest.raises(InputError, match=message):
        check_output(out, **{"overwrite": True, **arguments})
    assert tree(root) == before


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_the_folder_appears_only_at_the_end_and_alone(tmp_path):
    out = tmp_path / "runs" / "v1.0"
    save(out, meanwhile=lambda: out.exists() and pytest.fail("appeared early"))
    assert set(tree(tmp_path)) == {"runs", "runs/v1.0", "runs/v1.0/weights", "runs/v1.0/lmgraft.json"}


def test_a_failed_run_leaves_nothing_not_even_parents(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        save(tmp_path / "a" / "b" / "out", meanwhile=interrupt)
    assert tree(tmp_path) == {}


def test_an_earlier_result_gives_way_only_to_a_finished_overwrite(tmp_path, out):
    save(out)
    assert_refused(tmp_path, out, "--overwrite", overwrite=False)
    before = tree(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        save(out, "second", overwrite=True, meanwhile=interrupt)
    assert tree(tmp_path) == before
    (out / ".DS_Store").touch()
    save(out, "second", overwrite=True)
    assert (out / "weights").read_text() == "second"
    assert list(tmp_path.iterdir()) == [out]


def test_the_earlier_result_comes_back_if_the_new_one_cannot_be_moved_in(tmp_path, out, monkeypatch):
    save(out)
    before, rename = tree(tmp_path), Path.rename
    monkeypatch.setattr(Path, "rename", lambda self, to: interrupt() if self.name == "new" else rename(self, to))
    with pytest.raises(KeyboardInterrupt):
        save(out, "second", overwrite=True)
    assert tree(tmp_path) == before


def test_an_empty_folder_is_filled_through_its_link(tmp_path, out):
    (tmp_path / "disk").mkdir()
    out.symlink_to(tmp_path / "disk")
    save(out)
    assert out.is_symlink()
    assert (tmp_path / "disk" / "weights").exists()


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ("out", "is a file"),
        ("out/thesis.txt", "did not write"),
        ("out/lmgraft.json", "not from lmgraft"),
        ("out.partial", "in the way"),
        ("out.partial/thesis.txt", "in the way"),
    ],
)
def test_the_users_own_files_are_never_replaced(tmp_path, out, own, message):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("mine")
    assert_refused(tmp_path, out, message)
    with pytest.raises(InputError, match=message):
        save(out, overwrite=True)
    assert (tmp_path / own).read_text() == "mine"


def test_a_file_added_to_an_earlier_result_is_named(tmp_path, out):
    save(out)
    (out / "notes").mkdir()
    (out / "notes" / "ideas.txt").touch()
    assert_refused(tmp_path, out, r"notes/ideas\.txt")


def test_a_file_added_during_the_run_is_kept_and_so_is_the_result(tmp_path, out):
    out.mkdir()
    with pytest.raises(InputError, match=r"the result is in .*out-2"):
        save(out, meanwhile=(out / "notes.txt").touch)
    assert set(tree(tmp_path)) == {"out", "out/notes.txt", "out-2", "out-2/weights", "out-2/lmgraft.json"}


def test_an_input_is_not_replaced(tmp_path, out):
    save(out)
    (tmp_path / "link").symlink_to(out / "weights")
    for path in (out, out / "weights", tmp_path / "link"):
        assert_refused(tmp_path, out, "replace the input", inputs=[path])


def test_the_working_folder_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_refused(tmp_path, Path(), "working folder")


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    assert_refused(tmp_path, tmp_path / "file" / "out", "cannot be written")
    assert_refused(tmp_path, tmp_path / ("x" * 300), "cannot be written")


def test_what_a_killed_run_left_is_cleared(tmp_path, out):
    subprocess.run([sys.executable, "-c", KILLED_RUN, out], check=True)
    assert (tmp_path / "out.partial").exists()
    save(out)
    assert set(tree(tmp_path)) == {"out", "out/weights", "out/lmgraft.json"}


def test_a_second_run_is_refused_and_does_not_disturb_the_first(out):
    def second():
        with pytest.raises(InputError, match="in use"):
            save(out, "second")

    save(out, meanwhile=second)
    assert (out / "weights").read_text() == "first"


def test_weights_can_be_read_by_whoever_may_read_the_other_files(tmp_path):
    with staged_output(tmp_path / "out", overwrite=False) as stage:
        (stage.folder / "plain").touch()
        (stage.folder / "model.safetensors").touch(mode=0o600)
    assert len({path.stat().st_mode for path in (tmp_path / "out").iterdir()}) == 1
