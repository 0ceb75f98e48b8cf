"""Which vowel of an Italian word is stressed. Spelling rarely says, so each candidate has a cost."""

import re
from collections.abc import Callable
from functools import lru_cache

from lmgraft.jobs.poetry.dictionary import listed_stresses

Costs = dict[int, float]  # by the vowel's place in the word

ACCENTED = "àáèéìíòóùúâêîô"
AGAINST_DICTIONARY = 4.0  # the cost of moving a listed stress, as in umìle; a diaeresis is cheaper
OPEN = 2.5  # spelling leaves a stress open if another syllable costs no more

# Words that are stressed on their third-last syllable.
_THIRD_LAST = re.compile(
    r"""
    (?: [aiu]bil | evol | udin | [aiu]g+in | [aeiou]ss?im | [a-z]{2}[cg]ol | olog | graf
      | .{2}[^mhd]ic | .{3}ich | .{2}[^ru]id ) [aeio]$
    | (?: ss | bb | nn | pp | ls | ett | .ev | .av | .{2}iv ) (?:ero|ano)$ | [aeiu]rono$  # dissero, parlavano, furono
    | (?: ss | nd | rd | ng | ll | nn | gg | nc | lg | [^p]rs | ggi | tt | ud ) (?:ere|ono)$  # prendere, vengono
    | (?: sse | ece | ndo | olse | tte | ove | nne | ose ) (?:[mtscv]i|ne|l[aeio])$ | va(?:[msc]i|ne)$  # dissemi
    | [^aeiou]ono$ (?<!abbandono) (?<!perdono|patrono) | (?: gli | ggi | cci | [cg]hi | ng | lg | isc ) [ao]no$
    | (?: [eiou]s | ec | cqu ) ero$  # dicono, chiusero
    | (?: [cg] | rr ) ere$ (?<!piacere|giacere) (?<!tacere) | anim[aeio]$ | mmo[cv]i$ | [aei]te[cv]i$
    | [aei]mi$ (?<!sublimi|estremi|supremi) (?<!chiami|legami|infami)  # parlami
    | ^(?: aer | arbor | cesar | dubit | eran | lagrim | vider ) [aeio]$
    """,
    re.VERBOSE,
)
_NOT_THIRD_LAST = re.compile(r"(?:(?:^ant|feder|fel|rad|pend|corn|fat|mend|tr)ich?|.fid|divid|ccid)[aeio]$")
# The same, with their last vowel cut off.
_CUT_THIRD_LAST = re.compile(
    r"""
    (?: [bcgmt]il | evol | [cg]ol | popol | angel | ordin | termin | uomin | giovan | vergin | aer | arbor
      | [^m]um | us | nt )$ (?<!gentil|sottil|porcil)
    | (?: ^er | [aei]v | .{2}[^it] | ï | e ) an$ (?<!uman) (?<!pagan|roman|riman|doman) (?<!sovran|villan)
      (?<!saran|faran|daran|avran) (?<!rran)  # parlavan
    | (?: st | rt | tt | [bcdglm]i ) an$ (?<!cristian)
    | (?: ur | ar | gg | ss | ng | gli | [^d]i[cv] | nd | ov | gn ) on$ (?<!caron|baron)  # furon
    | (?: ss | bb | nd | rd | ng | gg | nn | sc | rr | tt | [ie]c | [rv]id | cred | chied | [io]v | [lnr][cgsv]
      | [eiou]s | mp | rn | cqu ) er$ (?<!dover)  # esser
    """,
    re.VERBOSE,
)
_WITH_PRONOUN = re.compile(r"(?:[ao]n|sser|lser)(?:[ms]i|l[aeio])$")  # gittansi
_STRESSED_I = re.compile(r"(?:d[ei]s|foll|cortes|fantas|signor|compagn|mar|luc|nat|rest|obl|avv|inv|add|tuttav)i[aeo]")
_STRESSED_IA = re.compile(
    r"(?:^(?:sa|fa|di|da|sta|po|pot|dov|av|ver|vor|par|ter)r|[^tps]er|ven|part|sent|usc|dorm|apr)i[ae]$"
)  # saria


def vowel_groups(word: str) -> list[list[int]]:
    """The places of the vowels, by runs. The u of qu and gu, and an i between two vowels, are consonants."""
    sounded = re.sub(r"(?<=q)u|(?<=g)u(?=[aeioàèéìò])|(?<=[aeo])i(?=[aeouàèòù])|(?<=[^qg]u)i(?=[aeo])", "_", word)
    return [list(range(*found.span())) for found in re.finditer(f"[aeiouyäëïöü{ACCENTED}]+", sounded)]


