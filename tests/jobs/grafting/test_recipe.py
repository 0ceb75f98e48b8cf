"""A recipe as users see it: printed, saved and overridden."""

import json
from dataclasses import asdict, replace

import pytest
from safetensors.torch import load_file
from typer.testing import CliRunner

from lmgraft import InputError, TransferOptions, forecast_transfer, transfer
from lmgraft.cli import app
from lmgraft.jobs.grafting import tokenised
from lmgraft.jobs.grafting.recipe import read_overrides

OPTIONS = TransferOptions(steps=4, context=32, batch_size=4, device="cpu", precision="fp32")


def written(folder, text, name="recipe.yaml"):
    (path := folder / name).write_text(text, "utf-8")
    return path


def test_a_file_overrides_a_part_and_the_manifest_saves_it(tiny_model, danish, tmp_path):
    options = replace(OPTIONS, adapter=True, recipe=written(tmp_path, "lora_rank: 3\nlearning_rate: 1e-3"))
    result = transfer(tiny_model("llama2"), danish, out=tmp_path / "out", options=options, report=False)
    adapters = load_file(tmp_path / "out/adapter/adapter_model.safetensors")
    assert {min(each.shape) for each in adapters.values()} == {3}
    assert json.loads((tmp_path / "out/lmgraft.json").read_text())["recipe"] == asdict(result.recipe)
    assert result.plan.learning_rate == 1e-3


def test_a_manifest_given_as_the_recipe_repeats_its_run(tiny_model, danish, tmp_path):
    transfer(tiny_model(), danish, out=tmp_path / "first", options=replace(OPTIONS, learning_rate=1e-3), report=False)
    options = TransferOptions(recipe=tmp_path / "first/lmgraft.json", device="cpu", precision="fp32")
    transfer(tiny_model(), danish, out=tmp_path / "again", options=options, report=False)
    first, again = ((tmp_path / name / "model.safetensors").read_bytes() for name in ("first", "again"))
    assert first == again


def test_what_a_dry_run_prints_is_a_recipe_file(tiny_model, danish, tmp_path):
    command = ["transfer", str(tiny_model()), str(danish), "--tokens", "5000", "--dry-run"]
    printed, recipe = (CliRunner().invoke(app, command + more).stdout for more in ([], ["--json"]))
    recipe, read = json.loads(recipe)["recipe"], read_overrides(written(tmp_path, printed))
    assert [part["kind"] for part in read.pop("mixture")] == [part["kind"] for part in recipe.pop("mixture")]
    del recipe["steps"], recipe["reason"]  # they follow from the rest
    rounded = {name: pytest.approx(value, rel=0.01) for name, value in recipe.items() if isinstance(value, float)}
    assert read == {name: value for name, value in recipe.items() if value is not None} | rounded


def test_a_flag_wins_over_the_file_and_later_rules_follow_both(tiny_model, danish, tmp_path):
    options = TransferOptions(tokens=6400, context=32, recipe=written(tmp_path, "Context: 64\nbatch-size: 2"))
    recipe = forecast_transfer(tiny_model(), danish, options=options).recipe
    assert (recipe.context, recipe.batch_size, recipe.steps) == (32, 2, 100)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lora_rnak: 8", 'unknown key "lora_rnak". Did you mean "lora_rank"'),
        ("replay_share: 0.2", "Give it as --replay-share, or in the mixture"),
        ("lora_rank: 0.5", "must be a whole number, at least 1"),
        ("soft_label_weight: 0,3", "must be a number, from 0 to 1"),
        ("learning_rate: .nan", "must be a number"),
        ("backbone: half", "one of frozen, lora, full"),
        ("- 1", "no names with values"),
        ("mixture: replay", "must be a list"),
        ("mixture: [{kind: replay, share: 1}]", "leave none for the corpus"),
        ("mixture: [{kind: parallel, share: 0.2}]", "no such text"),
    ],
)
def test_a_mistake_in_the_file_is_named(text, cause, tiny_model, danish, tmp_path):
    with pytest.raises(InputError, match=cause):
        forecast_transfer(tiny_model(), danish, options=replace(OPTIONS, recipe=written(tmp_path, text)))


def test_the_use_of_a_long_context_is_measured_before_and_after(tiny_model, danish, tmp_path):
    options = replace(
        OPTIONS, steps=0, vocabulary="keep", recipe=written(tmp_path, "long_context: 256\nfitted_head: false")
    )
    gain = transfer(tiny_model(), danish, out=tmp_path / "out", options=options, report=False).training.context_gain
    assert gain.tokens == 256
    assert gain.transferred == pytest.approx(gain.untouched, abs=1e-6) != 0


def test_a_short_run_tokenises_only_a_part_of_a_large_corpus(tiny_model, danish, tmp_path, monkeypatch):
    read, write = [], tokenised.write_stream
    monkeypatch.setattr(
        tokenised, "write_stream", lambda corpus, *more: read.append(corpus.size) or write(corpus, *more)
    )
    options = replace(OPTIONS, recipe=written(tmp_path, "corpus_bytes: 5000"))
    transfer(tiny_model(), danish, out=tmp_path / "out", options=options, report=False)
    assert 3000 < read[0] <= 5000 < danish.stat().st_size / 2
