import errno
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from lmgraft import InputError, TransferOptions, load_model, transfer
from lmgraft.jobs.grafting.objective import Objective
from lmgraft.training import checkpoints

OPTIONS = TransferOptions(steps=20, context=32, batch_size=4, vocabulary="replace", device="cpu", precision="fp32")


@pytest.fixture
def run(tiny_model, danish, tmp_path):
    def run(out="out", options=OPTIONS, corpus=danish, **more):
        return transfer(tiny_model(), corpus, out=tmp_path / out, options=options, report=False, **more)

    return run


@pytest.fixture
def at_step(monkeypatch):
    """Have something happen, once, to the loss of a step. A checkpoint is due at every step."""
    monkeypatch.setattr(checkpoints.Checkpoints, "due", lambda self: True)

    def arrange(step, happen):
        forward, calls = Objective.forward, iter(range(10**6))
        monkeypatch.setattr(
            Objective, "forward", lambda *given: happen(forward(*given)) if next(calls) == step else forward(*given)
        )

    return arrange


def ctrl_c(loss):
    signal.raise_signal(signal.SIGINT)
    return loss


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def saved_steps(folder):
    return [path.name for path in folder.glob("out.partial/checkpoints/step-*")]


@pytest.mark.parametrize("core", ["full", "lora"])
def test_ctrl_c_saves_the_best_model_so_far_and_the_run_can_go_on(core, run, at_step, tmp_path):
    options = replace(OPTIONS, core=core)
    run("whole", options)
    at_step(11, ctrl_c)
    training = run(options=options).training
    assert (training.stop, training.steps) == ("interrupted", 11)
    assert training.bits_per_byte < training.curve[0].bits_per_byte
    assert load_model(tmp_path / "out").tokenizer.size > 256
    assert weights(tmp_path / "out") != weights(tmp_path / "whole")

    with pytest.raises(InputError, match="add --resume"):
        run(options=options)
    assert run(options=options, resume=True).training.steps == 20
    assert weights(tmp_path / "out") == weights(tmp_path / "whole")
    assert not (tmp_path / "out.partial").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_a_finished_model_in_place_until_it_finishes(number, run, at_step, tmp_path):
    run(options=replace(OPTIONS, steps=2))
    finished = weights(tmp_path / "out")
    at_step(5, lambda loss: signal.raise_signal(number) or loss)
    result = run(overwrite=True)
    assert (result.training.stop, result.out) == ("interrupted", str(tmp_path / "out.partial" / "unfinished"))
    assert weights(tmp_path / "out") == finished != weights(tmp_path / "out.partial" / "unfinished")

    assert run(overwrite=True, resume=True).training.steps == 20
    assert weights(tmp_path / "out") != finished
    assert not (tmp_path / "out.partial").exists()


def test_a_run_with_no_time_for_a_step_leaves_a_finished_model_in_place(run, tmp_path):
    run(options=replace(OPTIONS, steps=2))
    finished = weights(tmp_path / "out")
    with pytest.raises(InputError, match="keeps its earlier result; raise --minutes"):
        run(options=replace(OPTIONS, steps=None, minutes=1e-4), overwrite=True)
    assert weights(tmp_path / "out") == finished
    assert not (tmp_path / "out.partial").exists()


def test_a_killed_run_resumes_to_the_same_weights(run, tiny_model, danish, tmp_path):
    flags = "--steps 600 --context 32 --batch-size 4 --vocabulary keep --device cpu --precision fp32 --no-report"
    command = [sys.executable, "-m", "lmgraft", "transfer", tiny_model(), danish, "--out", tmp_path / "out"]
    with subprocess.Popen([*command, *flags.split()]) as process:
        while not saved_steps(tmp_path) and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert saved_steps(tmp_path)
    assert not (tmp_path / "out").exists()

    options = replace(OPTIONS, steps=600, vocabulary="keep")
    assert not any("afresh" in warning for warning in run(options=options, resume=True).warnings)
    run("whole", options)
    assert weights(tmp_path / "out") == weights(tmp_path / "whole")


def test_a_nan_leaves_the_last_good_checkpoint(run, at_step, tmp_path):
    at_step(7, lambda loss: loss * float("nan"))
    with pytest.raises(InputError, match=r"nan at step 7.*--resume"):
        run()
    assert saved_steps(tmp_path) == ["step-6"]
    training = run(options=replace(OPTIONS, learning_rate=1e-5), resume=True).training
    assert training.bits_per_byte < training.curve[0].bits_per_byte


def test_a_full_disk_leaves_the_last_good_checkpoint(run, at_step, tmp_path, monkeypatch):
    save_file = checkpoints.save_file

    def half_written(tensors, path):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    at_step(7, lambda loss: monkeypatch.setattr(checkpoints, "save_file", half_written) or loss)
    with pytest.raises(InputError, match=r"No space left.*--resume"):
        run()
    assert saved_steps(tmp_path) == ["step-6"]
    monkeypatch.setattr(checkpoints, "save_file", save_file)
    assert run(resume=True).training.steps == 20


def test_only_the_same_command_resumes(run, at_step, danish, tmp_path):
    at_step(3, ctrl_c)
    run()
    with pytest.raises(InputError, match="--seed 0; repeat that command"):
        run(options=replace(OPTIONS, seed=1), resume=True)
    (tmp_path / "more.txt").write_bytes(danish.read_bytes() + b"\nEn linje til.\n")
    with pytest.raises(InputError, match="other text"):
        run(corpus=tmp_path / "more.txt", resume=True)
    assert saved_steps(tmp_path) == ["step-3"]
    assert run(options=replace(OPTIONS, seed=1), overwrite=True).training.stop == "budget"


def test_resuming_with_no_checkpoint_says_so(run):
    assert "began afresh" in run(options=replace(OPTIONS, steps=1), resume=True).warnings[0]
