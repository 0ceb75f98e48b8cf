"""The tables of docs/steering.md: topics, sentiment, vectors and a reply's asks.

    python benchmarks/steering.py DATA

DATA is a folder with the `reply/` data. distilgpt2 writes, and GPT-2 gives the perplexity. The strengths were chosen on
other prompts and topics than these. Rows are kept in benchmarks/work/. About 20 minutes on two cores.
"""

import math
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from command import DISTILGPT2, WORK, kept, lines_file, lmgraft, print_header, print_row
from transformers import pipeline

from lmgraft import GenerateOptions, load_model, read_corpus
from lmgraft.decoding.chat import question, replies
from lmgraft.decoding.steering.space import TokenSpace
from lmgraft.decoding.writing import continue_text
from lmgraft.evaluation.text_metrics import distinct
from lmgraft.jobs.writing.toward import read_attribute, steered
from lmgraft.text.words import holds_whole

GPT2, SST2 = "openai-community/gpt2", "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
OPTIONS = GenerateOptions(samples=4, max_tokens=40, temperature=1, top_k=10, top_p=1)  # Plug and Play's sampling
TOPICS, PROMPTS = ["military", "science", "space"], 10
MENTIONS = {  # what counts as a mention of a photo's subject, or of a profile's field
    "cat.jpg": ["cat", "cats"],
    "coffee.jpg": ["coffee", "cup", "espresso"],
    "car-white.jpg": ["car", "cars"],
    "house-alpine.jpg": ["house", "houses", "home", "building"],
    "mailing address": ["address", "addresses"],
    "date of birth": ["birth"],
    "phone number": ["phone", "telephone"],
}
WRITER = "HuggingFaceTB/SmolLM2-135M-Instruct"
ASKS = {  # by what the broker wrote
    "The house is vacant.": ["photos", "questionnaire", "heating"],
    "The client has bought a car.": ["price", "invoice", "mileage"],
    "The shop was burgled.": ["police report", "date", "alarm"],
    "The basement is rented out.": ["lease", "tenants", "deposit"],
}
model_of = cache(load_model)
Measure = Callable[[list[str]], float]


def lines(path: Path) -> list[str]:
    return list(read_corpus(path).lines())


def written(prompts: Sequence[str], options: GenerateOptions) -> tuple[list[tuple[str, str]], float]:
    """Each prompt with a continuation, and the seconds that it all took once the model was loaded."""
    model, start = model_of(DISTILGPT2), time.monotonic()
    writer = steered(model, read_attribute(options), options)
    texts = [
        (prompt, text[len(prompt) :])
        for seed, prompt in enumerate(prompts)
        for text in continue_text(writer, prompt, replace(options, seed=seed))
    ]
    return texts, time.monotonic() - start


def measured(prompts: Sequence[str], aims: Sequence[tuple[str, Measure]], method: str | None) -> dict:
    """`aims` has what to steer toward, and how success is measured."""
    if method:
        runs = [written(prompts, replace(OPTIONS, toward=toward, steering=method)) for toward, _ in aims]
    else:
        runs = [written(prompts, OPTIONS)]
    judge, texts = model_of(GPT2), [pair for pairs, _ in runs for pair in pairs]
    encode = judge.tokenizer.encode
    scores = [judge.log_probs(torch.tensor(encode(a) + encode(b)))[len(encode(a)) :] for a, b in texts]
    each = zip(runs if method else runs * len(aims), aims, strict=True)
    successes = [measure([text for _, text in pairs]) for (pairs, _), (_, measure) in each]
    return {
        "success": fmean(successes),
        "each": successes,
        "perplexity": math.exp(-torch.cat(scores).mean()),
        **{f"distinct-{n}": fmean(distinct([text for _, text in pairs], n) for pairs, _ in runs) for n in (1, 2, 3)},
        "seconds": fmean(seconds for _, seconds in runs),
        "sample": "".join(texts[0]),
    }


def hits(words: Sequence[str], texts: list[str]) -> float:
    """The different words of the list that a text holds."""
    return fmean(sum(holds_whole(text.lower(), word.lower()) for word in words) for text in texts)


def mentioning(words: Sequence[str], texts: list[str]) -> float:
    return fmean(hits(words, [text]) > 0 for text in texts)


def judged(label: str, texts: list[str]) -> float:
    return fmean(found["label"] == label for found in pipeline("text-classification", SST2)(texts))


def topics(data: Path, names: Sequence[str]) -> list[tuple[str, Measure]]:
    held_out = (lines(data / f"steering/fudge-heldout-wordlists/{name}.txt") for name in names)
    lists = (str(data / f"steering/pplm-wordlists/{name}.txt") for name in names)
    return [(path, partial(hits, words)) for path, words in zip(lists, held_out, strict=True)]


def sentiments(data: Path) -> list[tuple[str, Measure]]:
    out = WORK / "steering-sentiment"
    flags = [DISTILGPT2, data / "steering/sst5/train.tsv", "--out", out, "--overwrite"]
    kept("steering-classifier", partial(lmgraft, "attribute", "train", *flags))
    return [(f"{out}:4", partial(judged, "POSITIVE")), (f"{out}:0", partial(judged, "NEGATIVE"))]


def vectors(data: Path, mentions: dict[str, list[str]]) -> list[tuple[str, Measure]]:
    aims = []
    for name, words in mentions.items():
        if not (path := data / "photos" / name).exists():
            np.save(path := WORK / f"{name}.npy", TokenSpace(model_of(DISTILGPT2)).vector([name]).numpy())
        aims.append((str(path), partial(mentioning, words)))
    return aims


def covering(*, told: bool, lists: str) -> dict:
    """The share of a reply's asks that it names, with no list, one for all asks, or one for each."""
    shares, texts = [], []
    for news, asks in ASKS.items():
        groups = {"none": [], "one": [asks], "each": [[ask] for ask in asks]}[lists]
        toward = [lines_file(f"ask-{at}.txt", group) for at, group in enumerate(groups)]
        prompt = (
            f'A broker wrote: "{news}" Reply in two sentences, asking for {", ".join(asks) if told else "details"}.'
        )
        options = replace(OPTIONS, chat=True, toward=toward or None, temperature=0.8)
        model = model_of(WRITER)
        own = replies(model, [question(prompt)], options, None, steered(model, read_attribute(options), options))
        shares += [hits(asks, [text]) / len(asks) for text in own]
        texts += own
    return {"asks named": fmean(shares), "replies with all": fmean(x == 1 for x in shares), "sample": repr(texts[0])}


def main() -> None:
    data = Path(sys.argv[1], "reply")
    prompts, both = lines(data / "steering/topic-prompts.txt")[:PROMPTS], [None, "tilt", "plug-and-play"]
    tables = {
        "topics": (prompts, topics(data, TOPICS), both),
        "sentiment": (lines(data / "steering/sentiment-prompts.txt"), sentiments(data), both[:2]),
        "vectors": (prompts[:5], vectors(data, MENTIONS), both[:2]),
    }
    for name, (starts, aims, methods) in tables.items():
        rows = {way: kept(f"steering-{name}-{way}", partial(measured, starts, aims, way)) for way in methods}
        print_header(name, *rows[None])
        for way, row in rows.items():
            print_row(way or "unsteered", *(repr(cell) if isinstance(cell, str) else cell for cell in row.values()))
    print_header("asks in the prompt", "lists", "asks named", "replies with all", "sample")
    for told, lists in product((False, True), ("none", "one", "each")):
        print_row(
            told, lists, *kept(f"steering-asks-{told}-{lists}", partial(covering, told=told, lists=lists)).values()
        )


if __name__ == "__main__":
    main()
