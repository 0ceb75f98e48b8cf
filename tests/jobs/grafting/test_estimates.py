"""The memory and the disk that large models need, from their configs."""

import re
from dataclasses import replace
from functools import partial

import pytest
import torch
from shapes import CONFIGS, shape_of
from transformers import LlamaConfig, MixtralConfig

from lmgraft import InputError, TransferOptions
from lmgraft.jobs.grafting import memory
from lmgraft.jobs.grafting.planning import Budget, Evidence, plan
from lmgraft.jobs.grafting.shape import Shape
from lmgraft.training.distributed import World
from lmgraft.training.run import Run

GPU = Run(device=torch.device("cuda"), precision=torch.bfloat16)


@pytest.fixture
def choose(monkeypatch):
    def choose(gigabytes, run=GPU, host=256, shape=None, corpus_bytes=200_000_000, **options):
        monkeypatch.setattr(memory, "host_memory", lambda *_: host * 1e9)
        monkeypatch.setattr(memory, "memory_of", lambda *_: gigabytes * 1e9)
        monkeypatch.setattr(memory, "choose_precision", lambda *_, timed: run.precision)
        shape, budget = shape or shape_of("8B"), Budget(gpu=True, processes=run.world.size)
        planner = partial(plan, shape, Evidence(corpus_bytes=corpus_bytes), budget, overrides={})
        return memory.fit_memory("big", shape, planner, TransferOptions(**options), run)

    return choose


def test_the_shape_of_llama_3_8b_has_its_published_size():
    assert shape_of("8B").parameters == 8_030_261_248


def test_less_memory_brings_accumulation_before_checkpointing(choose):
    given = {"batch_size": 16, "context": 256}
    roomy, tight, long = choose(141, **given), choose(56, **given), choose(56, context=8192)
    assert (roomy.backbone, roomy.gradient_accumulation, roomy.gradient_checkpointing) == ("lora", 1, False)
    assert replace(tight, gradient_accumulation=1) == roomy != tight
    assert long.gradient_checkpointing


def test_a_run_that_cannot_fit_is_offered_only_what_fits(choose):
    with pytest.raises(InputError, match=r"big needs about 1\d\d.* has 80.0 GB; try --core lora, or a smaller model"):
        choose(80, core="full")
    with pytest.raises(InputError, match="no option makes it fit, so choose a smaller model"):
        choose(15, replace(GPU, precision=torch.float32), shape=shape_of("Gemma 3 4B"))
    with pytest.raises(InputError, match="try --gradient-checkpointing,") as refusal:
        choose(32, context=8192, gradient_checkpointing=False)
    assert re.findall(r"--[\w-]+", str(refusal.value)) == ["--gradient-checkpointing", "--context"]


def test_a_large_tokenizer_on_34_mb_has_room_for_the_51_000_embeddings_that_it_uses(choose):
    assert choose(141, corpus_bytes=34_000_000).trained_embeddings >= 51_000


def test_a_long_run_of_1_7_b_asks_for_the_disk_of_its_checkpoints(choose):
    shape = shape_of("1.7B")
    recipe = choose(80, shape=shape, corpus_bytes=34_000_000)
    trained = 32 * shape.adapted + 2048 * recipe.trained_embeddings
    assert memory.disk_needed(shape, recipe, GPU) > 2 * 1.7e9 + 16 * trained > 6e9


def test_8b_in_4_bits_fits_24_gb_but_needs_room_to_be_unpacked(choose):
    packing = {"quant_method": "bitsandbytes", "load_in_4bit": True}
    shape = Shape.of(LlamaConfig(**CONFIGS["8B"][1], quantization_config=packing))
    assert choose(24, shape=shape).backbone == "lora"
    with pytest.raises(InputError, match="needs about"):
        choose(16, shape=shape)


def test_the_host_must_hold_a_checkpoint(choose):
    assert choose(48, host=12).backbone == "lora"
    # 7 B weights in the backbone, each with the best so far and two moments, in four bytes.
    with pytest.raises(InputError, match=r"about 1[12]\d.\d GB of the host's memory.* has 64.0 GB; try --core lora"):
        choose(640, host=64, core="full")


def test_mixtral_has_its_published_sizes():
    shape = Shape.of(MixtralConfig())
    assert shape.parameters / 1e9 == pytest.approx(46.7, abs=0.05)
    assert (shape.parameters - shape.backbone + shape.active) / 1e9 == pytest.approx(12.9, abs=0.05)


def test_sharding_lets_it_fit(choose):
    assert choose(80, replace(GPU, world=World(size=8, shards=True)), core="full").backbone == "full"


def test_every_process_needs_a_sequence(choose):
    with pytest.raises(InputError, match="--batch-size is 3, and must be at least 4"):
        choose(80, replace(GPU, world=World(size=4)), batch_size=3)
