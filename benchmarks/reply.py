"""The tables of docs/reply.md: drafts for the threads of benchmarks/threads/, and the planner on dialogues.

    python benchmarks/reply.py DATA [ROW...]

DATA is a folder with the `reply/` data. Rows are kept in benchmarks/work/, and one that is there is not run again.
About 25 minutes on two cores.
"""

import json
import sys
from collections import Counter
from email.message import EmailMessage
from functools import partial
from pathlib import Path
from statistics import fmean

import yaml
from command import WORK, kept, lines_file, lmgraft, print_header, print_row

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from offices import sheet, word
from pdfs import pdf

from lmgraft import DraftOptions, GenerateOptions

THREADS = Path(__file__).parent / "threads"
SMALL_WRITER, SMALL_JUDGE = "HuggingFaceTB/SmolLM2-135M-Instruct", "cross-encoder/nli-deberta-v3-small"
PEOPLE = {"broker": "broker@example.com", "underwriter": "underwriting@example.org"}
PROMPTED_AT_ONCE, PROMPTED_TOKENS = 10, 160


def mail(case: dict, number: int, data: Path) -> bytes:
    turn, message = case["thread"][number], EmailMessage()
    message["From"], (message["To"],) = PEOPLE[turn["from"]], set(PEOPLE.values()) - {PEOPLE[turn["from"]]}
    message["Subject"], message["Message-ID"] = case["subject"], f"<{number}@example.com>"
    if number:
        message["In-Reply-To"] = f"<{number - 1}@example.com>"
    history = ""
    if typed := turn.get("typed"):  # into our message, as Outlook quotes it
        history = case["thread"][number - 1]["text"]
        for after, answer in typed.items():
            history = history.replace(after, after + answer)
        history = f"\nFrom: {message['To']}\nSent: 3 March 2025 09:12\nSubject: {case['subject']}\n\n{history}"
    message.set_content(turn["text"] + history)
    for at, name in enumerate(turn.get("photos", [])):  # under names that say nothing
        message.add_attachment((data / "photos" / name).read_bytes(), "image", "jpeg", filename=f"IMG_{at}.jpg")
    files = [("form.pdf", pdf(form["title"], form["fields"])) for form in turn.get("forms", [])]
    files += [(each["name"], pdf(each["text"])) for each in turn.get("documents", [])]
    files += [(each["name"], word(each["text"], each["rows"])) for each in turn.get("words", [])]
    files += [(each["name"], sheet(each["rows"])) for each in turn.get("sheets", [])]
    for name, content in files:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return bytes(message)


def cases(part: str, data: Path) -> Path:
    """The threads as mail files, and a list of them for `reply evaluate`."""
    records = []
    (folder := WORK / "reply-threads").mkdir(parents=True, exist_ok=True)
    for case in yaml.load((THREADS / f"{part}.yaml").read_text("utf-8"), yaml.BaseLoader):
        paths = [folder / f"{part}-{case['id']}-{number}.eml" for number in range(len(case["thread"]))]
        for number, path in enumerate(paths):
            path.write_bytes(mail(case, number, data))
        (profile := folder / f"{part}-{case['id']}.json").write_text(json.dumps(case["profile"]))
        files = {"thread": paths, "profile": profile, "rules": THREADS / f"{case['rules']}.yaml"}
        records.append(
            json.dumps({"id": case["id"], "asks": case["asks"], **files}, default=lambda p: str(p.resolve()))
        )
    return lines_file(f"reply-{part}.jsonl", records)


def drafts(part: str, *flags: object, data: Path) -> dict:
    return lmgraft("reply", "evaluate", cases(part, data), *flags)


