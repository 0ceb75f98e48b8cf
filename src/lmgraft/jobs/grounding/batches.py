"""Batches for grounding: a few pairs of a few properties, and every analogy that they form."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations

import torch

from lmgraft.jobs.grounding.facts import Fact, Facts
from lmgraft.jobs.grounding.losses import AnalogyBatch
from lmgraft.jobs.grounding.options import GroundOptions

PROPERTIES, PAIRS = 4, 16  # of a batch; pairs of each property
NEGATIVES = 5  # of the contrastive loss


class AnalogyBatches:
    """A batch is in one language, and depends on the seed and the step alone."""

    def __init__(self, facts: Facts, languages: Sequence[str], options: GroundOptions) -> None:
        self.facts, self.languages, self.options = facts, languages, options
        self.known = set(facts.parts["train"])
        groups = defaultdict(list)
        for fact in facts.parts["train"]:
            groups[fact.property].append(fact)
        self.groups = [group for group in groups.values() if any(_differ(a, b) for a in group[:50] for b in group)]
        # How often an entity is expected in a draw from one property, and in a draw from any.
        self.expected: dict[str, dict[str, float]] = {}
        self.anywhere: dict[str, float] = defaultdict(float)
        total = sum(map(len, self.groups))
        for group in self.groups:
            counts, share = Counter(name for fact in group for name in fact[1:]), min(PAIRS / len(group), 1)
            self.expected[group[0].property] = {name: count * share for name, count in counts.items()}
            for name, count in counts.items():
                self.anywhere[name] += count * share * len(group) / total

    def __len__(self) -> int:
        return max(len(self.known) * len(self.languages) // (PROPERTIES * PAIRS), 1)

    def __getitem__(self, step: int) -> AnalogyBatch:
        generator = random.Random(f"{self.options.seed} {step}")
        pairs: list[tuple[Fact, Fact]] = []
        while not pairs:
            drawn = generator.choices(self.groups, [len(group) for group in self.groups], k=PROPERTIES)
            groups = [generator.sample(group, min(PAIRS, len(group))) for group in drawn]
            pairs = [pair for group in groups for pair in permutations(group, 2) if _differ(*pair)]
        names = list(dict.fromkeys(name for group in groups for fact in group for name in fact[1:]))
        place, asked = {name: at for at, name in enumerate(names)}, {fact for _, fact in pairs}
        rows = torch.tensor([[place[name] for name in (*a[1:], *b[1:])] for a, b in pairs])
        analogies = torch.cat([rows, rows[:, [1, 0, 3, 2]]])
        objects = {fact: torch.tensor([(*fact[:2], name) in self.known for name in names]) for fact in asked}
        subjects = {fact: torch.tensor([(fact[0], name, fact[2]) in self.known for name in names]) for fact in asked}
        wrong = ~torch.stack([right[fact] for right in (objects, subjects) for _, fact in pairs])
        wrong.scatter_(1, analogies, False)
        entities, language = [self.facts.entities[name] for name in names], self.languages[step % len(self.languages)]
        odds = wrong + 1e-9
        if self.options.negatives == "type":  # any wrong entity serves where none shares a type with the answer
            alike = torch.tensor([[not set(a.types).isdisjoint(b.types) for b in entities] for a in entities])
            odds = odds + 1e6 * (wrong & alike[analogies[:, 3]])
        chance = torch.Generator().manual_seed(generator.getrandbits(32))
        negatives = odds.multinomial(NEGATIVES, replacement=True, generator=chance)
        rarities = {group[0].property: self._rarity(group[0].property, names) for group in groups}
        rarity = torch.stack([rarities[fact.property] for _, fact in pairs] * 2)
        texts = [entity.text(language, self.options.entities) for entity in entities]
        return AnalogyBatch(texts, analogies, wrong, rarity, negatives)

    def _rarity(self, asked: str, names: list[str]) -> torch.Tensor:
        times = [self.expected[asked].get(name, 0) + (PROPERTIES - 1) * self.anywhere[name] for name in names]
        return -(-torch.expm1(-torch.tensor(times))).log()


def _differ(first: Fact, second: Fact) -> bool:
    return len({*first[1:], *second[1:]}) == 4
