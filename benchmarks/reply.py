"""The tables of docs/reply.md: drafts and answers for benchmarks/threads/, by encoders and by a chat model.

    python benchmarks/reply.py DATA [ROW...]

DATA is a folder with the `reply/` data. Rows are kept in benchmarks/work/, and one that is there is not run again.
The rows named model-* need a server: `llama-server -m smollm2-1.7b-instruct.gguf --port 8080`.
"""

import json
import re
import sys
from collections import Counter
from email.message import EmailMessage
from functools import partial
from pathlib import Path

import yaml
from command import WORK, kept, lines_file, lmgraft, print_header, print_row

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from offices import sheet, word
from pdfs import pdf

from lmgraft import DraftOptions

THREADS = Path(__file__).parent / "threads"
SERVER = "http://127.0.0.1:8080"
PEOPLE = {"broker": "broker@example.com", "underwriter": "underwriting@example.org"}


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


def labelled_threads(part: str, only: str, loader: type = yaml.SafeLoader) -> list[dict]:
    threads = yaml.load((THREADS / f"{part}.yaml").read_text("utf-8"), loader)
    return [each for each in threads if each["rules"].startswith(only)]


def cases(part: str, data: Path, only: str = "") -> Path:
    """The threads as mail files, and a list of them for `reply evaluate`."""
    records = []
    (folder := WORK / "reply-threads").mkdir(parents=True, exist_ok=True)
    for case in labelled_threads(part, only, yaml.BaseLoader):
        paths = [folder / f"{part}-{case['id']}-{number}.eml" for number in range(len(case["thread"]))]
        for number, path in enumerate(paths):
            path.write_bytes(mail(case, number, data))
        (profile := folder / f"{part}-{case['id']}.json").write_text(json.dumps(case["profile"]))
        files = {"thread": paths, "profile": profile, "rules": THREADS / f"{case['rules']}.yaml"}
        files["knowledge"] = THREADS / "knowledge" / f"{case['rules']}.md"
        labels = {"asks": case["asks"], "answers": case.get("answers"), "subjects": case.get("items")}
        labels["outcome"] = case.get("outcome", "reply")
        records.append(json.dumps({"id": case["id"], **labels, **files}, default=lambda p: str(p.resolve())))
    return lines_file(f"reply-{part}.jsonl", records)


def drafts(part: str, *flags: str, data: Path, only: str = "") -> dict:
    row, labelled = lmgraft("reply", "evaluate", cases(part, data, only), *flags), labelled_threads(part, only)
    marks = [tally(case, own) for case, own in zip(row["cases"], labelled, strict=True)]
    return row | {"threads": len(marks)} | {key: sum(each[key] for each in marks) for key in marks[0]}


def tally(case: dict, own: dict) -> dict:
    """From a draft's text, so that any version is counted alike."""
    text, outcome = case["text"], own.get("outcome", "reply")
    gaps = [words for words, answer in own.get("answers", {}).items() if not answer]
    is_open = own["asks"] or gaps or outcome == "urgent" or not own.get("complete", True)
    false = bool(is_open and re.search("nothing further|besoin de rien", text))
    ended = "urgent" if text.startswith("[URGENT") else "no_reply" if text.startswith("[") else "reply"
    wrong = any(case[kind] for kind in ("missed", "extra", "misanswered", "misnamed", "invented"))
    right = not (wrong or false or ended != outcome)
    return {
        "in_the_language": case["language"] == own.get("language", "en"),
        "asks_exactly_right": not (case["missed"] or case["extra"]),
        "labelled_gaps": len(gaps),
        "dropped": sum(words in case["misanswered"] for words in gaps),
        "false_nothing_further": false,
        "right_outcome": ended == outcome,
        "without_mistake": right,
        "without_mistake_or_mark": right and not re.search(r"\[(TO|À|URGENT)", text),
    }


def questions(part: str, *, data: Path) -> dict:
    """Questions alone, put to the guides. Each is labelled with words of its answer, or with none."""
    from lmgraft.jobs.reply.answering import Answering
    from lmgraft.jobs.reply.knowledge import read_knowledge
    from lmgraft.jobs.reply.readers import Readers

    readers, counts = Readers(DraftOptions()), Counter()
    for guide, labelled in yaml.safe_load((THREADS / "questions.yaml").read_text("utf-8"))[part].items():
        answering = Answering(read_knowledge([THREADS / "knowledge" / f"{guide}.md"]), readers)
        for question, words in labelled.items():
            found = answering.by_knowledge(question, question)
            if found and found.answer:
                outcome = "right" if words and words in found.answer else "wrong"
            else:
                outcome = "gap, with the answer beside it" if words and found and words in found.doubt else "gap"
            counts[f"{'answerable' if words else 'unanswerable'}: {outcome}"] += 1
    return dict(sorted(counts.items()))


SETS = ("untidy", "held-out", "untidy-tuning", "tuning")
ROWS = {part: partial(drafts, part) for part in SETS}
ROWS |= {f"questions-{part}": partial(questions, part) for part in ("held-out", "tuning")}
# One part at a time goes to the model, and the others stay with the encoders.
ROWS["encoders"] = partial(drafts, "untidy-tuning", only="boats")
for part in ("rules", "facts", "requests", "answers"):
    ROWS[f"model-{part}"] = partial(ROWS["encoders"], "--model", SERVER, "--model-reads", part, "--template")
ROWS["model-writes"] = partial(drafts, "untidy", "--model", SERVER)


def main() -> None:
    data, *names = sys.argv[1:]
    for name in names or ROWS:
        row = kept(f"reply-{name}", partial(ROWS[name], data=Path(data, "reply")))
        shown = {key: value for key, value in row.items() if key not in ("cases", "cores")}
        print_header(name, *shown)
        print_row("", *shown.values())


if __name__ == "__main__":
    main()
