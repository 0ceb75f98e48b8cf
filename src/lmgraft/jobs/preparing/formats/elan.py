"""The utterances of an ELAN file in order of time, each with its translations.

A tier's use is known only by its name and its place. Tiers that divide an utterance hold words and glosses.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from lmgraft.jobs.preparing.documents import Parts
from lmgraft.jobs.preparing.formats.trees import Element
from lmgraft.text.bitexts import Side, language_code
from lmgraft.text.languages import ranked

_TRANSLATION = re.compile(r"ft\w?|fr?ee|gls|tl|tr|trad\w*|transla\w*|übersetzung|перевод|eng?|english")
_ABOUT = re.compile(
    r"ref\w*|id|segnum|nt|notes?|comments?|gloss\w*|g[en]|mb|morph\w*|pos|ps|ipa|phon\w*|gest\w*|words?"
)
_DIVIDING = ("Symbolic_Subdivision", "Time_Subdivision")
_NUMBERED = re.compile(r"\S*\d\S*")  # an utterance's id


@dataclass(frozen=True)
class _Tier:
    element: Element
    values: dict[str, str]  # by annotation
    words: list[str]  # of its name and its type's, without the speaker

    def is_named(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, self.words))

    @property
    def language(self) -> str:
        return language_code(self.element.get("LANG_REF", ""))


def elan_parts(root: Element) -> Parts:
    tiers = {each.get("TIER_ID"): _tier(each) for each in root.iterfind("TIER")}
    constraints = {each.get("LINGUISTIC_TYPE_ID"): each.get("CONSTRAINTS") for each in root.iterfind("LINGUISTIC_TYPE")}
    spans, parts = _spans(root), Parts()
    spoken: dict[str, _Tier] = {}  # the transcription below each top tier
    said, translated = (
        defaultdict[tuple, list[tuple[str, Side]]](list),
        defaultdict[tuple, list[tuple[str, Side]]](list),
    )
    for tier in sorted(tiers.values(), key=lambda tier: len(_lineage(tier, tiers))):
        lineage, texts = _lineage(tier, tiers), list(tier.values.values())
        top = lineage[-1].element.get("TIER_ID")
        divides = any(constraints.get(each.element.get("LINGUISTIC_TYPE_REF")) in _DIVIDING for each in lineage)
        is_other = top in spoken and tier.language not in ("", spoken[top].language)
        if (divides and top in spoken) or tier.is_named(_ABOUT) or all(map(_NUMBERED.fullmatch, texts)):
            parts.set_apart("aside", texts)
        elif tier.is_named(_TRANSLATION) or is_other:
            language = tier.language or ranked(" ".join(texts))[0]
            for key, text in tier.values.items():
                translated[spans.get(key, (0, 0, key))].append((top, (language, text)))
        elif spoken.setdefault(top, tier) is tier:
            for key, text in tier.values.items():
                said[spans.get(key, (0, 0, key))].append((top, (tier.language, text)))
        else:
            parts.set_apart("aside", texts)
    for span in sorted(said, key=lambda span: span[:2]):
        for top, side in said[span]:  # two may speak at the same time
            others = translated.pop(span, [])
            translated[span] = [each for each in others if each[0] != top and each[0] in spoken]
            parts.units.append([*(each[1] for each in others if each not in translated[span]), side])
    parts.set_apart("translation", (text for others in translated.values() for _, (_, text) in others))
    if all(len(unit) == 1 for unit in parts.units):
        parts.lines, parts.units = [text for ((_, text),) in parts.units], []
    return parts


def _tier(element: Element) -> _Tier:
    values = {
        each.get("ANNOTATION_ID"): each.findtext("ANNOTATION_VALUE", "") for each in element.iterfind("ANNOTATION/*")
    }
    names = f"{element.get('TIER_ID').partition('@')[0]} {element.get('LINGUISTIC_TYPE_REF', '')}".lower()
    words = [word for word in re.findall(r"[^\W\d_]+", names) if word != element.get("PARTICIPANT", "").lower()]
    return _Tier(element, {key: text.strip() for key, text in values.items() if text.strip()}, words)


def _lineage(tier: _Tier, tiers: dict[str, _Tier]) -> list[_Tier]:
    found = [tier]
    while (parent := tiers.get(found[-1].element.get("PARENT_REF"))) and len(found) <= len(tiers):
        found.append(parent)
    return found


def _spans(root: Element) -> dict[str, tuple]:
    """Each annotation's start and end. One that depends on another has that one's."""
    times, now = {}, 0.0
    for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):  # one without a time follows the one before it
        times[slot.get("TIME_SLOT_ID")] = now = float(slot.get("TIME_VALUE", now + 1e-3))
    spans: dict[str, tuple] = {}
    for each in root.iterfind("TIER/ANNOTATION/ALIGNABLE_ANNOTATION"):
        key, start, end = each.get("ANNOTATION_ID"), each.get("TIME_SLOT_REF1"), each.get("TIME_SLOT_REF2")
        spans[key] = (times[start], times[end]) if start in times and end in times else (0, 0, key)
    waiting = {each.get("ANNOTATION_ID"): each.get("ANNOTATION_REF") for each in root.iterfind("TIER/*/REF_ANNOTATION")}
    while found := {key: spans[parent] for key, parent in waiting.items() if parent in spans and key not in spans}:
        spans |= found
    return spans
