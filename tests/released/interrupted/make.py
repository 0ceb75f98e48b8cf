"""Interrupts transfers of a released lmgraft at their last step, and records how that release finishes them.

PYTHONPATH=RELEASE/src:tests python tests/released/interrupted/make.py format-2
"""

import json
import shutil
import signal
import sys
import tarfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import tiny
from released.make import anonymous, compressible
from torch.optim.optimizer import register_optimizer_step_post_hook

import lmgraft

STEPS = 6
COMMON = {"steps": STEPS, "context": 32, "batch_size": 4, "device": "cpu", "precision": "fp32"}
RUNS = {
    "replace": COMMON | {"vocabulary": "replace", "vocabulary_size": 290, "keep_text": "en.txt"},
    "extend": COMMON | {"vocabulary": "extend", "vocabulary_size": 20, "chat": "da.chat.jsonl", "core": "lora"},
    "parallel": COMMON | {"vocabulary_size": 20, "parallel": "en-da.test.tsv", "dictionary": "en-da.txt"},
    "keep": COMMON | {"vocabulary": "keep", "replay_share": 0},
    "adapter": COMMON | {"adapter": True},
    "vectors": COMMON | {"vectors": "da.vec", "dictionary": "en-da.txt", "vocabulary_size": 40},
}
# The samples' dictionary has too few of the tiny tokenizer's words.
MORE_PAIRS = "the den,a en,of af,to til,at ved,on på,them dem,all alle,there der,into i,are er,will vil,no ingen"


def run(name, **more):
    options = lmgraft.TransferOptions(**RUNS[name])
    return lmgraft.transfer("model", "da.train.txt", out=name, options=options, report=False, **more)


def interrupt(optimizer, *_):
    if len(optimizer.param_groups) > 1 and next(iter(optimizer.state.values()))["step"] == STEPS - 1:
        signal.raise_signal(signal.SIGINT)


def main(version):
    archive = Path(__file__).with_name(f"{version}.tar.xz").resolve()
    with TemporaryDirectory() as folder, TemporaryDirectory() as copy, chdir(folder):
        lmgraft.copy_samples(copy)
        for name in ("da.train.txt", "en.txt", "da.chat.jsonl", "en-da.test.tsv", "en-da.txt"):
            shutil.copy(Path(copy, name), name)
        with Path("en-da.txt").open("a", encoding="utf-8") as pairs:
            pairs.write(MORE_PAIRS.replace(" ", "\t").replace(",", "\n") + "\n")
        tiny.save_model("qwen2", Path("model"), num_hidden_layers=1)
        options = lmgraft.TrainVectorsOptions(kind="skipgram", dimensions=4, min_count=5, steps=20)
        lmgraft.train_vectors("da.train.txt", out="da.vec", options=options)
        for name in RUNS:
            with register_optimizer_step_post_hook(interrupt):
                assert run(name).training.stop == "interrupted"
            shutil.rmtree(name)
        compressible(".")
        shutil.copytree(".", copy, dirs_exist_ok=True)
        with chdir(copy):
            curves = {name: [point.bits_per_byte for point in run(name, resume=True).training.curve] for name in RUNS}
        Path("expected.json").write_text(json.dumps({name: [RUNS[name], curves[name]] for name in RUNS}, indent=1))
        with tarfile.open(archive, "w:xz") as tar:
            tar.add(".", filter=anonymous)


if __name__ == "__main__":
    main(sys.argv[1])
