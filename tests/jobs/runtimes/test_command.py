"""`lmgraft export`: its output, and what it refuses before any work."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from lmgraft import InputError, export
from lmgraft.cli import app


def run(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False).stdout


def test_the_command_reports_what_it_wrote(lively, tmp_path):
    file, modelfile = tmp_path / "new folder" / "da.gguf", tmp_path / "new folder" / "da.Modelfile"
    assert f"ollama create my-model -f '{modelfile}'" in run(lively("qwen3"), "--gguf", file)
    result = json.loads(run(lively("qwen3"), "--gguf", file, "--weights", "Q8_0", "--overwrite", "--json"))
    expected = {"gguf": str(file), "modelfile": str(modelfile), "architecture": "qwen3", "weights": "q8_0"}
    assert ["NFC" in note for note in result.pop("notes")] == [True]
    assert result == expected | {"bytes": file.stat().st_size}
    assert set(tmp_path.rglob("*")) == {file.parent, file, modelfile}


def test_another_family_is_refused_without_importing_torch(tiny_model, tmp_path):
    code = "import sys; from lmgraft import export; export(sys.argv[1], gguf=sys.argv[2])"
    arguments = [sys.executable, "-X", "importtime", "-c", code, tiny_model("gpt2"), tmp_path / "m.gguf"]
    lines = subprocess.run(arguments, capture_output=True, text=True, check=False).stderr.splitlines()
    assert "is a gpt2 model, and GGUF is written only for Llama" in lines[-1]
    assert not {line.rpartition("|")[2].strip() for line in lines} & {"torch", "numpy"}


def test_a_hub_name_is_not_a_folder(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        export("HuggingFaceTB/SmolLM2-135M", gguf=tmp_path / "m.gguf")


def test_an_earlier_export_needs_overwrite(lively, tmp_path):
    export(lively("llama2"), gguf=tmp_path / "m.gguf")
    with pytest.raises(InputError, match="add --overwrite"):
        export(lively("llama2"), gguf=tmp_path / "m.gguf")


@pytest.mark.parametrize("name", ["m.gguf", "m.Modelfile"])
def test_a_file_of_the_users_is_never_replaced(name, lively, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="lmgraft did not write it"):
        export(lively("llama2"), gguf=tmp_path / "m.gguf", overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("name", "message"), [(".", "is a folder"), ("file/m.gguf", "cannot be written"), ("a\nb.gguf", "plain file name")]
)
def test_a_place_that_cannot_take_the_file(name, message, lively, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=message):
        export(lively("llama2"), gguf=tmp_path / name)


def test_a_disk_without_room_is_refused_before_writing(lively, monkeypatch, tmp_path):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(InputError, match="make room"):
        export(lively("llama2"), gguf=tmp_path / "m.gguf")
    assert not list(tmp_path.iterdir())
