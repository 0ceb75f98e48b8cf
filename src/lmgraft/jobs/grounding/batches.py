"""Batches of analogies: a few pairs of a few properties, and every analogy that they form."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, permutations

import torch

from lmgraft.jobs.grounding.facts import Fact, Facts
from lmgraft.jobs.grounding.losses import AnalogyBatch
from lmgraft.jobs.grounding.options import GroundOptions

PROPERTIES, PAIRS = 4, 12  # of a batch; pairs of each property
NEGATIVES = 5  # of the contrastive loss


class AnalogyBatches:
    """Properties are drawn alike, and so are a property's answers. A batch depends on the seed and the step alone."""

    def __init__(self, facts: Facts, languages: Sequence[str], options: GroundOptions) -> None:
        self.facts, self.languages, self.options = facts, languages, options
        self.known = set(facts.parts["train"])
        groups = defaultdict(list)
        for fact in facts.parts["train"]:
            groups[fact.property].append(fact)
        self.groups = [group for group in groups.values() if any(_differ(a, b) for a in group[:50] for b in group)]
        counts = Counter((fact.property, fact.object) for fact in self.known)
        self.cumulative_weights = {
            group[0].property: list(accumulate(1 / counts[fact.property, fact.object] for fact in group))
            for group in self.groups
        }

    def __len__(self) -> int:
        return max(len(self.known) * len(self.languages) // (PROPERTIES * PAIRS), 1)

    def __getitem__(self, step: int) -> AnalogyBatch:
        generator = random.Random(f"{self.options.seed} {step}")
        pairs: list[tuple[Fact, Fact]] = []
        while not pairs:
            groups = [self._draw(group, generator) for group in generator.choices(self.groups, k=PROPERTIES)]
            pairs = [pair for group in groups for pair in permutations(group, 2) if _differ(*pair)]
        names = list(dict.fromkeys(name for group in groups for fact in group for name in fact[1:]))
        place, asked = {name: at for at, name in enumerate(names)}, {fact for _, fact in pairs}
        rows = torch.tensor([[place[name] for name in (*a[1:], *b[1:])] for a, b in pairs])
        analogies = torch.cat([rows, rows[:, [1, 0, 3, 2]]])
        objects = {fact: torch.tensor([(*fact[:2], name) in self.known for name in names]) for fact in asked}
        subjects = {fact: torch.tensor([(fact[0], name, fact[2]) in self.known for name in names]) for fact in asked}
        wrong = ~torch.stack([right[fact] for right in (objects, subjects) for _, fact in pairs])
        wrong.scatter_(1, analogies, False)
        entities, odds = [self.facts.entities[name] for name in names], wrong + 1e-9
        if self.options.negatives == "type":  # any wrong entity serves where none shares a type with the answer
            alike = torch.tensor([[not set(a.types).isdisjoint(b.types) for b in entities] for a in entities])
            odds = odds + 1e6 * (wrong & alike[analogies[:, 3]])
        chance = torch.Generator().manual_seed(generator.getrandbits(32))
        negatives = odds.multinomial(NEGATIVES, replacement=True, generator=chance)
        texts = [entity.text(generator.choice(self.languages), self.options.entities) for entity in entities]
        return AnalogyBatch(texts, analogies, wrong, negatives)

    def _draw(self, group: list[Fact], generator: random.Random) -> list[Fact]:
        drawn = generator.choices(group, cum_weights=self.cumulative_weights[group[0].property], k=PAIRS)
        return list(dict.fromkeys(drawn))


def _differ(first: Fact, second: Fact) -> bool:
    return len({*first[1:], *second[1:]}) == 4
