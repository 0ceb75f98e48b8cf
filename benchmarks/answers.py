"""The table of docs/translate.md on answers: SmolLM2-135M-Instruct after a transfer on English-Danish pairs.

    python benchmarks/answers.py DATA [BUDGET]

DATA is a folder with the `abilities/` data, and BUDGET is as in 60min or 250k. The 100 questions in questions.tsv are
model-written, and are kept out of the training as a test. A reply is right if it holds an accepted answer as a whole
word and, asked in Danish, is Danish.
"""

import csv
import json
import re
import sys
from pathlib import Path
from statistics import fmean

import torch
from command import SMOLLM2, WORK, kept, lines_file, print_header, print_row
from ladder import budget_flags, timed

import lmgraft
from lmgraft.decoding.chat import question, reply_to
from lmgraft.text.languages import is_in

BASE, LONGEST = f"{SMOLLM2}-Instruct", 64
with Path(__file__).with_name("questions.tsv").open(encoding="utf-8") as file:
    QUESTIONS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def measure(name: str, language: str, *, pivot: bool = False) -> dict:
    model, asked = lmgraft.load_model(name, precision="bf16"), [row[language] for row in QUESTIONS]
    options = lmgraft.GenerateOptions(chat=True, temperature=0, max_tokens=LONGEST)
    if pivot:
        texts, stops = lmgraft.generate(model, asked, options=options).samples, None
    else:
        replies = reply_to(model, list(map(question, asked)), options)
        texts, stops = [each.text for each in replies], fmean(each.stopped for each in replies)
    right = [
        bool(re.search(rf"\b({row[f'{language}_answers']})\b", text, re.I))
        and (language == "english" or is_in(text, "da"))
        for row, text in zip(QUESTIONS, texts, strict=True)
    ]
    return {"right": fmean(right), "stops": stops, "replies": list(zip(asked, texts, strict=True))}


def main(data: str, budget: str = "60min") -> None:
    WORK.mkdir(exist_ok=True)
    torch.set_num_threads(1)
    rows = {"The base model, in English": kept("answers-base", lambda: measure(BASE, "english"))}
    test = lines_file("questions.tsv", [f"{row['english']}\t{row['danish']}" for row in QUESTIONS])
    flags = "--parallel", Path(data, "abilities/parallel/en-da.tsv.gz"), "--test-parallel", test, *budget_flags(budget)
    command = (
        "-m",
        "lmgraft",
        "transfer",
        BASE,
        *flags,
        "--no-report",
        "--json",
        "--out",
        (out := WORK / f"assistant-{budget}"),
    )
    kept(out.name, lambda: json.loads(timed(*command)[0]))
    for label, language, pivot in (
        ("English", "english", False),
        ("Danish", "danish", False),
        ("Danish, through English", "danish", True),
    ):
        rows[f"In {label}"] = kept(
            f"{out.name}-{language}-{pivot}", lambda a=language, b=pivot: measure(str(out), a, pivot=b)
        )
    print_header("", "Right", f"Stop within {LONGEST} tokens", "Every 25th reply")
    for label, row in rows.items():
        shown = " / ".join(" ".join(f"{asked} {reply}".split()) for asked, reply in row["replies"][::25])
        print_row(label, f"{row['right']:.0%}", "" if row["stops"] is None else f"{row['stops']:.0%}", shown)


if __name__ == "__main__":
    main(*sys.argv[1:])
