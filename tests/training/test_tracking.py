import json
import sys
from pathlib import Path

import pytest
from mlflow import MlflowClient
from typer.testing import CliRunner

import lmgraft
from lmgraft import InputError, TrainOptions
from lmgraft.cli import app


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlflow")
    uri = f"sqlite:///{folder}/mlflow.db"
    MlflowClient(uri).create_experiment("lmgraft", artifact_location=folder.as_uri())
    return uri


def logged(store, name):
    client = MlflowClient(store)
    [run] = client.search_runs([client.get_experiment_by_name("lmgraft").experiment_id], f"run_name = '{name}'")
    return client, run


def test_a_transfer_logs_its_options_curves_figures_and_report(store, tiny_model, danish, danish_test, tmp_path):
    out = tmp_path / "model"
    flags = ["--test", danish_test, "--steps", 4, "--seed", 7, "--out", out, "--track", store, "--json"]
    printed = CliRunner().invoke(
        app, list(map(str, ["transfer", tiny_model(), danish, *flags])), catch_exceptions=False
    )
    result, (client, run) = json.loads(printed.stdout), logged(store, "model")
    assert run.info.status == "FINISHED"
    assert (run.data.params["options.seed"], run.data.params["corpus"]) == ("7", str(danish))
    curve = client.get_metric_history(run.info.run_id, "Training/validation")
    expected = {point["step"]: pytest.approx(point["bits_per_byte"]) for point in result["training"]["curve"]}
    assert {point.step: point.value for point in curve} == expected
    assert len(client.get_metric_history(run.info.run_id, "Training/loss")) == result["training"]["steps"]
    figure = result["report"]["tests"][0]["bits_per_byte"]["transferred"]
    assert run.data.metrics["report.tests.0.bits_per_byte.transferred"] == figure
    report = client.download_artifacts(run.info.run_id, "report.html", str(tmp_path))
    assert Path(report).read_bytes() == (out / "report.html").read_bytes()


def test_a_job_that_fails_is_marked_so(store, tmp_path):
    with pytest.raises(InputError, match="missing"):
        lmgraft.track(lmgraft.train, store)("ngram", tmp_path / "missing.txt", out=tmp_path / "failed")
    assert logged(store, "failed")[1].info.status == "FAILED"


def test_a_store_that_fails_during_training_does_not_cost_the_model(store, danish, tmp_path, monkeypatch):
    def log_batch(self, run_id, metrics=(), params=()):
        if metrics:
            raise OSError("https://name:secret@example.org is down")

    monkeypatch.setattr(MlflowClient, "log_batch", log_batch)
    options = TrainOptions(steps=2, width=16, layers=1)
    with pytest.warns(UserWarning, match=r"\(https://example.org is down\)"):
        result = lmgraft.track(lmgraft.train, store)("lstm", danish, out=tmp_path / "kept", options=options)
    assert result.steps == 2
    assert (tmp_path / "kept/lmgraft.json").exists()


@pytest.mark.parametrize(
    ("uri", "message"), [("mlruns", "such as sqlite"), ("sqlight:///x.db", "cannot use the store")]
)
def test_a_wrong_uri_is_refused_before_the_work(uri, message, danish, tmp_path):
    with pytest.raises(InputError, match=message):
        lmgraft.track(lmgraft.train, uri)("ngram", danish, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_without_mlflow_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mlflow", None)
    with pytest.raises(InputError, match=r"\[track\]"):
        lmgraft.track(lmgraft.train, "sqlite:///mlflow.db")
