"""Subtitles, with the cues of one sentence joined."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lmgraft.errors import InputError
from lmgraft.jobs.preparing.documents import Parts
from lmgraft.jobs.preparing.formats.wrapping import SENTENCE_END, joined, single_spaced
from lmgraft.text.words import joins_a_word

PAUSE = 1.0  # seconds of silence that end a sentence, also in a script without full stops
LONGEST = 400  # characters

_TIME = r"((?:\d+:)?\d+:\d+(?:[,.:]\d+)?)"
_TIMING = re.compile(rf"\s*{_TIME}\s*-+>\s*{_TIME}")
_NO_CUE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)\b")
_READING = re.compile(r"<rt>(.*?)(?:</rt>|(?=</ruby>))|<v(?:\.[^\s<>]*)? ([^<>]*)>")  # or a speaker's name
_TAG = re.compile(r"</?(?:[A-Za-z][^<>]*|[\d:.]+)>|\{\\[^{}]*\}")
_SPEAKER = re.compile(r"^[-–—] *")


@dataclass(frozen=True)
class _Cue:
    start: float
    end: float
    rows: list[str]


def subtitle_parts(name: str, text: str) -> Parts:
    parts, text = Parts(), re.sub(r"\r\n?", "\n", text)
    cues = [cue for cue in (_styled_cues if "[Events]" in text else _plain_cues)(text, parts) if cue.rows]
    if not cues:
        raise InputError(f"{name} holds no cues of SubRip, WebVTT or SubStation; save it as one of those.")
    shown = [0, *(_shown_before(last, cue) for last, cue in pairwise(cues))]
    rolls = 3 * sum(map(bool, shown)) > len(cues) > 2  # elsewhere, what is shown twice was said twice
    lines, ended = parts.lines, 0.0
    for cue, old in zip(cues, shown, strict=True):
        whole, old = "\n".join(cue.rows), old * rolls
        parts.set_apart("duplicate", [whole[:old]])
        goes_on = cue.start - ended < PAUSE
        for row in filter(None, map(str.strip, whole[old:].split("\n"))):
            is_open = bool(lines) and len(lines[-1]) < LONGEST and not SENTENCE_END.search(lines[-1])
            if is_open and goes_on and not _SPEAKER.match(row):
                lines[-1] = joined(lines[-1], row)
            else:
                lines.append(_SPEAKER.sub("", row))
            goes_on = True
        ended = cue.end
    return parts


def _shown_before(last: _Cue, cue: _Cue) -> int:
    """Rolling captions begin with the last rows of the cue before. This gives their characters."""
    whole = "\n".join(cue.rows)
    tails = ("\n".join(last.rows[at:]) for at in range(max(len(last.rows) - 4, 0), len(last.rows)))
    repeated = (tail for tail in tails if whole.startswith(tail) and not joins_a_word(whole[len(tail) :][:1]))
    return len(next(repeated, ""))


def _plain_cues(text: str, parts: Parts) -> Iterator[_Cue]:
    """SubRip and WebVTT. pysubs2 would take the ids and notes of WebVTT for text."""
    cue, is_vtt, rows = None, text.lstrip().startswith("WEBVTT"), text.split("\n")
    for last, row, following in zip(["", *rows], rows, [*rows[1:], ""], strict=False):
        timing = _TIMING.match(row)
        if cue and (timing or (is_vtt and not last and _NO_CUE.match(row))):
            yield cue
            cue = None
        if timing:
            cue = _Cue(_seconds(timing[1]), _seconds(timing[2]), [])
        elif _TIMING.match(following) and row.strip().isdecimal():
            continue
        elif not cue or (is_vtt and not last and _TIMING.match(following)):
            parts.set_apart("markup", [row])
        else:
            parts.set_apart("aside", map("".join, _READING.findall(row)))
            cue.rows.extend(filter(None, [single_spaced(_TAG.sub("", _READING.sub("", row)))]))
    if cue:
        yield cue


def _seconds(time: str) -> float:
    fields = re.split("[:,.]", time)
    fraction = float(f"0.{fields.pop()}") if len(fields) == 4 or not time.rpartition(":")[2].isdecimal() else 0
    return sum(int(field) * 60**power for power, field in enumerate(reversed(fields))) + fraction


def _styled_cues(text: str, parts: Parts) -> Iterator[_Cue]:
    import pysubs2

    for event in pysubs2.SSAFile.from_string(text):
        parts.set_apart("aside", [event.name, *re.findall(r"\{([^{}\\]*)\}", event.text)])
        if event.is_comment:
            parts.set_apart("aside", [event.plaintext])
        elif not event.is_drawing:
            rows = map(single_spaced, _TAG.sub("", event.plaintext).split("\n"))
            yield _Cue(event.start / 1000, event.end / 1000, list(filter(None, rows)))
