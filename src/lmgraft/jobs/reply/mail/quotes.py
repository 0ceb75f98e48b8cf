"""Which lines of a body are the author's, and which are quoted."""

import re
from collections.abc import Sequence

from lmgraft.jobs.reply.mail.quote_headers import is_rule, quote_headers

_MARKS = re.compile(r"(?:[ \t]*+>)++ ?")
_GREATER_THAN = re.compile(r"\s*+>(?:=? ?[$€£]\d|=? ?\d[\d,.]*+(?<!\.)(?![)\d:/-])(?!.*\?)|From [a-z])")
_WRAPPED_AT = range(60, 81)


def split_quotes(lines: Sequence[str]) -> tuple[list[list[str]], list[str]]:
    """The author's passages, of which answers between quotes make several, and the quoted lines."""
    headers = quote_headers(lines)
    passages: list[list[str]] = [[]]
    quoted: list[str] = []
    at, introduced = 0, False
    while at < len(lines):
        if header := headers.get(at):
            end, certain = _next_text(lines, header.end), header.certain
            while end in headers and headers[end].certain and not headers[end].own:
                end, certain = _next_text(lines, headers[end].end), True
            marked = end < len(lines) and _is_marked(lines[end])
            if marked or certain:
                passages[-1] += [header.own] if header.own else []
                if not marked:
                    quoted += ["", *lines[end:]]
                    break
                at, introduced = end, True
        if _is_quoted(lines, at, introduced):
            if passages[-1]:
                passages.append([])
                quoted.append("")
            quoted.append(lines[at])
        elif passages[-1] or lines[at].strip():
            passages[-1].append(lines[at])
        else:
            quoted.append("")
        at += 1
    return [passage for passage in map(trimmed, passages) if passage], _bare(quoted)


def trimmed(lines: list[str]) -> list[str]:
    """Without blank lines at either end, nor the rule that stood above a quote or a signature."""
    end = len(lines)
    while end and (not lines[end - 1].strip() or is_rule(lines[end - 1])):
        end -= 1
    return lines[_next_text(lines, 0) : end]


def _next_text(lines: Sequence[str], at: int) -> int:
    while at < len(lines) and not lines[at].strip():
        at += 1
    return at


def _is_marked(line: str) -> bool:
    return line.lstrip().startswith(">")


def _is_quoted(lines: Sequence[str], at: int, introduced: bool) -> bool:
    line = lines[at]
    above, below = lines[at - 1] if at else "", lines[at + 1] if at + 1 < len(lines) else ""
    if _is_marked(line):
        # "> 30 days" on its own is a number, in a message that quotes nobody.
        return introduced or _is_marked(above) or _is_marked(below) or not _GREATER_THAN.match(line[:200])
    # A program that wraps a quote again leaves the end of a sentence without its mark.
    return (
        line[:1].islower()
        and _is_marked(above)
        and _is_marked(below)
        and len(above) in _WRAPPED_AT
        and len(above) + len(line.split()[0]) >= 72
        and above.rstrip()[-1] not in ".?!:)"
    )


def _bare(quoted: list[str]) -> list[str]:
    lines = [line[marks.end() :] if (marks := _MARKS.match(line)) else line for line in quoted]
    for start, header in quote_headers(lines).items():
        lines[start : header.end] = [header.own] + [""] * (header.end - start - 1)
    lines = ["" if is_rule(line) else line.rstrip() for line in lines]
    return trimmed([line for at, line in enumerate(lines) if line or (at and lines[at - 1])])
