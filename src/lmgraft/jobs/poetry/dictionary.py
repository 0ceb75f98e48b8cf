"""Word stress from gruut's Italian pronouncing dictionary, and through it for the forms that it does not list.

A stress is given as a run of vowels, counted from the end: 1 for follia, 2 for vita, 3 for polvere.
"""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from functools import cache

from gruut_lang_it import get_lang_dir

# Two transcriptions of the same words. Each has slips, so where they differ both stresses count.
FILES = ("lexicon.db", "espeak/lexicon.db")
LISTED_AS = {"a": "oe", "e": "ao", "i": "oea", "o": "a"}  # by a form's last vowel, that of its headword
INFINITIVES = {"at": "are", "av": "are", "ut": "ere", "ev": "ere", "it": "ire", "iv": "ire"}  # parlato, parlava


def listed_stresses(word: str) -> set[int]:
    """Those of the word itself, or else of the noun, adjective or verb that it is a form of. There may be none."""
    if word[-1] not in "aeio":  # a vowel has been cut off: polver, parlan
        return {run - 1 for vowel in "eo" for run in listed_stresses(word + vowel) if run > 1}
    if found := _stresses(word):
        return found
    stem = re.sub("(?<=[cg])h$", "", word[:-1])
    if found := next(filter(None, (_stresses(stem + vowel) for vowel in LISTED_AS[word[-1]])), set()):
        return found
    if stem.endswith("issim"):
        return {3}
    if stem[-2:] in INFINITIVES and _stresses(stem[:-2] + INFINITIVES[stem[-2:]]):
        return {2}
    if 3 in _stresses(stem + "ere"):  # decìdere, decìde
        return {2}
    if word.endswith("ii") and _stresses(stem + "re"):  # partii
        return {1}
    # The third person plural keeps the singular's stress: intreccia, intrecciano; àbita, àbitano.
    plural = re.fullmatch("(.{2,}?)h?[aio]no", word)
    if plural and any(_stresses(plural[1] + ending) for ending in ("are", "iare", "ere", "ire")):
        return {4} if _stresses(plural[1] + "o") | _stresses(plural[1] + "a") == {3} else {3}
    return set()


def _stresses(word: str) -> set[int]:
    tails = (sounds.rpartition("ˈ")[2].replace(" ", "") for sounds in _pronunciations().get(word, ()))
    return {len(re.findall("[aeiouɛɔɪʊ]+j?|j$", tail)) for tail in tails} - {0}


@cache
def _pronunciations() -> dict[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for name in FILES:
        with closing(sqlite3.connect((get_lang_dir() / name).as_uri() + "?immutable=1", uri=True)) as database:
            for word, sounds in database.execute("SELECT word, phonemes FROM word_phonemes WHERE instr(phonemes, 'ˈ')"):
                found[word].append(sounds)
    return dict(found)
