"""The tables of mail cleaning: the score beside two libraries, and the cost of a large mailbox.

    pip install ".[reply]" mail-parser-reply
    python benchmarks/reply_cleaning.py DATA [ROW...]

DATA is a folder with the `reply/` data. The rules were developed on these same files, so the score is not a held-out
one. Rows are kept in benchmarks/work/, and one that is there is not run again. About a minute.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from command import kept, measured, print_header, print_row

from lmgraft.jobs.reply.clean import clean_mail
from lmgraft.jobs.reply.mail.markup import html_text
from lmgraft.jobs.reply.mail.reading import read_messages

SCOPES = ("visible", "first_fragment", "quotes_removed")
# The child reads its own peak: the one that wait4 reports includes what its parent held.
STREAM = """import sys
from lmgraft.jobs.reply.clean import cleaned_texts
print(sum(1 for _ in cleaned_texts(sys.argv[1])), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
MESSAGE = """From broker@example.com Mon May  5 10:00:00 2025
From: Ann Roy <ann@example.com>
To: underwriting@example.org
Subject: Re: Policy {number}
Date: Mon, 5 May 2025 10:00:00 -0400
Message-ID: <{number}@example.com>
In-Reply-To: <{number}@example.org>
Content-Type: text/{kind}; charset=utf-8

{body}

"""
OWN = ["Hello,", "The house at {number} Elm Street has been vacant since May.", "Thanks,\nAnn Roy\nT 418 555 0100"]
HEADER, QUOTE = "On Fri, May 2, 2025 at 9:00 AM Bo Li wrote:", "Is anyone living in the house?"
PLAIN = "\n\n".join([*OWN, f"{HEADER}\n> {QUOTE}"])
HTML = "".join(f"<p>{text}</p>" for text in [*OWN, HEADER]).replace("\n", "<br>") + f"<blockquote>{QUOTE}</blockquote>"

Cleaner = Callable[[Path, bool], str]


def text_of(path: Path) -> str:
    """The libraries read no files, so they are given what lmgraft reads."""
    return path.read_text("utf-8") if path.suffix == ".txt" else next(read_messages(path)).body


def with_quotequail(path: Path, keep_signature: bool, *, unwrap: bool) -> str:
    import quotequail

    html = path.suffix == ".html"
    text = path.read_text("utf-8") if html else text_of(path)
    if unwrap:
        parts = (quotequail.unwrap_html if html else quotequail.unwrap)(text)
        kind = "html" if html else "text"
        own = "\n".join(parts.get(f"{kind}_{end}", "") for end in ("top", "bottom")) if parts else text
    else:
        own = (quotequail.quote_html if html else quotequail.quote)(text, quote_intro_line=True)[0][1]
    return html_text(own) if html else own


def with_mail_parser_reply(path: Path, keep_signature: bool, *, every_language: bool, lists: bool) -> str:
    from mailparser_reply import EmailMessage
    from mailparser_reply.constants import MAIL_LANGUAGES

    languages = list(MAIL_LANGUAGES) if every_language else ["en"]
    reply = EmailMessage(text=text_of(path), languages=languages, keep_hyphen_lists=lists).read().replies[0]
    return reply.full_body if keep_signature else reply.body


def passed(cleaner: Cleaner, case: dict, folder: Path) -> bool:
    try:
        found = cleaner(folder / case["file"], case["scope"] == "quotes_removed")
    except ValueError:  # quotequail refuses HTML with an XML declaration
        return False
    if case["compare"] == "ignore_whitespace":
        return "".join(found.split()) == "".join(case["expected"].split())
    return found.strip() == case["expected"]


def score(*, data: Path) -> dict:
    """A library is given its best setting for each scope."""
    folder = data / "reply/emails"
    cases = list(map(json.loads, (folder / "expected.jsonl").read_text("utf-8").splitlines()))
    both = (False, True)
    settings: dict[str, list[Cleaner]] = {
        "lmgraft": [lambda path, keep: clean_mail(path, keep_signature=keep).text],
        "quotequail": [partial(with_quotequail, unwrap=unwrap) for unwrap in both],
        "mail-parser-reply": [
            partial(with_mail_parser_reply, every_language=every, lists=lists) for every in both for lists in both
        ],
    }
    rows = {"files": Counter(case["scope"] for case in cases)}
    for name, cleaners in settings.items():
        counts = [Counter(case["scope"] for case in cases if passed(each, case, folder)) for each in cleaners]
        rows[name] = {scope: max(count[scope] for count in counts) for scope in SCOPES}
    missed = [case["file"] for case in cases if not passed(settings["lmgraft"][0], case, folder)]
    return {"rows": rows, "missed": missed}


def mailbox(messages: int, *, data: Path) -> dict:
    """Short generated replies, one in four of them HTML."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mail.mbox")
        with path.open("w", encoding="utf-8") as file:
            for number in range(messages):
                kind, body = ("plain", PLAIN) if number % 4 else ("html", HTML)
                file.write(MESSAGE.format(number=number, kind=kind, body=body.format(number=number)))
        start = time.monotonic()
        count, kilobytes = map(int, measured([sys.executable, "-c", STREAM, str(path)])[0].split())
        seconds, size = time.monotonic() - start, path.stat().st_size
    return {"Messages": count, "Mailbox, MB": size / 1e6, "Seconds": seconds, "Peak memory, MB": kilobytes / 1e3}


ROWS = {"6000": partial(mailbox, 6_000), "60000": partial(mailbox, 60_000), "score": score}


def main() -> None:
    data, *names = sys.argv[1:]
    for name in names or ROWS:
        row = kept(f"reply-cleaning-{name}", partial(ROWS[name], data=Path(data)))
        if "rows" not in row:
            print_header(*row)
            print_row(*row.values())
            continue
        print_header("", *SCOPES, "All", "Share")
        files = sum(row["rows"]["files"].values())
        for cleaner, counts in row["rows"].items():
            print_row(cleaner, *map(counts.get, SCOPES), sum(counts.values()), sum(counts.values()) / files)
        print("\nlmgraft misses", ", ".join(row["missed"]))


if __name__ == "__main__":
    main()
