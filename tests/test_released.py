"""What a release saved still opens, and gives the values that the release itself read in it."""

import json
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from released.readings import READINGS, REPLY

from lmgraft import TransferOptions, draft_reply, transfer


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("released/*.tar.xz")), ids=lambda p: p.name)
def saved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as tar:
        tar.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("name", [name for name in READINGS if name != "learned"])
def test_it_reads_as_it_did(name, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(saved, tmp_path / "copy") if name == "overwritten" else saved)
    assert READINGS[name]() == pytest.approx(json.loads(Path("expected.json").read_text())[name], abs=1e-3)


def test_the_order_that_it_learnt_holds_for_what_is_still_asked(saved, monkeypatch):
    monkeypatch.chdir(saved)
    plain = draft_reply("reply/message.eml", **REPLY).asks
    learnt = [ask for ask in json.loads(Path("expected.json").read_text())["learned"] if ask in plain]
    assert READINGS["learned"]() == learnt
    assert len(learnt) > 5


def test_the_openings_that_it_learnt_word_the_asks(saved, monkeypatch):
    monkeypatch.chdir(saved)
    worded = REPLY | {"options": replace(REPLY["options"], template=False)}
    text = draft_reply("reply/message.eml", learned="house", **worded).text
    assert "Kindly confirm the date" in text
    assert "Kindly send" in text


@pytest.mark.parametrize(
    "archive", sorted(Path(__file__).parent.glob("released/interrupted/*.xz")), ids=lambda p: p.name
)
@pytest.mark.parametrize("name", ["replace", "extend"])
def test_a_transfer_that_it_began_is_finished_from_its_checkpoint(archive, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lmgraft.jobs.grafting.training.LARGEST_GRADIENT", None)  # as in 0.1.0, whose curve this is
    with tarfile.open(archive) as tar:
        tar.extractall(filter="data")
    given, curve = json.loads(Path("expected.json").read_text())[name]
    result = transfer("model", "da.train.txt", out=name, options=TransferOptions(**given), report=False, resume=True)
    assert result.training.steps == given["steps"]
    assert [point.bits_per_byte for point in result.training.curve] == pytest.approx(curve, rel=2e-3)
