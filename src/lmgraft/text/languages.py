"""Languages' tags and names, and which language a text is in, by py3langid's model of 140."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from lmgraft.text.words import terms

ENGLISH, UNNAMED = "en", "und"
FEWEST_BYTES, FEWEST_WORDS = 15, 4  # with fewer of both, the identifier is wrong one time in five or more
NEIGHBOURS = 3  # close languages, such as Danish and Norwegian, trade the first places on a short text


def tag_of(language: str, *, names: bool = True) -> str | None:
    """The usual tag for a code such as DAN or pt_BR, or for a name such as Danish or dansk."""
    import langcodes

    if langcodes.tag_is_valid(language := language.strip()) and len(language.replace("_", "-").split("-")[0]) <= 3:
        return langcodes.standardize_tag(language, macro=language.lower() == "swh")
    unaccented = "".join(each for each in unicodedata.normalize("NFD", language) if not unicodedata.combining(each))
    for name in (language, unaccented) if names else ():
        with suppress(LookupError):
            return str(langcodes.find(name))
    return None


def language_name(tag: str) -> str:
    """In English."""
    import langcodes

    name = langcodes.get(tag).display_name()
    return "the new language" if tag == UNNAMED else tag if name.startswith("Unknown") else name


def writers_of(tag: str) -> int:
    import langcodes

    return 0 if tag in (UNNAMED, "zxx") else langcodes.get(tag).writing_population()


def is_same(tag: str, other: str) -> bool:
    """But for the region, or for a language within its macrolanguage, as Bokmål is within Norwegian."""
    import langcodes

    return UNNAMED not in (tag, other) and langcodes.tag_distance(tag, other, ignore_script=True) < 6


def ranked(text: str) -> list[str]:
    """ISO 639 codes, the likeliest first. A language that the model lacks goes by those that it resembles."""
    import py3langid

    return [code for code, _ in py3langid.rank(text[:2000])]


def languages_of(texts: Sequence[str]) -> list[str]:
    """A short text is easily mistaken, so each gets English or a language that a tenth of the others have."""
    ranks = [ranked(text) if _telling(text) else None for text in texts]
    firsts = Counter(rank[0] for rank in ranks if rank and rank[0] != ENGLISH)
    main = ranked(" ".join(texts[:: len(texts) // 30 + 1]))[0]
    common = {ENGLISH, main} | {code for code, count in firsts.items() if count > max(2, len(texts) / 10)}
    return [next(code for code in rank if code in common) if rank else main for rank in ranks]


def is_in(text: str, language: str) -> bool:
    """A name or a number alone is in any language. Signs alone are in none, nor are broken characters."""
    if 10 * text.removesuffix("\ufffd").count("\ufffd") >= sum(map(len, terms(text))):
        return False
    if not _telling(text):
        return True
    rank = ranked(text)
    return rank.index(language) < NEIGHBOURS and rank.index(language) <= rank.index(ENGLISH)


def _telling(text: str) -> bool:
    words = [word for word in terms(text) if not word.isdecimal()]
    return len(words) >= FEWEST_WORDS or len(" ".join(words).encode()) >= FEWEST_BYTES
