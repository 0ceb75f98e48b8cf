"""Subtitles, with the cues of one sentence joined."""

import pysubs2
import regex

from lmgraft.jobs.preparing.formats.wrapping import SENTENCE_END, joined

PAUSE = 1_000  # milliseconds of silence that end a sentence, also in a script without full stops
LONGEST = 400  # characters

_TAG = regex.compile(r"<[^<>]*>")
_SPEAKER = regex.compile(r"^[-–—] *")


def subtitle_lines(text: str) -> list[str]:
    lines: list[str] = []
    ended = 0
    for cue in pysubs2.SSAFile.from_string(text):
        if cue.is_comment or cue.is_drawing:
            continue
        goes_on = cue.start - ended < PAUSE
        for part in filter(None, map(str.strip, _TAG.sub("", cue.plaintext).split("\n"))):
            is_open = bool(lines) and len(lines[-1]) < LONGEST and not SENTENCE_END.search(lines[-1])
            if is_open and goes_on and not _SPEAKER.match(part):
                lines[-1] = joined(lines[-1], part)
            else:
                lines.append(_SPEAKER.sub("", part))
            goes_on = True
        ended = cue.end
    return lines
