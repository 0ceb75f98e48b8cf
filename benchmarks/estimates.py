"""The time, memory and disk of a default transfer of a chat model on one GPU, computed and not measured.

    python benchmarks/estimates.py

The recipe and its costs are lmgraft's own. In place of a timing, a card is taken to reach 30% of its rate in bf16.
"""

import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from command import print_header, print_row

from lmgraft import InputError, TransferOptions
from lmgraft.jobs.grafting import memory
from lmgraft.jobs.grafting.planning import LARGE, Budget, Evidence, Speed, plan, seconds
from lmgraft.training.run import Run

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from shapes import shape_of

CARDS = {"RTX 4090": (24e9, 165e12), "H100": (80e9, 989e12)}  # bytes, and dense operations a second
USE, TOKENISING = 0.3, 2e-7  # of that rate; seconds a byte
RUN = Run(device=torch.device("cuda"), precision=torch.bfloat16)


def row(model: str, corpus_bytes: int, card: str) -> list[str]:
    shape, (size, rate) = shape_of(model), CARDS[card]
    forward = 2 * shape.active / (USE * rate)
    backward, logit = forward * (1.2 if shape.parameters > LARGE else 2), 8 * shape.hidden_size / (USE * rate)
    budget = Budget(gpu=True, speed=Speed(forward=forward, backward=backward, logit=logit, step=0.02, byte=TOKENISING))
    held_out = min(corpus_bytes // 20, max(24_000, corpus_bytes // 100))
    evidence = Evidence(corpus_bytes=corpus_bytes, validation_bytes=held_out, chats=True)
    planner = partial(plan, shape, evidence, budget, overrides={})
    with patch.multiple(
        memory, memory_of=lambda *_: size, host_memory=lambda *_: 64e9, choose_precision=lambda *_, timed: RUN.precision
    ):
        try:
            recipe = memory.fit_memory(model, shape, planner, TransferOptions(), RUN)
        except InputError:
            return ["does not fit", "", "", ""]
    needs = (f"{need(shape, recipe, RUN) / 1e9:.0f} GB" for need in (memory.memory_needed, memory.disk_needed))
    return [f"{recipe.tokens / 1e6:.1f} M", f"{seconds(recipe, shape, budget) / 60:.0f} min", *needs]


if __name__ == "__main__":
    print_header("Model", "Corpus", "Card", "Tokens", "Time", "Memory", "Disk")
    for model, card in [("1.7B", "RTX 4090"), ("8B", "RTX 4090"), ("8B", "H100")]:
        for megabytes in (1, 20, 200):
            print_row(model, f"{megabytes} MB", card, *row(model, megabytes * 10**6, card))
