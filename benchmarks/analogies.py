"""The figures of docs/analogies.md: grounding multilingual BERT, its losses, probes and speed. About three hours.

    python benchmarks/analogies.py DATA [TABLE...]

DATA holds `analogies/`, `abilities/` and `transfer/`. A TABLE is main, probes, tuned, losses, danish or speed.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

from command import DISTILGPT2, WORK, kept, lmgraft, print_header, print_row

from lmgraft.jobs.grounding.probe import TITLES

MBERT = "google-bert/bert-base-multilingual-cased"
FACTS, GROUNDED, CONTROL = WORK / "analogies", WORK / "analogies-grounded", WORK / "analogies-labels"
FROZEN_LIMIT = 300
TUNED_GROUNDING, TUNING_STEPS, TUNING_SEEDS, TUNING_LIMIT = 100, 50, 2, 150
STEPS, SHORT_STEPS, THREE = 204, 60, "en,es,fr"  # these have aliases
KEYS = ["p_at_1", "filtered_p_at_1", "p_at_10", "mrr", "translated_p_at_1", "overlap_p_at_1", "most_common_p_at_1"]
KEYS += ["subject_p_at_1", "unseen_p_at_1"]
KEYS += [f"{mean}_{key}" for mean in ("macro", "balanced") for key in ("p_at_1", "most_common_p_at_1")]
RECIPES = {
    "softmax": [],
    "softmax-alias": ["--entities", "alias"],
    "contrastive-random": ["--loss", "contrastive"],
    "contrastive-type": ["--loss", "contrastive", "--negatives", "type"],
    "explicit": ["--loss", "explicit"],
}


def row(name: str, *arguments: object) -> dict:
    return kept(f"analogies-{name}", partial(lmgraft, *arguments))


def scored(name: str, model: object, *flags: object) -> dict:
    return row(f"{name}-scores", "analogies", "evaluate", model, FACTS, *flags)


def grounded() -> dict[str, object]:
    for name, loss, out in (("ground", "softmax", GROUNDED), ("control", "labels", CONTROL)):
        flags = ["--loss", loss, "--steps", STEPS, "--out", out, "--overwrite"]
        print(row(name, "analogies", "ground", MBERT, FACTS, *flags))
    return {"before": MBERT, "after": GROUNDED, "control": CONTROL}


def whole(data: Path) -> None:
    for name, model in grounded().items():
        result = scored(name, model, "--out", WORK / f"analogies-{name}-report", "--overwrite")
        print_header(name, *KEYS)
        for group, own in ({"all": result} | result["languages"] | result["distances"]).items():
            print_row(group, *(own[key] for key in KEYS))
        print(result["hypothesis"]["verdict"])
        print({key: result[key] for key in ("analogies", "encoding_seconds", "scoring_seconds", "peak_gigabytes")})


def losses(data: Path) -> None:
    print_header("Model", *KEYS, "Mean cosine", "Collapsed")
    three, out = ["--languages", THREE], WORK / "analogies-short"
    for name, flags in RECIPES.items():
        made = row(
            name,
            "analogies",
            "ground",
            MBERT,
            FACTS,
            *three,
            *flags,
            "--steps",
            SHORT_STEPS,
            "--out",
            out,
            "--overwrite",
        )
        result = scored(name, out, *three, "--ungrounded", out)  # this table has no distances
        print_row(name, *(result[key] for key in KEYS), made["last"]["similarity"], made["collapsed"])
    others = {"ungrounded": [MBERT, *three], "ungrounded-alias": [MBERT, *three, "--entities", "alias"]}
    others |= {
        f"vectors-{each}": [data / f"transfer/vectors/{each}.vec.gz", "--languages", each] for each in ("en", "fr")
    }
    for name, arguments in others.items():
        result = scored(name, *arguments)
        print_row(name, *(result[key] for key in KEYS), f"coverage {result['coverage']:.2f}", "")


def print_probes(models: list[dict]) -> None:
    print_header("Task", "Test", *(Path(model["model"]).name for model in models))
    for task in filter(models[0].get, TITLES):
        for name in models[0][task]["tests"]:
            print_row(task, name, *(model[task]["tests"][name] for model in models))
        for key in ("mean", "low", "high", "mark"):
            print_row(task, key, *(model[task][key] for model in models))


def parts_of_speech(tagged: Path) -> list[object]:
    tests = [f"--pos-test={tagged}/{name}-ud-test.conllu.gz" for name in ("ud/da_ddt", "pud/fi_pud", "pud/fr_pud")]
    return ["--pos-train", tagged / "ud/en_ewt-ud-dev.conllu.gz", *tests]


def tasks(data: Path) -> list[object]:
    tagged, topics = data / "transfer", data / "abilities/topics"
    flags: list[object] = ["--ner-train", tagged / "uner/en_ewt-ud-dev.iob2.gz"]
    flags += [f"--ner-test={tagged}/uner/{name}-ud-test.iob2.gz" for name in ("da_ddt", "de_pud", "sv_pud")]
    flags += [*parts_of_speech(tagged), "--labelled-train", topics / "en.jsonl.gz"]
    return flags + [f"--labelled={topics}/{name}.jsonl.gz" for name in ("da", "fi", "fr")]


def probes(data: Path) -> None:
    models = grounded().values()
    print_probes(row("tatoeba", "probe", *models, "--tatoeba", data / "analogies/tatoeba")["models"])
    print_probes(row("probes", "probe", *models, *tasks(data), "--limit", FROZEN_LIMIT)["models"])


def tuned(data: Path) -> None:
    """Sized for ten minutes of one core, so it grounds a model of its own for fewer steps."""
    out = WORK / "analogies-tuned-ground"
    row("tuned-ground", "analogies", "ground", MBERT, FACTS, "--steps", TUNED_GROUNDING, "--out", out, "--overwrite")
    flags = ["--fine-tune", "--tuning-steps", TUNING_STEPS, "--seeds", TUNING_SEEDS, "--limit", TUNING_LIMIT]
    print_probes(row("tuned", "probe", MBERT, out, *parts_of_speech(data / "transfer"), *flags)["models"])


def danish(data: Path) -> None:
    out, corpus = WORK / "analogies-danish", data / "transfer/europarl/da.train.txt.gz"
    row("transfer", "transfer", DISTILGPT2, corpus, "--minutes", 3, "--no-report", "--out", out, "--overwrite")
    train, test = (data / f"transfer/ud/da_ddt-ud-{part}.conllu.gz" for part in ("dev", "test"))
    print_probes(row("probe-danish", "probe", DISTILGPT2, out, "--pos-train", train, "--pos-test", test)["models"])


def extraction(size: int) -> dict:
    """Of a generated dump, in which each entity has a `mul` label and five facts."""
    path = WORK / "analogies-dump.json"
    with path.open("w") as file:
        for number in range(size):
            values = {f"P{name}": {"id": f"Q{number * name % size}"} for name in (17, 19, 20, 27, 30)}
            claims = {
                k: [{"mainsnak": {"datavalue": {"type": "wikibase-entityid", "value": v}}}] for k, v in values.items()
            }
            item = {"id": f"Q{number}", "labels": {"mul": {"value": f"thing {number}"}}, "claims": claims}
            file.write((",\n" if number else "[\n") + json.dumps(item))
        file.write("\n]\n")
    start = time.monotonic()
    result = lmgraft("analogies", "extract", path, "--pairs", 500, "--out", WORK / "analogies-dump", "--overwrite")
    return {"bytes": path.stat().st_size, "seconds": time.monotonic() - start, "gigabytes": result["peak_gigabytes"]}


def speed(data: Path) -> None:
    for size in (50_000, 500_000):
        print(size, kept(f"analogies-dump-{size}", partial(extraction, size)))


def main() -> None:
    data, tables = (
        Path(sys.argv[1]),
        {"main": whole} | {each.__name__: each for each in (probes, tuned, losses, danish, speed)},
    )
    row("extract", "analogies", "extract", data / "analogies/facts.jsonl.gz", "--out", FACTS, "--overwrite")
    for name in sys.argv[2:] or tables:
        tables[name](data)


if __name__ == "__main__":
    main()
