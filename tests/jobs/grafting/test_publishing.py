"""The saved folder can be published as it is, and whatever would stop its saving shows before the training."""

import json
import shutil
from types import SimpleNamespace

import pytest
import tiny
from markupsafe import escape

from lmgraft import InputError, TransferOptions, transfer
from lmgraft.training.checkpoints import Checkpoints

SMALL = {"steps": 2, "context": 32, "batch_size": 2, "vocabulary": "extend", "device": "cpu", "precision": "fp32"}


@pytest.mark.parametrize("samples", [False, True])
def test_the_folder_names_no_path_and_quotes_the_corpus_only_on_request(samples, danish, danish_test, tmp_path):
    home, out = tmp_path / "ingrid", tmp_path / "ingrid" / "out"
    source = tiny.save_model("llama2", home / "source")
    corpus, test = shutil.copy(danish, home), shutil.copy(danish_test, home)
    config = json.loads((source / "config.json").read_text())
    (source / "config.json").write_text(json.dumps(config | {"_name_or_path": str(home / "older")}))
    options = TransferOptions(keep_text=[test], **SMALL)
    result = transfer(source, corpus, test=test, out=out, options=options, report_samples=samples)
    assert [path.name for path in out.iterdir() if b"ingrid" in path.read_bytes()] == []
    page = (out / "report.html").read_text("utf-8")
    assert {escape(sample.prompt) in page for sample in result.report.samples} == {samples}


def test_settings_that_transformers_loads_but_will_not_save_are_left_out(danish, tmp_path):
    source = tiny.save_model("gpt2", tmp_path / "source")
    settings = json.loads((source / "generation_config.json").read_text())
    settings |= {"temperature": 0.6, "repetition_penalty": 1.1, "length_penalty": 2.0, "num_beams": 3}
    (source / "generation_config.json").write_text(json.dumps(settings | {"_from_model_config": False}))
    options = TransferOptions(**SMALL | {"vocabulary": "replace"})
    transfer(source, danish, out=tmp_path / "out", options=options, report=False)
    saved = json.loads((tmp_path / "out" / "generation_config.json").read_text())
    assert [saved.get(name) for name in ("temperature", "repetition_penalty", "length_penalty")] == [None, 1.1, 2]


def test_a_disk_without_room_for_the_model_is_named_before_training(tiny_model, danish, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    monkeypatch.delattr(Checkpoints, "restore")  # with which training begins
    with pytest.raises(InputError, match="0 MB free; make room"):
        transfer(tiny_model(), danish, out=tmp_path / "out", options=TransferOptions(**SMALL))
