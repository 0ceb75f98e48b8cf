"""The insurer's guidelines and FAQ, cut into entries that can each be quoted alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import regex

from lmgraft.errors import InputError
from lmgraft.files.folders import find_files
from lmgraft.files.lines import open_bytes
from lmgraft.jobs.reply.attachments import open_attachment
from lmgraft.jobs.reply.mail.limits import MAX_ATTACHMENT_BYTES
from lmgraft.jobs.reply.mail.message import Attachment
from lmgraft.jobs.reply.passages import passages
from lmgraft.jobs.reply.wording import sentences

MOST_PAGES, LONGEST_FILE = 500, 2_000_000  # the last in characters
SHORT_LINE = 0.75  # of a PDF's longest; a sentence that ends on such a line ends its paragraph

_HIDDEN = regex.compile(r"(?s)\A---\n.*?\n---\n|<!--.*?-->|~~[^~\n]+~~ ?|<(s|del|strike)>[^<]*</\1> ?")
_ALONE = regex.compile(r"(?m)^[ \t]*(#{1,6} .*|\*\*.*\*\*|Q ?[:.] .*|.*\?)[ \t]*$|^(?=[AR] ?: )")
_MARKUP = regex.compile(r"^(?:#+|[QAR] ?:|Q\.|>) +|\*\*|__|`")
_ROW = regex.compile(r"(?m)^\|(?P<header>.+)\|[ \t]*\n\|[-:| ]+\n(?:\|(?P<row>.+)\|[ \t]*(?:\n|$))+")
_POINT = regex.compile(r"(?:[-*•–]|\d{1,2}[.)])\s")
_YES_OR_NO = regex.compile(r"(?i)(yes|no|oui|non)\s*[,.;:!]")


@dataclass(frozen=True)
class Entry:
    text: str  # word for word
    heading: str  # or the question that it answers
    file: str

    @property
    def source(self) -> str:
        return f'{self.file}, "{self.heading}"' if self.heading else self.file

    @property
    def in_context(self) -> str:
        return f"{self.heading}{':' * self.heading[-1:].isalnum()} {self.text}".strip()

    @property
    def quotation(self) -> str:
        """A bare "Yes" would seem to answer the broker's question, which may differ from the FAQ's."""
        return self.in_context if _YES_OR_NO.match(self.text) else self.text


def read_knowledge(paths: Iterable[Path]) -> list[Entry]:
    entries = []
    for file in (file for path in paths for file in find_files(path)):
        with open_bytes(file) as stream:
            content = stream.read(MAX_ATTACHMENT_BYTES + 1)
        too_long = InputError(
            f"{file} is over {MAX_ATTACHMENT_BYTES // 10**6} MB, {MOST_PAGES} pages or {LONGEST_FILE:,} characters; "
            "divide it."
        )
        if len(content) > MAX_ATTACHMENT_BYTES:
            raise too_long
        read = open_attachment(Attachment(name=str(file), content=content), MOST_PAGES, LONGEST_FILE)
        if read.kind == "unread":
            raise InputError(read.text.replace("open it yourself", "convert it, or leave it out of --knowledge"))
        if read.cut:
            raise too_long
        if not (
            found := list(_entries(_paragraphed(read.text) if b"%PDF-" in content[:1024] else read.text, file.name))
        ):
            raise InputError(f"{file} holds no text to answer from; leave it out of --knowledge.")
        entries += found
    return entries


def _entries(text: str, file: str) -> Iterator[Entry]:
    heading = section = ""
    for block in _blocks(text):
        plain = regex.sub(r"\[([^][]+)\]\(([^()]+)\)", r"\1 (\2)", _MARKUP.sub("", block))
        plain = regex.sub(r"\n(?![ \t]*(?:[-*•–]|\d{1,2}[.)])\s)", " ", _MARKUP.sub("", plain))
        if plain.endswith("?"):
            heading = plain
        elif (block.startswith(("#", "**")) and (block[0] == "#" or block.endswith("**"))) or _is_title(plain):
            heading = section = plain
        elif said := sentences(plain):
            parts = [" ".join(passage) for passage in passages(said)]
            yield from (Entry(part, heading, file) for part in (parts if len(parts) > 1 else [plain]))
            heading = section  # a question has one paragraph of answer


def _is_title(text: str) -> bool:
    return len(text.split()) <= 5 and not regex.search(r"[.!:\d\n]", text)


def _blocks(text: str) -> list[str]:
    """Paragraphs. A list stays with the sentence that leads into it, and a table's rows get its header."""
    text = _ROW.sub(_rows, _HIDDEN.sub("", text))
    text = _ALONE.sub(r"\n\g<0>\n", regex.sub(r"(?m)^(.+)\n[=-]{3,}$", r"# \1", text))
    blocks: list[str] = []
    for block in filter(None, map(str.strip, regex.split(r"\n\s*\n", text))):
        if (
            blocks
            and blocks[-1][0] not in "#*"
            and (blocks[-1].endswith(":") or (_POINT.match(block) and ":\n" in blocks[-1]))
        ):
            blocks[-1] += f"\n{block}"
        else:
            blocks += regex.split(rf"\n{_POINT.pattern}", f"\n{block}")[1:] if _POINT.match(block) else [block]
    return blocks


def _rows(table: "regex.Match[str]") -> str:
    header = [cell.strip() for cell in table["header"].split("|")]
    rows = (zip(header, row.split("|"), strict=False) for row in table.captures("row"))
    return "".join("\n" + "; ".join(f"{label}: {cell.strip()}" for label, cell in row) + "\n" for row in rows) + "\n"


def _paragraphed(text: str) -> str:
    """A PDF has lines and no paragraphs."""
    lines = [line.strip() for line in text.splitlines()]
    short = SHORT_LINE * max(map(len, lines), default=0)
    ends = (len(line) < short and (line.endswith((".", "!")) or _is_title(line)) for line in lines)
    return "".join(line + "\n" * (1 + end) for line, end in zip(lines, ends, strict=True))
