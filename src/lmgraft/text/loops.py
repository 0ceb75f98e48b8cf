"""Whether a generated text repeats itself."""

import re

REPEAT, LOOPING_SHARE = 24, 0.4  # characters; of all such stretches of a text, those that came before
_STUTTER = re.compile(r"\b([^\W\d].{0,22}?\s)\1{3}")  # for texts too short to repeat such stretches


def loops(text: str) -> bool:
    stretches = [text[at : at + REPEAT] for at in range(len(text) - REPEAT + 1)]
    return len(set(stretches)) < (1 - LOOPING_SHARE) * len(stretches) or bool(_STUTTER.search(f"{text} "))
