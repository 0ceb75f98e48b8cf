"""What a release saved still opens, and gives the values that the release itself read in it."""

import json
import shutil
import tarfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from released.readings import READINGS, REPLY, SINCE_FORMAT_2

from lmgraft import TransferOptions, draft_reply, transfer

RELEASED = Path(__file__).parent / "released"
# 0.1.0's learnt order holds only for what is still asked, so it has a test of its own.
READ = {"0.1.0": [name for name in READINGS if name != "learned"], "format-2": [*READINGS, *SINCE_FORMAT_2]}
BEGUN = {"0.1.0": ["replace", "extend"], "format-2": ["replace", "extend", "parallel", "keep", "adapter", "vectors"]}


def each_of(releases):
    return [(release, name) for release, names in releases.items() for name in names]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    @cache
    def folder(release):
        with tarfile.open(RELEASED / f"{release}.tar.xz") as tar:
            tar.extractall(made := tmp_path_factory.mktemp("released"), filter="data")
        return made

    return folder


@pytest.mark.parametrize(("release", "name"), each_of(READ))
def test_it_reads_as_it_did(release, name, saved, tmp_path, monkeypatch):
    overwrites = name in ("overwritten", "prepared_again")
    monkeypatch.chdir(shutil.copytree(saved(release), tmp_path / "copy") if overwrites else saved(release))
    expected = json.loads(Path("expected.json").read_text())[name]
    assert (READINGS | SINCE_FORMAT_2)[name]() == pytest.approx(expected, abs=1e-3)


def test_the_order_that_it_learnt_holds_for_what_is_still_asked(saved, monkeypatch):
    monkeypatch.chdir(saved("0.1.0"))
    plain = draft_reply("reply/message.eml", **REPLY).asks
    learnt = [ask for ask in json.loads(Path("expected.json").read_text())["learned"] if ask in plain]
    assert READINGS["learned"]() == learnt
    assert len(learnt) > 5


@pytest.mark.parametrize("release", READ)
def test_the_openings_that_it_learnt_word_the_asks(release, saved, monkeypatch):
    monkeypatch.chdir(saved(release))
    worded = REPLY | {"options": replace(REPLY["options"], template=False)}
    text = draft_reply("reply/message.eml", learned="house", **worded).text
    assert "Kindly confirm the date" in text
    assert "Kindly send" in text


@pytest.mark.parametrize(("release", "name"), each_of(BEGUN))
def test_a_transfer_that_it_began_is_finished_from_its_checkpoint(release, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(RELEASED / "interrupted" / f"{release}.tar.xz") as tar:
        tar.extractall(filter="data")
    given, curve = json.loads(Path("expected.json").read_text())[name]
    result = transfer("model", "da.train.txt", out=name, options=TransferOptions(**given), report=False, resume=True)
    assert result.training.steps == given["steps"]
    assert [point.bits_per_byte for point in result.training.curve] == pytest.approx(curve, rel=2e-3)


def test_a_timed_transfer_that_it_began_still_goes_by_the_clock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(RELEASED / "interrupted" / "format-2.tar.xz") as tar:
        tar.extractall(filter="data")
    timed = {"steps": None, "minutes": 1e-4}
    note = json.loads((path := next(Path("keep.partial").rglob("command.json"))).read_text())
    note["command"] |= {f"--{name}": value for name, value in timed.items()}
    path.write_text(json.dumps(note))
    options = TransferOptions(**json.loads(Path("expected.json").read_text())["keep"][0] | timed)
    assert transfer("model", "da.train.txt", out="keep", options=options, report=False, resume=True).recipe.epochs == 3
