"""Real launches of two processes on loopback."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file
from tiny_architectures import save_architecture

from lmgraft import TransferOptions, transfer

OPTIONS = TransferOptions(steps=8, context=32, batch_size=5, device="cpu", precision="fp32")
FLAGS = "--steps 8 --context 32 --batch-size 5 --device cpu --precision fp32 --no-report --json"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def torchrun():
    return f"torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {free_port()}"


def accelerate():
    where = f"--main_process_ip 127.0.0.1 --main_process_port {free_port()}"
    return f"accelerate.commands.launch --multi_gpu --num_processes 2 {where}"


def launch(launcher, *arguments, **variables):
    command = [sys.executable, "-m", *launcher.split(), "-m", "lmgraft", "transfer", *arguments, *FLAGS.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, env=os.environ | variables, check=False)


@pytest.mark.parametrize(
    ("launcher", "kind", "vocabulary", "flags", "variables"),
    [
        (torchrun, "gemma3", "extend", ["--gradient-accumulation", "2"], {}),  # text never reaches its vision tower
        (accelerate, "llama", "replace", [], {}),
        (torchrun, "llama", "extend", ["--gradient-checkpointing"], {"ACCELERATE_USE_FSDP": "true"}),
    ],
    ids=["torchrun", "accelerate", "fsdp"],
)
def test_two_processes_train_as_one_does(launcher, kind, vocabulary, flags, variables, danish, tmp_path):
    model, options = save_architecture(kind, tmp_path / "model"), replace(OPTIONS, vocabulary=vocabulary)
    alone = transfer(model, danish, out=tmp_path / "alone", options=options, report=False)
    done = launch(launcher(), model, danish, "--out", tmp_path / "out", "--vocabulary", vocabulary, *flags, **variables)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)  # one object: only one process prints
    assert result["plan"]["processes"] == 2
    assert done.stderr.count("Fitting the vocabulary") == 1
    curve = [point.bits_per_byte for point in alone.training.curve]
    assert curve[-1] < curve[0]
    assert [point["bits_per_byte"] for point in result["training"]["curve"]] == pytest.approx(curve, rel=1e-4)
    together, single = (load_file(f"{out}/model.safetensors") for out in (tmp_path / "out", alone.out))
    (name,) = [name for name in single if name.endswith("layers.1.mlp.down_proj.weight")]
    assert not torch.allclose(single[name], load_file(model / "model.safetensors")[name], atol=2e-5)
    assert torch.allclose(together[name], single[name], atol=2e-5)
    assert {path.name for path in tmp_path.iterdir()} == {"model", "alone", "out"}


def test_a_mistake_stops_all_processes_and_is_named_once(tiny_model, tmp_path):
    done = launch(torchrun(), tiny_model(), tmp_path / "missing.txt", "--out", tmp_path / "out")
    assert done.returncode
    assert done.stderr.count(f"error: {tmp_path / 'missing.txt'}") == 1
