"""The table of docs/results.md on a chat model after plain Danish text, with every tenth exchange.

    python benchmarks/chat.py DATA [MINUTES]

DATA is a folder with the `transfer/` corpora. Finished rows are kept in benchmarks/work/.
"""

import re
import sys
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import fmean

from command import SMOLLM2, WORK, head, kept, lmgraft, print_header, print_row

from lmgraft import evaluate, load_model
from lmgraft.evaluation.replies import Prompts

SOURCE, NEWS_BYTES = f"{SMOLLM2}-Instruct", 15_000


def rows(language: str) -> list[list[str]]:
    lines = (Path(__file__).parent / "prompts" / f"{language}.txt").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


def measure(name: str, news: Path) -> dict:
    model = load_model(name)

    def ask(conversations: list[list[str]], language: str) -> list:
        turns = [
            [{"role": role, "content": text} for role, text in zip(cycle(["user", "assistant"]), each)]
            for each in conversations
        ]
        return Prompts(turns, [language] * len(turns)).exchanges(model)

    danish, english = ask(rows("da"), "da"), ask([[question] for question, _ in rows("en")], "en")
    answers = [re.compile(rf"\b({answer})\b", re.IGNORECASE) for _, answer in rows("en")]
    shares = {
        "Replies to Danish that are in Danish": [each.in_language for each in danish],
        "That stop": [each.stops for each in danish],
        "That do both, and neither loop nor echo": [each.usable for each in danish],
        "Replies to English that are in English": [each.in_language for each in english],
        "That stop, of those": [each.stops for each in english],
        "That are right": [bool(a.search(each.reply.text)) for a, each in zip(answers, english, strict=True)],
    }
    figures = {label: f"{fmean(each):.0%}" for label, each in shares.items()}
    figures["Danish news, bits per byte"] = evaluate(model, news).results[0].bits_per_byte
    return {"figures": figures, "exchanges": [[each.prompt, each.reply.text] for each in danish + english]}


def main() -> None:
    data, minutes = Path(sys.argv[1], "transfer"), sys.argv[2] if sys.argv[2:] else "15"
    name, corpus = f"chat-{minutes}-minutes", data / "europarl/da.train.txt.gz"
    flags = ["--minutes", minutes, "--no-report", "--out", WORK / name, "--overwrite"]
    out = kept(name, partial(lmgraft, "transfer", SOURCE, corpus, *flags))["out"]
    news = head(data / "ntrex/da.txt.gz", NEWS_BYTES, "chat.news.txt")
    after = kept(f"{name}.replies", partial(measure, out, news))
    before = kept("chat-untouched.replies", partial(measure, SOURCE, news))
    print_header("Measure", "Untouched", "Transferred")
    for label, figure in before["figures"].items():
        print_row(label, figure, after["figures"][label])
    print_header("Prompt", "Reply")
    for prompt, reply in after["exchanges"][::10]:
        print_row(prompt, " ".join(reply.split()))


if __name__ == "__main__":
    main()
