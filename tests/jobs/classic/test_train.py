import json
import os
import shutil
import signal

import pytest
import torch
from tiny import ENGLISH
from transformers import AutoModelForCausalLM, AutoTokenizer

from lmgraft import InputError, TrainOptions, evaluate, load_model, read_corpus, train, transfer
from lmgraft.jobs.classic.options import DEFAULTS
from lmgraft.jobs.classic.stateful import CarriedLoss

NETWORKS = ["feedforward", "lstm", "transformer"]


def bits(model, text):
    return evaluate(model, text).results[0].bits_per_byte


@pytest.fixture
def english(tmp_path):
    (path := tmp_path / "english.txt").write_text(ENGLISH * 3)
    return path


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_network_learns_and_is_saved_as_it_validated(kind, danish, danish_test, tmp_path):
    def run(steps):
        options = TrainOptions(unit="char", steps=steps, width=32, layers=1, learning_rate=0.01, precision="fp32")
        return train(kind, danish, valid=danish_test, out=tmp_path / str(steps), options=options)

    steps = 300 if kind == "transformer" else 100  # it has no bias to start from the units' frequencies with
    untrained, result = run(0), run(steps)
    assert (result.steps, result.warnings) == (steps, [])
    assert result.validation_bits_per_byte < 0.85 * min(untrained.validation_bits_per_byte, 4.5)
    assert bits(result.out, danish_test) == pytest.approx(result.validation_bits_per_byte, rel=1e-3)


@pytest.mark.parametrize(("kind", "more"), [("lstm", {"scheduled_sampling": True}), ("transformer", {})])
def test_a_run_of_steps_repeats_exactly(kind, more, danish, tmp_path):
    options = TrainOptions(unit="wordpiece", steps=4, width=32, device="cpu", precision="bf16", **more)
    first, again = (train(kind, danish, out=tmp_path / name, options=options) for name in "ab")
    assert first.validation_bits_per_byte == again.validation_bits_per_byte


@pytest.mark.parametrize("unit", ["word", "char", "bpe", "wordpiece"])
def test_a_transformer_is_an_ordinary_hugging_face_folder(trained, unit):
    folder, text = trained("transformer", unit), "Det var en grå morgen i Tromsø 🙂\nJa.\n"
    tokenizer, network = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer(text).input_ids]])
    assert tokenizer.decode(ids[0, 1:]) == text
    ours = load_model(folder, device="cpu").log_probs(ids[0, 1:])
    assert network(ids, labels=ids).loss.item() == pytest.approx(-ours.mean().item(), abs=1e-4)


@pytest.mark.parametrize(("kind", "unit"), list(zip(DEFAULTS, ["word", "bpe", "bpe", "wordpiece"], strict=True)))
def test_a_later_stage_learns_new_units_and_keeps_what_was_learned(trained, kind, unit, english, danish_test, tmp_path):
    earlier, steps = trained(kind, unit), {} if kind == "ngram" else {"steps": 10}
    later = train(kind, english, valid=english, start_from=earlier, out=tmp_path / "b", options=TrainOptions(**steps))
    shape = {} if kind == "ngram" else {"width": 32, "layers": 2}
    alone = train(kind, english, valid=english, out=tmp_path / "c", options=TrainOptions(unit=unit, **shape, **steps))
    assert later.vocabulary_size - later.added_units == load_model(earlier).tokenizer.size < later.vocabulary_size
    assert bits(later.out, english) < bits(earlier, english)
    assert bits(later.out, danish_test) < bits(alone.out, danish_test)
    assert later.warnings == [f"100% of {english} also stands in the corpus, which flatters the validation figure."]