def prompt_only(*, data: Path) -> dict:
    """The writer is given the rules, the profile, the thread and what is attached, and asked for the reply.

    It counts as asking for an item if a sentence of it has two thirds of that item's words.
    """
    import torch

    from lmgraft.decoding.chat import question, reply_to
    from lmgraft.jobs.reply.attachments import open_attachment
    from lmgraft.jobs.reply.checks import invented
    from lmgraft.jobs.reply.evaluate import read_cases
    from lmgraft.jobs.reply.wording import sentences, stems
    from lmgraft.models.loading import load_pretrained

    def prompt(case) -> str:
        rules = [
            f"- If {rule.when if isinstance(rule.when, str) else stated(rule.when)} ask for: "
            + "; ".join(need.ask for need in rule.needs)
            for rule in case.rules.rules
        ]
        said = [f"{'Us' if turn.ours else 'Broker'}: {' '.join(turn.sentences)}" for turn in case.conversation.turns]
        attached = [
            f"Attached {each.kind}: {each.text[:150]} " + " ".join(f"{k}={v.value!r}" for k, v in each.fields.items())
            for each in map(open_attachment, case.conversation.attachments)
        ]
        profile = [f"{name}: {value or 'MISSING'}" for name, value in case.profile.fields.items()]
        task = "Write the underwriter's short reply. Ask for what is missing from the profile, and for what the rules "
        task += "that apply need, unless the broker has supplied it. Ask for nothing else."
        return "\n".join(["Rules:", *rules, "", "Profile:", *profile, "", *said, *attached, "", task])

    def stated(when) -> str:
        test = when.parts[0] if hasattr(when, "parts") else when
        return f"{test.field} {test.test} {test.values[0]},"

    labelled, model = (
        read_cases(cases("held-out", data), None, ()),
        load_pretrained(DraftOptions.model, dtype=torch.bfloat16),
    )
    options, right, asked, made_up = GenerateOptions(temperature=0, max_tokens=PROMPTED_TOKENS), 0, 0, 0
    for first in range(0, len(labelled), PROMPTED_AT_ONCE):
        some = labelled[first : first + PROMPTED_AT_ONCE]
        for case, reply in zip(some, reply_to(model, [question(prompt(case)) for case in some], options), strict=True):
            items = {need.id: need.ask for need in case.rules.every_need()}
            items |= {name: text for form in case.rules.forms.values() for name, text in form.names.items()}
            words = {name: stems(text) - {"insur"} for name, text in items.items()}
            said = list(map(stems, sentences(reply.text)))
            found = {name for name, own in words.items() if any(len(own & each) >= 0.66 * len(own) for each in said)}
            right, asked = right + len(found & set(case.asks)), asked + len(found)
            made_up += len(invented(reply.text, f"{case.inputs} {prompt(case)}"))
    return {"recall": right / sum(len(case.asks) for case in labelled), "precision": right / asked, "invented": made_up}


def planner(*, data: Path) -> dict:
    """Trained on `train`. A pick is right if the system asked for that slot in that turn."""
    import torch

    from lmgraft.jobs.reply.choices import from_dialogues
    from lmgraft.jobs.reply.encoders import SentenceEncoder
    from lmgraft.jobs.reply.learned import read_learned

    lmgraft("reply", "learn", data / "sgd/train", "--out", WORK / "reply-planner", "--overwrite")
    learned = read_learned(WORK / "reply-planner", DraftOptions()).planner()
    encoder = SentenceEncoder(DraftOptions.encoder, torch.device("cpu"))
    train = from_dialogues([data / "sgd/train"]).choices
    schemas = [json.loads((data / "sgd" / part / "schema.json").read_bytes()) for part in ("train", "dev")]
    names = {slot["description"]: slot["name"] for schema in schemas for each in schema for slot in each["slots"]}
    counts = Counter(names[choice.situation.open[at]] for choice in train for at in choice.right)
    picks = {
        "lmgraft": lambda situation: learned.order(situation, encoder)[0],
        "Schema order": lambda situation: 0,
        "Frequency order": lambda situation: max(
            range(len(situation.open)), key=lambda at: counts[names[situation.open[at]]]
        ),
    }
    row = {}
    for among, only_required in (("all", False), ("required", True)):
        dev = from_dialogues([data / "sgd/dev"], only_required=only_required).choices
        row |= {f"{among}: {name}": fmean(pick(c.situation) in c.right for c in dev) for name, pick in picks.items()}
        row[f"{among}: chance"] = fmean(len(each.right) / len(each.situation.open) for each in dev)
        row[f"{among}: choices"] = len(dev)
    return row


ROWS = {
    "default": partial(drafts, "held-out"),
    "135M": partial(drafts, "held-out", "--model", SMALL_WRITER),
    "template": partial(drafts, "held-out", "--template"),
    "small-judge": partial(drafts, "held-out", "--template", "--entailment", SMALL_JUDGE),
    "prompt-only": prompt_only,
    "tuning": partial(drafts, "tuning", "--template"),
    "planner": planner,
}


def main() -> None:
    data, *names = sys.argv[1:]
    for name in names or ROWS:
        row = kept(f"reply-{name}", partial(ROWS[name], data=Path(data, "reply")))
        shown = {key: value for key, value in row.items() if key not in ("cases", "cores")}
        print_header(name, *shown)
        print_row("", *shown.values())


if __name__ == "__main__":
    main()
