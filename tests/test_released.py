"""What a release saved still opens, and gives the values that the release itself read in it."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from released.readings import READINGS


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("released/*.tar.xz")), ids=lambda p: p.name)
def saved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as tar:
        tar.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("name", READINGS)
def test_it_reads_as_it_did(name, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(saved, tmp_path / "copy") if name == "overwritten" else saved)
    assert READINGS[name]() == pytest.approx(json.loads(Path("expected.json").read_text())[name], abs=1e-3)
