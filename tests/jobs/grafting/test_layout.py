from dataclasses import replace

import pytest
import torch
from transformers import LlamaConfig, MixtralConfig

from lmgraft import InputError, TransferOptions
from lmgraft.jobs.grafting import layout
from lmgraft.jobs.grafting.footprint import Shape
from lmgraft.training.distributed import World
from lmgraft.training.run import Run

GPU = Run(device=torch.device("cuda"), precision=torch.bfloat16)
LLAMA_8B = {"vocab_size": 128_256, "intermediate_size": 14_336, "num_key_value_heads": 8}


@pytest.fixture(scope="module")
def eight_billion():
    return Shape.of(LlamaConfig(**LLAMA_8B))


@pytest.fixture
def choose(eight_billion, monkeypatch):
    def choose(gigabytes, run=GPU, host=256, shape=eight_billion, **options):
        monkeypatch.setattr(layout, "host_memory", lambda *_: host * 1e9)
        monkeypatch.setattr(layout, "memory_of", lambda *_: gigabytes * 1e9)
        return layout.choose_layout("big", shape, 8192, 200_000_000, TransferOptions(**options), run)

    return choose


def test_the_shape_of_llama_3_8b_has_its_published_size(eight_billion):
    assert eight_billion.parameters == 8_030_261_248


def test_less_memory_brings_accumulation_before_checkpointing(choose):
    roomy, tight, long = choose(141, batch_size=16), choose(48, batch_size=16), choose(48, context=8192)
    assert (roomy.core, roomy.weights, roomy.accumulation, roomy.checkpointing) == ("lora", torch.bfloat16, 1, False)
    assert (tight.batch_size, tight.checkpointing) == (roomy.batch_size, False)
    assert tight.accumulation > 1
    assert long.checkpointing


def test_a_run_that_cannot_fit_says_what_to_change(choose):
    with pytest.raises(InputError, match=r"big needs about 1\d\d.* has 80.0 GB; try --core lora"):
        choose(80, core="full")


def test_8b_in_4_bits_fits_24_gb_but_needs_room_to_be_unpacked(choose):
    packing = {"quant_method": "bitsandbytes", "load_in_4bit": True}
    shape = Shape.of(LlamaConfig(**LLAMA_8B, quantization_config=packing))
    assert choose(24, shape=shape).core == "lora"
    with pytest.raises(InputError, match="needs about 2"):
        choose(16, shape=shape)


def test_the_host_must_hold_a_checkpoint(choose):
    assert choose(48, host=12).core == "lora"
    # 7 B weights in the core, each with the best so far and two moments, in four bytes.
    with pytest.raises(InputError, match=r"about 1[12]\d.\d GB of the host's memory.* has 64.0 GB; try --core lora"):
        choose(640, host=64, core="full")


def test_mixtral_has_its_published_sizes():
    shape = Shape.of(MixtralConfig())
    assert shape.parameters / 1e9 == pytest.approx(46.7, abs=0.05)
    assert (shape.parameters - shape.core + shape.active) / 1e9 == pytest.approx(12.9, abs=0.05)


def test_sharding_lets_it_fit(choose):
    assert choose(80, replace(GPU, world=World(size=8, shards=True)), core="full").core == "full"


def test_every_process_needs_a_sequence(choose):
    with pytest.raises(InputError, match="--batch-size is 3, and must be at least 4"):
        choose(80, replace(GPU, world=World(size=4)), batch_size=3)
