"""The parallel text that facts give for free: an entity's labels in two languages, alone and in lists."""

import random
from collections.abc import Iterable, Sequence

from lmgraft.jobs.grounding.facts import Facts

LABELS, LISTS, LISTED = 16, 4, 4  # of a step, single labels and lists that stand in for sentences; labels in a list


def translated(facts: Facts, names: Iterable[str], languages: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """By language, its labels beside the English ones, or else those of the first language.

    Most labels are names that hardly change, and teach nothing, so a pair shares no word.
    """
    pivot, found = "en" if "en" in languages else languages[0], {}
    labels = [facts.entities[name].labels for name in sorted(set(names))]
    for language in languages:
        pairs = dict.fromkeys((each[language], each[pivot]) for each in labels)
        found[language] = [(a, b) for a, b in pairs if set(a.casefold().split()).isdisjoint(b.casefold().split())]
    return {language: pairs for language, pairs in found.items() if len(pairs) > 1}


class TranslationBatches:
    """A batch is in two languages, and depends on the seed and the step alone."""

    def __init__(self, facts: Facts, languages: Sequence[str], seed: int) -> None:
        self.pairs, self.seed = translated(facts, facts.named_in("train"), languages), seed

    def __getitem__(self, step: int) -> list[tuple[str, str]]:
        generator = random.Random(f"{self.seed} {step} translations")
        pairs = list(self.pairs.values())[step % len(self.pairs)]
        lists = [generator.choices(pairs, k=LISTED) for _ in range(LISTS)]
        joined = [(" ".join(a for a, _ in each) + ".", " ".join(b for _, b in each) + ".") for each in lists]
        return generator.sample(pairs, min(LABELS, len(pairs))) + joined
