"""The sentence pairs of a transfer: which language is which, which pairs are sound, and which are held out."""

import logging
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.text.bad_pairs import sound_pairs
from lmgraft.text.corpus import Corpus
from lmgraft.text.decontamination import items_without
from lmgraft.text.languages import ENGLISH, UNNAMED, is_same, language_name, ranked, tag_of, writers_of
from lmgraft.text.parallel import Bitext, Pair, facing, parallel_texts

MOST_HELD_OUT, HELD_OUT_SHARE = 400, 0.06
SURE = 0.8  # of a side's passages, that the identifier must give one language
_TWO_CODES = re.compile(r"(?<![a-z])(?=([a-z]{2,3})[-_.2]([a-z]{2,3})(?![a-z]))")


@dataclass(frozen=True, kw_only=True)
class Bilingual:
    known: str  # the tag of the pairs' first language
    new: str
    train: Sequence[Pair]
    choosing: Sequence[Pair] = ()  # held out, to choose how to translate
    test: Sequence[Pair] = ()  # held out, for the report
    left_out: dict[str, int]

    @property
    def unseen(self) -> list[Pair]:
        return [*self.choosing, *self.test]

    def split(self, seed: int) -> "Bilingual":
        """No sentence that is held out stays in training, not even with another translation."""
        pairs = random.Random(seed).sample(self.train, len(self.train))
        half = int(min(MOST_HELD_OUT, HELD_OUT_SHARE * len(pairs)) / 2)
        sides = {side for pair in pairs[: 2 * half] for side in pair}
        train = items_without(list(map("\n".join, pairs[: 2 * half])), list(filter(sides.isdisjoint, pairs)), "\n".join)
        left_out = dict(+Counter(self.left_out | {"held_out": len(pairs) - 2 * half - len(train)}))
        divided = replace(self, train=train, choosing=pairs[:half], test=pairs[half : 2 * half], left_out=left_out)
        return divided if train else self


def read_bilingual(options: TransferOptions, language: str | None, corpus: Corpus | None) -> Bilingual:
    """`language` is the new one, if the user named it."""
    known, new = options.other_language and tag_of(options.other_language), language and tag_of(language)
    files = {
        name: _facing(_named(name, each), known, new, corpus) for name, each in parallel_texts(options.parallel).items()
    }
    for side, flag in enumerate(("--other-language", "--language")):
        tags = {each.languages[side]: name for name, each in files.items() if each.languages[side]}
        if not (known, new)[side] and not all(is_same(tag, next(iter(tags))) for tag in tags):
            found = " and ".join(f"{name} has {language_name(tag)}" for tag, name in tags.items())
            raise InputError(f"{found}; give pairs of two languages only, or name the right one with {flag}.")
    spaced = [(" ".join(a.split()), " ".join(b.split())) for each in files.values() for a, b in each.pairs]
    pairs, left_out = sound_pairs(spaced)
    if not pairs:
        raise InputError(f"{', '.join(files)} holds only copies, or pairs of absurd lengths; give real translations.")
    named = [next(filter(None, (each.languages[side] for each in files.values())), None) for side in (0, 1)]
    known = known or named[0] or _identified([pair[0] for pair in pairs])[0]
    if not (new := new or named[1]):
        guess, share = _identified([pair[1] for pair in pairs])
        new = guess if share >= SURE and guess not in (known, "zxx") else UNNAMED
        taken = f"it is taken for {language_name(new)}" if new != UNNAMED else "it has no name in the prompts"
        logging.getLogger("lmgraft").warning(f"The pairs do not name the new language, so {taken}; see --language.")
    if known == new:
        raise InputError(f"both sides of the pairs are called {known}; name them by --language and --other-language.")
    return Bilingual(known=known, new=new, train=pairs, left_out=left_out)


def _named(name: str, bitext: Bitext) -> Bitext:
    """With the languages of a name such as fi-smn.tsv, if the words of either side bear one of them out."""
    for codes in _TWO_CODES.findall(Path(name).name.lower()):
        tags = [tag_of(code, names=False) or "" for code in codes]
        for side in (0, 1) if all(tags) else ():
            own = bitext.languages[side] or _identified([pair[side] for pair in bitext.pairs])[0]
            if (found := [is_same(own, tag) for tag in tags]).count(True) == 1:
                first, second = tags if found[side] else tags[::-1]
                return replace(bitext, languages=(bitext.languages[0] or first, bitext.languages[1] or second))
    return bitext


def _facing(bitext: Bitext, known: str | None, new: str | None, corpus: Corpus | None) -> Bitext:
    """With the new language second: by the flags, else by the corpus, else as more people write the other."""
    guesses = [_identified([pair[side] for pair in bitext.pairs]) for side in (0, 1)]
    tags = [named or guess for named, (guess, _) in zip(bitext.languages, guesses, strict=True)]
    votes = sum(sign * (is_same(tags[0], tag) - is_same(tags[1], tag)) for sign, tag in ((-1, known), (1, new)) if tag)
    if votes:
        turned = votes > 0
    elif corpus:
        turned = facing(corpus, bitext.pairs) is not bitext.pairs
    else:
        sure = [share >= SURE and is_same(guess, tag) for (guess, share), tag in zip(guesses, tags, strict=True)]
        claims = [(tag == ENGLISH, each * writers_of(tag)) for tag, each in zip(tags, sure, strict=True)]
        turned = claims[1] > claims[0]
    return Bitext([(b, a) for a, b in bitext.pairs], bitext.languages[::-1]) if turned else bitext


def _identified(texts: Sequence[str]) -> tuple[str, float]:
    """The language of most passages, and their share."""
    some = texts[:: len(texts) // 120 + 1]
    counts = Counter(ranked(" ".join(some[at : at + 4]))[0] for at in range(0, len(some), 4))
    code, count = counts.most_common(1)[0]
    return tag_of(code, names=False) or code, count / counts.total()
