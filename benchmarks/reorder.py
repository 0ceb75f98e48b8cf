"""The tables of docs/reorder.md.

    python benchmarks/reorder.py DATA COMTRANS [ZERO_SHOT]

DATA is a folder with the `transfer/` corpora, and COMTRANS the unpacked corpus of that name from NLTK's data.
ZERO_SHOT is a French model from `transfer --method zero-shot`; with it, reordering is also tried on generated text.
Layers and samples are kept in benchmarks/work/reorder/ and not made again. About ten minutes on one core.
"""

import json
import math
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import torch

import lmgraft
from lmgraft.jobs.reordering.command import load_reorderer
from lmgraft.jobs.reordering.pairs import read_pairs
from lmgraft.models.smoothing import estimate
from lmgraft.text.words import split_words

WORK = Path(__file__).parent / "work" / "reorder"
TEST_PAIRS = 1_000
SAMPLES = lmgraft.GenerateOptions(samples=64, max_tokens=50)
JUDGE = "HuggingFaceTB/SmolLM2-135M"

Judge = Callable[[str], float]  # the bits that a text costs


def split_comtrans(source: Path, name: str, *, backwards: bool = False) -> tuple[Path, Path]:
    """The last pairs are for testing. Any earlier pair with one of their targets is dropped."""
    lines, rows = source.read_text("latin-1").split("\n"), []
    for first, second, links in zip(lines[::3], lines[1::3], lines[2::3], strict=False):
        turned = " ".join("-".join(link.split("-")[::-1]) for link in links.split())
        rows.append((second, first, turned) if backwards else (first, second, links))
    held = {row[1].lower() for row in rows[-TEST_PAIRS:]}
    parts = {"train": [row for row in rows if row[1].lower() not in held], "test": rows[-TEST_PAIRS:]}
    for part, kept in parts.items():
        (WORK / f"{name}.{part}.tsv").write_text("".join("\t".join(row) + "\n" for row in kept), "utf-8")
    return WORK / f"{name}.train.tsv", WORK / f"{name}.test.tsv"


def trained(name: str, steps: int, corpus: Path | tuple[()] = (), aligned: Path | None = None) -> Path:
    kept = WORK / f"{name}.json"
    if not kept.exists():
        started, options = time.process_time(), lmgraft.TrainReordererOptions(steps=steps)
        result = lmgraft.train_reorderer(corpus, aligned=aligned, out=WORK / name, options=options, overwrite=True)
        seconds = time.process_time() - started
        kept.write_text(json.dumps({"sentences": result.sentences, "pairs": result.pairs, "cpu_seconds": seconds}))
    print(f"| {name}, {steps} steps: {kept.read_text()} |")
    return WORK / name


def print_scores(result: lmgraft.EvaluateReordererResult) -> None:
    scores = result.model, result.unchanged, result.bigram
    figures = [*(f"{each.kendall_tau:.3f}" for each in scores), *(f"{each.bleu:.3f}" for each in scores)]
    print(f"| {Path(result.text).name} | {result.sentences} | {' | '.join(figures)} |", flush=True)


def words(text: str) -> list[str]:
    return split_words(text.lower().replace("’", "'"))


def trigram_judge(paths: list[Path]) -> Judge:
    """Kneser-Ney over lower-case words, in which those seen once stand for all unknown ones."""
    text = lmgraft.read_corpus(paths).text()
    ids = {word: at for at, word in enumerate((word for word, n in Counter(words(text)).items() if n > 1), 1)}

    def encode(text: str) -> np.ndarray:
        return np.array([ids.get(word, 0) for word in [".", *words(text)]])

    model = estimate(encode(text), len(ids) + 1, order=3)
    return lambda text: -np.log2(model.probabilities(encode(text))[1:]).sum()


def neural_judge(name: str) -> Judge:
    """The layer counts trigrams itself, so a trigram model may share its taste; this one does not count."""
    model = lmgraft.load_model(name)
    return cache(lambda text: -model.log_probs(torch.tensor(model.tokenizer.encode(text))).sum().item() / math.log(2))


def compare(judge: Judge, before: list[str], after: list[str]) -> str:
    """Bits a word, and the standard error of their change over the texts."""
    old, new = (np.array(list(map(judge, texts))) for texts in (before, after))
    count = sum(len(words(text)) for text in before)
    error = (new - old).std(ddof=1) * len(before) ** 0.5 / count
    return f"{old.sum() / count:.2f} → {new.sum() / count:.2f} (± {error:.2f})"


def print_generation(model: str, layers: list[Path], data: Path) -> None:
    kept = WORK / "samples.json"
    if not kept.exists():
        kept.write_text(json.dumps(lmgraft.generate(model, options=SAMPLES).samples))
    examples = [pair.example for pair in read_pairs(data / "alignments/hansards.en-fr.test.tsv")[::7]]
    texts = {
        "Generated": [sample for sample in json.loads(kept.read_text()) if sample.strip()],
        # Two controls: French that needs reordering, and the same French when it needs none.
        "English order": [" ".join(example.words) for example in examples],
        "French order": [" ".join(example.ordered) for example in examples],
    }
    judges = trigram_judge([data / "ntrex/fr.txt.gz", data / "pud/fr_pud-ud-test.conllu.gz"]), neural_judge(JUDGE)
    print(f"\n| Text | Texts | Layer | Trigram model | {JUDGE} |")
    for layer in layers:
        reorderer = load_reorderer(layer)
        for name, before in texts.items():
            after = [reorderer.reorder_text(text) for text in before]
            figures = " | ".join(compare(judge, before, after) for judge in judges)
            print(f"| {name} | {len(before)} | {layer.name} | {figures} |", flush=True)
        print("First sample:", repr(texts["Generated"][0]), "→", repr(reorderer.reorder_text(texts["Generated"][0])))


def main() -> None:
    data, comtrans = Path(sys.argv[1]) / "transfer", Path(sys.argv[2])
    WORK.mkdir(parents=True, exist_ok=True)
    print("| Test | Sentences | Tau | Left alone | Bigram | BLEU | Left alone | Bigram |")

    train, test = split_comtrans(comtrans / "alignment-en-fr.txt", "en-fr")
    en_fr = trained("en-fr", 3000, aligned=train)
    for pairs in test, data / "alignments/hansards.en-fr.test.tsv":
        print_scores(lmgraft.evaluate_reorderer(en_fr, aligned=pairs))

    fr = trained("fr", 3000, data / "text/fr.train.txt.gz")
    print_scores(lmgraft.evaluate_reorderer(fr, data / "text/fr.test.txt"))

    train, test = split_comtrans(comtrans / "alignment-de-en.txt", "en-de", backwards=True)
    print_scores(lmgraft.evaluate_reorderer(trained("en-de", 1500, aligned=train), aligned=test))

    few, test = (data / f"alignments/xlwa.en-es.{part}.tsv" for part in ("dev", "test"))
    for name, steps, corpus in ("en-es", 100, ()), ("en-es-with-text", 1000, data / "europarl/es.train.txt.gz"):
        print_scores(lmgraft.evaluate_reorderer(trained(name, steps, corpus, few), aligned=test))

    for model in sys.argv[3:]:
        print_generation(model, [en_fr, fr], data)


if __name__ == "__main__":
    main()