def stress_costs(word: str, groups: list[list[int]], *, elided: bool, third_last: Callable[[str], bool]) -> Costs:
    """`word` is in lower case. `elided` says that an apostrophe follows it."""
    costs = _by_spelling(word, groups, elided=elided, third_last=third_last)
    if not (listed := _listed(word, groups, elided=elided)):
        return costs
    # Old verbs in -ia and -io look like today's nouns: uscìo, balìa. So the last vowels keep their cost.
    last = groups[-1] if len(groups[-1]) > 1 else []
    found = {at: max(cost, 1 if at in last else AGAINST_DICTIONARY) for at, cost in costs.items()}
    for group in listed:
        own = {at: costs[at] for at in group if at in costs} or _within(word, group)
        least = min(own.values())
        found |= _plus(own, min(least, 1) * (len(listed) > 1) - least)
    return found


@lru_cache(2**16)
def is_guess(written: str) -> bool:
    """Neither the spelling nor the dictionary settles which syllable is stressed."""
    word, elided = written.strip("’"), written.endswith("’")
    if not (groups := vowel_groups(word)):
        return False
    if listed := _listed(word, groups, elided=elided):
        return len(listed) > 1
    costs = _by_spelling(word, groups, elided=elided, third_last=third_last)
    return sum(any(costs.get(at, OPEN + 1) <= OPEN for at in group) for group in groups) > 1


def _listed(word: str, groups: list[list[int]], *, elided: bool) -> list[list[int]]:
    """The runs of vowels that the dictionary stresses, unless an accent or an apostrophe after a vowel says which."""
    if len(groups) < 2 or re.search(f"[{ACCENTED}äëïöü]", word) or (elided and word[-1] in "aeiou"):
        return []
    last_open = groups[-1] == [len(word) - 1]  # a stress there would be written
    return [groups[-run] for run in listed_stresses(word) if last_open < run <= len(groups)]


def _by_spelling(word: str, groups: list[list[int]], *, elided: bool, third_last: Callable[[str], bool]) -> Costs:
    if marked := [at for group in groups for at in group if word[at] in ACCENTED]:
        return {marked[-1]: 0}
    *before, last = groups
    earlier = _within(word, before[-1]) if before else {}
    if last[-1] < len(word) - 1:  # a vowel has been cut off
        further = third_last(word + "o") if elided else bool(_CUT_THIRD_LAST.search(word))
        further |= bool(re.search("(?:[cg]|gl|mm|ch)ian$|[aeo]ion$", word))  # comincian, paion
        if len(last) > 1 and word[last[-2]] in "ïe" and word.endswith(("an", "er")):  # avean, aer
            return {last[-2]: 0, last[-1]: 2}
        return _plus(_within(word, last), 1.5 * (further and bool(before))) | _plus(earlier, 0 if further else 2)
    if elided:  # trova' for trovai, and perche' for perché; or a closing quote
        return _plus(stress_costs(word, groups, elided=False, third_last=third_last), 1) | {last[-1]: 0}
    if word in ("ahi", "ohi"):
        return {0: 0}
    if len(last) > 1:
        return _before_last_vowel(word, last, earlier)
    if not before:
        return {last[0]: 0}
    if len(before) > 1 and _WITH_PRONOUN.search(word):
        return _within(word, before[-2]) | _plus(earlier, 2)
    between = word[before[-1][-1] + 1 : last[0]]
    if len(before) < 2 or not re.fullmatch(r"[^z_]|[bcdgpt]r|[cg]h", between):  # a closed syllable draws the stress
        cost = 3 if re.search("er(?:[mtscv]i|l[aeio]|ne)$", word) else 5  # metterti
        return earlier | (_plus(_within(word, before[-2]), cost) if len(before) > 1 else {})
    further = third_last(word)
    return _plus(earlier, 2 * further) | _plus(_within(word, before[-2]), 0 if further else 2.5)


def _before_last_vowel(word: str, last: list[int], earlier: Costs) -> Costs:
    """For a word that ends in several vowels: via or gloria, avea or aurea."""
    at = last[-2]
    if not earlier or len(last) > 2:
        return {at: 0}
    if word[at] == "ï":
        return {at: 0} | _plus(earlier, 1)
    if word[at] != "i":
        return {at: 0} | _plus(earlier, 3)
    if _STRESSED_I.fullmatch(word) or _STRESSED_IA.search(word):
        return {at: 0} | _plus(earlier, 2)
    return earlier | {at: 4 if re.search("(?:cc|gg|gl|ch|gh|sc|zz?)i.$", word) else 1}


def _within(word: str, group: list[int]) -> Costs:
    """For a run of vowels with a consonant after it: fiore, but causa; paese, but also aere."""
    costs: Costs = {group[-1]: 0}
    if len(group) > 1:
        first, second = word[group[-2]], word[group[-1]]
        if first in "aeo" and second in "iu" and not re.search("paur|^saul", word):
            return {group[-2]: 0, group[-1]: 0.7}
        costs[group[-2]] = 0 if word.startswith("aer") else 3
        costs[group[-1]] = 2 * word.startswith("aer")
    return costs


def third_last(word: str) -> bool:
    return bool(_THIRD_LAST.search(word)) and not _NOT_THIRD_LAST.search(word)


def _plus(costs: Costs, more: float) -> Costs:
    return {at: cost + more for at, cost in costs.items()}
