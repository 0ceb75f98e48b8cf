"""The ladder: the default transfer beside the Trainer, from 30,000 tokens to 3 million, and its ablations.

    python benchmarks/ladder.py DATA ROW... [--earlier CHECKOUT]

DATA is a folder with the `transfer/` and `abilities/` data. A ROW is MODEL/LANGUAGE/BUDGET/METHOD, as in
14m/sw/300k/lmgraft. LANGUAGE may cut the corpus to so many kB, as in yo-100. With .dev, as in yo.dev-100, the scores
are of the ends of the test files, on which the recipe is tuned, and not of their beginnings. BUDGET is in tokens
(300k), in minutes (10min), or `free`. METHOD is one of:

    base                      the base model
    ngram                     Kneser-Ney, as in the report
    lmgraft                   the default transfer
    trainer, trainer-time     the Trainer with as many tokens, and with the time that lmgraft's row took
    earlier                   the default transfer of the checkout that --earlier names
    KEY=VALUE,KEY=VALUE       a transfer with these parts of its recipe overridden: x3 is thrice the default, and a
                              kind of text, as in replay=0, stands for its share

Every run has one thread, and its time is that of its core, from the start of the process to the saved model. Rows are
kept below benchmarks/work/, and one that is there is not run again.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import torch
import yaml
from command import SMOLLM2, WORK, head, kept, print_header, print_row

import lmgraft
from lmgraft.evaluation.bits import score
from lmgraft.evaluation.suite import read_tasks
from lmgraft.training.baselines import fit_ngram

MODELS = {"14m": "EleutherAI/pythia-14m", "70m": "EleutherAI/pythia-70m", "135m": SMOLLM2}
TEST_BYTES = {"kind": 15_000, "news": 15_000, "english": 10_000}
TRIAL_TOKENS = 20_000  # for each of the Trainer's rates, or a thirtieth of its run if that is more
# The second pair is what the lmgraft command asks of glibc for itself, so that the Trainer gains from it too.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
ENVIRONMENT |= {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}


def timed(*command: object, **environment: str) -> tuple[bytes, float]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.check_output([sys.executable, *map(str, command)], env=os.environ | ENVIRONMENT | environment)
    return printed, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def budget_flags(budget: str) -> list[str]:
    return ["--minutes", budget[:-3]] if budget.endswith("min") else ["--tokens", f"{budget[:-1]}000"]


class Row:
    def __init__(self, name: str, arguments: argparse.Namespace) -> None:
        model, language, self.budget, self.method = name.split("/")
        self.name, self.model, self.arguments, self.data = name, MODELS[model], arguments, arguments.data / "transfer"
        self.code, _, size = language.replace(".dev", "").partition("-")
        self.tuning = ".dev" in language
        self.stem = f"{'europarl' if self.code in ('da', 'fi', 'sv') else 'text'}/{self.code}"
        self.corpus = self.cut(f"{self.stem}.train.txt.gz", 1000 * int(size or 10**6))
        self.tokens = 1000 * int(self.budget[:-1]) if self.budget.endswith("k") else None
        self.out = WORK / f"ladder-{name.replace('/', '_')}"

    def cut(self, name: str, size: int) -> Path:
        path = WORK / f"{name.replace('/', '-')}-{size}.txt"
        return path if path.exists() else head(self.data / name, size, path.name)

    def beside(self, method: str) -> dict:
        return Row(f"{self.name.rpartition('/')[0]}/{method}", self.arguments).result()

    def result(self) -> dict:
        return kept(self.out.name, self.measure)

    def measure(self) -> dict:
        if self.method == "base":
            return self.scores(lmgraft.load_model(self.model))
        if self.method == "ngram":
            split = lmgraft.read_corpus(self.corpus).split()
            return self.scores(fit_ngram(split.train, split.validation))
        shutil.rmtree(self.out, ignore_errors=True)
        run = self.trainer() if self.method.startswith("trainer") else self.transfer()
        scores = self.scores(lmgraft.load_model(self.out))
        if not self.arguments.keep_models:
            shutil.rmtree(self.out)
        return run | scores

    def transfer(self) -> dict:
        flags, environment = ["--minutes", self.budget[:-3]] if self.budget.endswith("min") else [], {}
        if self.method == "earlier":
            environment["PYTHONPATH"] = str(self.arguments.earlier / "src")
            flags += ["--precision", "fp32"] * ("pythia" in self.model)  # plain bf16 would cripple it
        if self.tokens:  # releases without --tokens take 512 in a step
            flags += ["--steps", round(self.tokens / 512)] if environment else ["--tokens", self.tokens]
        if "=" in self.method:
            recipe = self.out.with_name(f"{self.out.name}.yaml")
            recipe.write_text(yaml.safe_dump(self.overrides()))
            flags += ["--recipe", recipe]
        command = "-m", "lmgraft", "transfer", self.model, self.corpus, "--out", self.out, "--no-report", "--json"
        printed, seconds = timed(*command, *flags, **environment)
        result = json.loads(printed)
        return {"seconds": seconds, "tokens": result["training"]["tokens"], "run": result}

    def overrides(self) -> dict:
        parts: dict = {}
        for key, value in (part.split("=") for part in self.method.split(",")):
            if value.startswith("x"):
                parts[key] = float(value[1:]) * self.beside("lmgraft")["run"]["recipe"][key]
            elif key in ("replay", "replies"):
                parts.setdefault("mixture", []).append({"kind": key, "share": value})
            else:
                parts[key] = value
        return parts

    def trainer(self) -> dict:
        tokens = self.tokens or 0
        request = {
            "model": self.model,
            "corpus": str(self.corpus),
            "english": str(self.data / "text/en.train.txt.gz"),
            "out": str(self.out),
            "context": 256,
            "batch_size": max(2, round((tokens / 100_000) ** 0.5)),
            "trial_tokens": max(TRIAL_TOKENS, tokens // 30),
            "tokens": tokens,
            "seconds": None if tokens else 60 * float(self.budget[:-3]),
            "rate": None,
        }
        if 30_000 < tokens <= 30 * TRIAL_TOKENS:  # its trials would be those of the lowest rung
            request["rate"] = Row(self.name.replace(self.budget, "30k"), self.arguments).beside("trainer")["rate"]
        if self.method == "trainer-time":
            request |= {"seconds": self.beside("lmgraft")["seconds"], "rate": self.beside("trainer")["rate"]}
        timed(Path(__file__).with_name("ladder_peer.py"), json.dumps(request))
        return json.loads((self.out / "result.json").read_text())

    def test_text(self, name: str, size: int) -> str:
        if not self.tuning:
            return self.cut(name, size).read_text(encoding="utf-8")
        text = lmgraft.read_corpus(self.data / name).text().encode()[-size * 2 // 3 :]
        return text[text.index(b"\n") + 1 :].decode()

    def scores(self, model: object) -> dict:
        files = {"kind": f"{self.stem}.test.txt", "news": f"ntrex/{self.code}.txt.gz", "english": "ntrex/en.txt.gz"}
        found = {
            name: score(model, self.test_text(file, TEST_BYTES[name])).bits_per_byte for name, file in files.items()
        }
        if self.arguments.pairs and (pairs := self.arguments.data / f"abilities/pairs/{self.code}.jsonl.gz").exists():
            right = read_tasks(pairs=pairs)[0].score(model)
            found["pairs"] = [right.value, *right.interval]
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="+")
    parser.add_argument("--earlier", type=Path, metavar="CHECKOUT")
    parser.add_argument("--pairs", action="store_true", help="score the whole file of minimal pairs too")
    parser.add_argument("--keep-models", action="store_true")
    arguments = parser.parse_intermixed_args()
    WORK.mkdir(exist_ok=True)
    torch.set_num_threads(1)
    print_header("Row", "Corpus's kind", "News", "English", "Pairs", "Tokens", "Seconds")
    for name in arguments.rows:
        row = Row(name, arguments).result()
        pairs = f"{row['pairs'][0]:.1%} ± {50 * (row['pairs'][2] - row['pairs'][1]):.1f}" if "pairs" in row else ""
        cost = (f"{row['tokens']:,}", round(row["seconds"])) if "tokens" in row else ("", "")
        print_row(name, *(row[each] for each in TEST_BYTES), pairs, *cost)


if __name__ == "__main__":
    main()
