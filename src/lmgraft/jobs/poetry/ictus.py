"""Which of a verse's word stresses are heard: a conditional random field over its syllables.

Its weights were fitted to the Archivio Metrico Italiano's stresses of the Inferno, by benchmarks/poem_weights.py.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from lmgraft.jobs.poetry.italian_words import Lexicon, is_slight
from lmgraft.jobs.poetry.reading import HENDECASYLLABLE, Said
from lmgraft.jobs.poetry.stress import AGAINST_DICTIONARY

WEIGHTS = Path(__file__).with_name("ictus.json")
OF_HENDECASYLLABLE = "@"  # begins the features that hold for no other metre
LONGEST_GAP = 7
SHORT_WORD = 7  # letters; a longer word has no weight of its own


def stresses(verse: str, said: Sequence[Said], words: Sequence[str], lexicon: Lexicon, length: int) -> list[int]:
    """The likeliest, by Viterbi's algorithm. The last is on the syllable before `length`."""
    found, best = features(verse, said, words, lexicon), {0: (0.0, list[int]())}

    def score(names: list[str]) -> float:
        return sum(_weights().get(n, 0) for n in names if length == HENDECASYLLABLE or n[0] != OF_HENDECASYLLABLE)

    for at in [*sorted(at for at in found if at < length - 1), length - 1]:
        total, path = max((best[last][0] + score(step_features(last, at)), best[last][1]) for last in best)
        best[at] = total + score(found.get(at, [])), [*path, at]
    return best[length - 1][1]


def step_features(last: int, at: int) -> list[str]:
    """Of one stress after another, or after 0."""
    return [f"{'gap' if last else 'first'} {min(at - last, LONGEST_GAP)}", f"@{last} to {at}"]


def features(verse: str, said: Sequence[Said], words: Sequence[str], lexicon: Lexicon) -> dict[int, list[str]]:
    """Of each syllable that may be stressed."""
    found, places, length = defaultdict[int, list[str]](list), [], 0
    for (start, reading, joined), word in zip(said, words, strict=True):
        kind = "leaning" if not reading.tonic else "slight" if is_slight(word) else f"full{min(reading.syllables, 3)}"
        places += [(length - joined + reading.stress, kind, word, start, reading)] * bool(reading.syllables)
        length += reading.syllables - joined
    full = {at for at, kind, *_ in places if kind.startswith("full")}
    for number, (at, kind, word, start, reading) in enumerate(places):
        after = verse[start + len(word) : start + len(word) + 1]
        following = places[number + 1] if number + 1 < len(places) else (at, "end", "")
        traits = [
            "any",
            "pause" if after.strip() and not after.isalpha() else "no pause",
            f"before {following[1]} at {min(following[0] - at, 3)}",
            f"after {places[number - 1][1]} at {min(at - places[number - 1][0], 3)}" if number else "opens",
        ]
        near = "".join("x" if at + step in full else "." for step in (-2, -1, 1, 2))
        found[at] += [f"{kind} {trait}" for trait in (*traits, near)] + [f"@{kind} on {at}", f"@{kind} on {at} {near}"]
        found[at] += [f"{kind} {traits[1]} {traits[2]}", f"{kind} {traits[2]} {traits[3]}"]
        if len(word) <= SHORT_WORD:
            found[at] += [f"={word}", f"={word} {traits[1]}", f"={word} {'opens' if not number else near[1:3]}"]
            found[at] += [f"={word} {trait}" for trait in traits[2:]] + [f"@={word} on {at}"]
        if number and len(places[number - 1][2]) <= SHORT_WORD:
            found[at].append(f"{kind[:4]} after ={places[number - 1][2]}")
        if len(following[2]) <= SHORT_WORD:
            found[at].append(f"{kind[:4]} before ={following[2]}")
        # Spelling leaves the stress of many words open, and the rhythm can settle it.
        others = {each.stress: each.cost for each in lexicon.readings(word)[::-1] if each.cuts == reading.cuts}
        for stress, cost in others.items():
            if stress != reading.stress and cost < AGAINST_DICTIONARY and number + 1 < len(places):
                doubt = f"{stress - reading.stress:+} for {round(cost - reading.cost)}"
                doubts = [doubt, *(f"{doubt[0]} in {word[-size:]}" for size in (2, 3, 4, 5, 7))]
                found[at + stress - reading.stress] += [f"moved {each}" for each in dict.fromkeys(doubts)]
                found[at] += [f"movable {each}" for each in dict.fromkeys(doubts)]
        if reading.stress > 2:
            found[at - 2].append("secondary in -mente" if word.endswith("mente") else "secondary")
    return {at: names for at, names in found.items() if at > 0}


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())
