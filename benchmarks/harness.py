"""`evaluate` beside lm-evaluation-harness: the same choices and text, their scores, and CPU seconds.

    python benchmarks/harness.py MODEL XCOPA_SW.jsonl TEXT [QUESTIONS]

It needs `pip install lm-eval`. The harness gets its best of several batch sizes, and loading is timed for neither.
"""

import json
import math
import sys
import time
from dataclasses import replace
from pathlib import Path

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from lm_eval.tasks.xcopa.utils import doc_to_choice, doc_to_text_sw

import lmgraft
from lmgraft.evaluation.bits import score
from lmgraft.evaluation.choices import read_choices
from lmgraft.files.records import read_json


def timed(work):
    start = time.process_time()
    return work(), round(time.process_time() - start, 1)


def their_accuracy(peer: HFLM, rows: list[dict]) -> float:
    asked = [(doc_to_text_sw(row), " " + answer) for row in rows for answer in doc_to_choice(row)]
    found = peer.loglikelihood([Instance("loglikelihood", {}, each, 0) for each in asked], disable_tqdm=True)
    return sum((found[2 * at + 1][0] > found[2 * at][0]) == row["label"] for at, row in enumerate(rows)) / len(rows)


def their_bits(peer: HFLM, text: str) -> float:
    (nats,) = peer.loglikelihood_rolling([Instance("loglikelihood_rolling", {}, (text,), 0)], disable_tqdm=True)
    return -nats / math.log(2) / len(text.encode())


def main(name: str, choices: str, path: str, questions: str = "600") -> None:
    model, text = lmgraft.load_model(name, device="cpu"), lmgraft.read_corpus(path).text()
    rows = [row for _, row in read_json(Path(choices))][: int(questions)]
    task = read_choices(Path(choices))
    task = replace(task, questions=task.questions[: len(rows)])
    task.sample(8).score(model)  # the first pass is slow for anyone
    results = {
        "choices": timed(lambda: task.score(model).value),
        "text": timed(lambda: score(model, text).value),
        # The harness's windows do not overlap.
        "text, its windows": timed(lambda: score(replace(model, overlap=False), text).value),
    }
    print(json.dumps({"lmgraft": results}), flush=True)
    for size in (2, 8, 32):
        peer = HFLM(model.network, tokenizer=model.tokenizer.backend, batch_size=size, max_length=model.window)
        results = {
            "choices": timed(lambda peer=peer: their_accuracy(peer, rows)),
            "text": timed(lambda peer=peer: their_bits(peer, text)),
        }
        print(json.dumps({f"harness, batches of {size}": results}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
