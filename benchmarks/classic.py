"""The tables of docs/train.md and docs/generate.md: each model on Spanish, n-grams at scale, and decoding speed.

    python benchmarks/classic.py DATA [ROW...]

DATA is a folder with the `transfer/` and `italian/` data. A ROW is one of `MODELS`, `scale` or `decoding`; the
scale table needs Debian's `irstlm`. Rows are kept in benchmarks/work/, and one that is there is not run again. About
55 minutes on two cores.
"""

import shutil
import sys
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from timeit import repeat

from command import DISTILGPT2, WORK, kept, lines_file, lmgraft, measured, print_header, print_row

from lmgraft import GenerateOptions, evaluate, load_model, read_corpus

XLMR = "FacebookAI/xlm-roberta-base"
MINUTES, SENTENCES = 10, 100
MODELS = {
    "laplace": ["train", "ngram", "--smoothing", "laplace", "--order", 2],
    "interpolation": ["train", "ngram", "--smoothing", "interpolation"],
    "kneser-ney": ["train", "ngram"],
    "kneser-ney-words": ["train", "ngram", "--unit", "word"],
    "kneser-ney-characters": ["train", "ngram", "--unit", "char", "--order", 9],
    "feedforward": ["train", "feedforward"],
    "lstm": ["train", "lstm"],
    "transformer": ["train", "transformer"],
    "xlm-r": None,
}
PROMPTS = ["The committee met on Tuesday to", "In the beginning", "She opened the letter and"]
WRITTEN = 48  # tokens


def trained(name: str, data: Path) -> dict:
    whole = [data / "europarl/es.test.txt", data / "pud/es_pud-ud-test.conllu.gz"]
    starts = [lines_file(f"{test.name}.start.txt", list(read_corpus(test).lines())[:SENTENCES]) for test in whole]
    if (command := MODELS[name]) is None:
        return {"scores": [{}, {}, *(asdict(evaluate(XLMR, test).results[0]) for test in starts)]}
    out = WORK / f"classic-{name}"
    result = lmgraft(*command, data / "europarl/es.train.txt.gz", "--minutes", MINUTES, "--out", out, "--overwrite")
    return result | {"scores": [asdict(evaluate(out, test).results[0]) for test in whole + starts]}


def print_models(names: list[str], data: Path) -> None:
    print_header("Model", "Europarl", "PUD", "Europarl, 100 sentences", "PUD, 100 sentences", "Unknown", "Time")
    for name in names:
        row = kept(f"classic-{name}", partial(trained, name, data))
        bits = [score.get("bits_per_byte") or score.get("pseudo_bits_per_byte", "") for score in row["scores"]]
        unknown = [f"{rate:.1%}" for score in row["scores"][:2] if (rate := score.get("unknown_rate")) is not None]
        print_row(name, *bits, ", ".join(unknown), f"{row['seconds']:.0f} s" if "seconds" in row else "")


def scale(data: Path, every: int) -> dict:
    """Real text in eleven languages, as no one corpus here is long enough.

    IRSTLM gets it in our units, and discounts absolutely: its Kneser-Ney refuses a vocabulary with few rare units.
    """
    files = [*sorted(data.glob("*/*.train.txt.gz")), data.parent / "italian/modern-prose.txt.gz"]
    lines = list(read_corpus(files).lines())[::every]
    corpus, out = lines_file("scale.txt", lines), WORK / "classic-scale"
    command = ["train", "ngram", corpus, "--out", out, "--overwrite"]
    row = {"ours": lmgraft(*command, "--no-arpa"), "ours with ARPA": lmgraft(*command)}
    encode = load_model(out).tokenizer.encode
    units = lines_file("scale.units.txt", [" ".join(map(str, ["<s>", *encode(line), "</s>"])) for line in lines])
    flags = [f"-tr={units}", "-n=5", "-lm=ShiftBeta", "-ps=no", f"-o={out / 'irstlm.arpa'}"]
    start = time.monotonic()
    _, peak = measured(["irstlm", "tlm", *flags])
    row["IRSTLM with ARPA"] = {"seconds": time.monotonic() - start, "peak_gigabytes": peak}
    shutil.rmtree(out)
    return row


def print_scale(data: Path) -> None:
    print_header("Tokens", "Program", "Time", "Memory")
    for every in (10, 1):
        row = kept(f"classic-scale-{every}", partial(scale, data, every))
        for name, run in row.items():
            tokens = f"{row['ours']['train_tokens'] / 1e6:.1f} million"
            print_row(tokens, name, f"{run['seconds']:.1f} s", f"{run['peak_gigabytes']:.2f} GB")


def decoding(beams: int) -> dict:
    """Each side has its model loaded already, and its best of three times counts."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from lmgraft.decoding.writing import continue_text

    model, options = load_model(DISTILGPT2), GenerateOptions(temperature=0, beams=beams, max_tokens=WRITTEN)
    network, tokenizer = AutoModelForCausalLM.from_pretrained(DISTILGPT2), AutoTokenizer.from_pretrained(DISTILGPT2)
    settings = {"do_sample": False, "num_beams": beams, "max_new_tokens": WRITTEN, "pad_token_id": 0}

    def ours() -> list[str]:
        return [continue_text(model, prompt, options, None)[0] for prompt in PROMPTS]

    def theirs() -> list[str]:
        written = (network.generate(**tokenizer(prompt, return_tensors="pt"), **settings)[0] for prompt in PROMPTS)
        return [tokenizer.decode(ids, skip_special_tokens=True) for ids in written]

    same = sum(map(str.__eq__, ours(), theirs()))
    return {"same": same} | {side.__name__: min(repeat(side, number=1, repeat=3)) for side in (ours, theirs)}


def print_decoding() -> None:
    print_header("Beams", "Same text", "lmgraft", "transformers", "Speed")
    for beams in (1, 4):
        row = kept(f"classic-beams-{beams}", partial(decoding, beams))
        times = f"{row['ours']:.2f} s", f"{row['theirs']:.2f} s", f"{row['theirs'] / row['ours']:.2f}×"
        print_row(beams, f"{row['same']} of {len(PROMPTS)}", *times)


def main() -> None:
    data, names = Path(sys.argv[1], "transfer"), sys.argv[2:] or [*MODELS, "scale", "decoding"]
    if models := [name for name in names if name not in ("scale", "decoding")]:
        print_models(models, data)
    if "scale" in names:
        print_scale(data)
    if "decoding" in names:
        print_decoding()


if __name__ == "__main__":
    main()