def test_unknown_words_are_shown_and_paid_for(trained, tmp_path):
    scores = []
    for word in ("og", "xqz", "xqzxqzxqz"):
        (path := tmp_path / "text.txt").write_text(f"det {word} det\n")
        scores.append(evaluate(trained("ngram", "word"), path).results[0])
    assert [score.unknown_rate for score in scores] == [0, 1 / 3, 1 / 3]
    assert all(score.lossless for score in scores)
    short, long = scores[1].bits_per_byte * 12, scores[2].bits_per_byte * 18
    assert long > short + 6 * 4


def test_smoothings_rank_as_the_textbooks_say(danish, danish_test, tmp_path):
    folders = [
        train("ngram", danish, out=tmp_path / name, options=TrainOptions(unit="char", smoothing=name)).out
        for name in ("kneser-ney", "interpolation", "laplace")
    ]
    first, second, third = (score.bits_per_byte for score in evaluate(folders, danish_test).results)
    assert first < second < third


def test_ctrl_c_saves_the_best_model_so_far(danish, tmp_path, monkeypatch):
    def interrupt(self, done):
        if done > 0.01:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(CarriedLoss, "schedule_sampling", interrupt)
    options = TrainOptions(steps=1000, width=16, scheduled_sampling=True)
    result = train("lstm", danish, out=tmp_path, options=options)
    assert (result.stop, result.steps) == ("interrupted", 11)
    assert bits(tmp_path, read_corpus(danish).paths) > 0


def test_a_finished_model_is_replaced_only_by_a_finished_one(danish, tmp_path, monkeypatch):
    def run(**options):
        return train("lstm", danish, out=out, options=TrainOptions(width=16, **options), overwrite=True)

    out = tmp_path / "out"
    run(steps=2)
    finished = {path.name: path.read_bytes() for path in out.iterdir()}
    with pytest.raises(InputError, match="keeps its earlier result"):
        run(minutes=1e-4)
    monkeypatch.setattr(CarriedLoss, "schedule_sampling", lambda _, done: done and signal.raise_signal(signal.SIGTERM))
    result = run(steps=1000, scheduled_sampling=True)
    assert result.stop == "interrupted"
    assert bits(result.out, read_corpus(danish).paths) > 0
    assert {path.name: path.read_bytes() for path in out.iterdir()} == finished


@pytest.mark.parametrize(
    ("kind", "options", "earlier", "message"),
    [
        ("lstm", {"order": 3}, None, "--order is not an option of `train lstm`"),
        ("ngram", {"scheduled_sampling": True}, None, "--scheduled-sampling is not an option"),
        ("transformer", {"width": 40}, None, "a multiple of 32"),
        ("lstm", {}, "ngram", "go on with `train ngram`"),
        ("lstm", {"unit": "word"}, "lstm", "must be bpe, as in the --from model"),
        ("ngram", {"vocabulary_size": 300}, "ngram", "of --from"),
        ("rnn", {}, None, "KIND is 'rnn'"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(trained, danish, tmp_path, kind, options, earlier, message):
    with pytest.raises(InputError, match=message):
        train(
            kind, danish, out=tmp_path / "o", start_from=earlier and trained(earlier), options=TrainOptions(**options)
        )
    assert not any(tmp_path.iterdir())


def test_each_command_names_the_other_for_its_models(trained, tiny_model, danish, tmp_path):
    with pytest.raises(InputError, match="use `transfer`"):
        train("transformer", danish, out=tmp_path, start_from=tiny_model())
    with pytest.raises(InputError, match="is no Hugging Face model"):
        transfer(trained("lstm"), danish, out=tmp_path)


@pytest.mark.parametrize(("kind", "file"), [("ngram", "counts.safetensors"), ("lstm", "tokenizer.json")])
def test_a_damaged_or_newer_folder_is_refused(trained, tmp_path, kind, file):
    folder = shutil.copytree(trained(kind), tmp_path / "model")
    os.truncate(folder / file, 500)
    with pytest.raises(InputError, match="damaged or incomplete"):
        load_model(folder)
    (folder / "lmgraft-model.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="upgrade lmgraft"):
        load_model(folder)
