import errno

import pytest

from lmgraft import InputError
from lmgraft.files.output_file import OutputFiles


def output(*paths, overwrite=False):
    return OutputFiles(paths=paths, overwrite=overwrite, is_ours=lambda path: path.read_text().startswith("ours"))


def test_files_appear_only_once_all_are_written(tmp_path):
    paths = [tmp_path / "new" / name for name in ("a", "b")]
    with output(*paths).staged() as stages:
        for stage in stages:
            stage.write_text(stage.name)
        assert not (tmp_path / "new").exists()
    assert [path.read_text() for path in paths] == ["a", "b"]
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_a_full_disk_leaves_the_earlier_result(tmp_path):
    (tmp_path / "a").write_text("ours, earlier")

    def write():
        with output(tmp_path / "a", overwrite=True).staged() as [stage]:
            stage.write_text("ours, half")
            raise OSError(errno.ENOSPC, "No space left")

    with pytest.raises(InputError, match="No space left"):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["ours, earlier"]


def test_a_file_that_turns_up_during_the_run_is_kept_and_so_is_the_result(tmp_path):
    def write():
        with output(tmp_path / "a", overwrite=True).staged() as [stage]:
            stage.write_text("ours")
            (tmp_path / "a").write_text("theirs")

    with pytest.raises(InputError, match="the result is in") as refusal:
        write()
    [spare] = tmp_path.glob("*/a")
    assert (spare.read_text(), (tmp_path / "a").read_text()) == ("ours", "theirs")
    assert f"{spare.parent}." in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "is a folder"), ("ours", "add --overwrite"), ("theirs", "did not write"), ("ours/a", "cannot be written")],
)
def test_what_is_in_the_way_is_named(tmp_path, name, message):
    for each in ("ours", "theirs"):
        (tmp_path / each).write_text(each)
    with pytest.raises(InputError, match=message):
        output(tmp_path / name).check()
