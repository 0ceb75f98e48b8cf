"""An encoder's scores on analogies: by language, by property, and by how far apart a pair's entities lie."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from lmgraft.jobs.grounding.options import AnalogyScores
from lmgraft.jobs.grounding.questions import Questions
from lmgraft.jobs.grounding.ranking import most_common_hits, overlap_hits, ranks

BANDS = ("near", "middle", "far")


@dataclass(frozen=True)
class Outcomes:
    """Each field has a value for each analogy."""

    rank: Tensor
    filtered: Tensor
    subject_rank: Tensor
    subject_filtered: Tensor
    overlap: Tensor
    most_common: Tensor
    translated: Tensor
    unseen: Tensor
    property: Tensor  # a number for each
    answer: Tensor  # likewise, for each object of each property
    covered: Tensor
    band: Tensor  # a place in BANDS, or -1 where a vector is missing

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(*(torch.cat([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def where(self, chosen: Tensor) -> "Outcomes":
        return Outcomes(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def scores(self) -> AnalogyScores:
        def mean(values: Tensor) -> float:
            return values.double().mean().item()

        macro, balanced = _weights(self.property, self.property), _weights(self.answer, self.property)
        return AnalogyScores(
            analogies=len(self.rank),
            p_at_1=mean(self.rank == 1),
            p_at_10=mean(self.rank <= 10),
            mrr=mean(1 / self.rank),
            filtered_p_at_1=mean(self.filtered == 1),
            subject_p_at_1=mean(self.subject_rank == 1),
            subject_p_at_10=mean(self.subject_rank <= 10),
            subject_mrr=mean(1 / self.subject_rank),
            subject_filtered_p_at_1=mean(self.subject_filtered == 1),
            overlap_p_at_1=mean(self.overlap),
            most_common_p_at_1=mean(self.most_common),
            macro_p_at_1=macro[self.rank == 1].sum().item(),
            macro_most_common_p_at_1=macro[self.most_common].sum().item(),
            balanced_p_at_1=balanced[self.rank == 1].sum().item(),
            balanced_most_common_p_at_1=balanced[self.most_common].sum().item(),
            unseen_p_at_1=mean(self.rank[self.unseen] == 1) if self.unseen.any() else None,
            translated_p_at_1=mean(self.rank[self.translated] == 1) if self.translated.any() else None,
            coverage=mean(self.covered),
        )

    def by_band(self) -> dict[str, AnalogyScores]:
        bands = {name: self.where(self.band == at) for at, name in enumerate(BANDS)}
        return {name: own.scores() for name, own in bands.items() if len(own.rank)}


def _weights(kinds: Tensor, properties: Tensor) -> Tensor:
    """Of analogies. Each property has the same weight in all, and shares it equally among its kinds."""
    within = 1 / kinds.bincount()[kinds].double()
    weights = within / properties.bincount(within)[properties]
    return weights / weights.sum()


def outcomes(questions: Questions, language: str, vectors: Tensor, ungrounded: Tensor) -> Outcomes:
    """Both tables have a row for each candidate. `ungrounded` needs only those of the pairs that are asked for."""
    rows, labels = torch.tensor(questions.analogies), questions.labels[language]
    english = questions.english or labels
    differs = torch.tensor([a.casefold() != b.casefold() for a, b in zip(labels, english, strict=True)])
    covered = vectors.any(1)[rows].all(1)
    numbers = {name: number for number, name in enumerate(dict.fromkeys(questions.properties))}
    properties = torch.tensor([numbers[name] for name in questions.properties])
    return Outcomes(
        *ranks(vectors, questions),
        *ranks(vectors, questions, subject=True),
        overlap=overlap_hits(labels, questions),
        most_common=most_common_hits(questions),
        translated=differs[rows[:, 2:]].all(1),
        unseen=torch.tensor(
            [bool(questions.seen) and questions.seen.isdisjoint(row[2:]) for row in questions.analogies]
        ),
        property=properties,
        answer=(properties * len(labels) + rows[:, 3]).unique(return_inverse=True)[1],
        covered=covered,
        band=_bands(rows[:, 2:], ungrounded, covered),
    )


def _bands(asked: Tensor, vectors: Tensor, covered: Tensor) -> Tensor:
    """A pair without a vector has no distance. As the farthest, it would make far pairs seem to fail."""
    bands, usable = torch.full((len(asked),), -1), covered & vectors.any(1)[asked].all(1)
    if usable.any():
        pairs, places = asked[usable].unique(dim=0, return_inverse=True)
        nearest_first = (vectors[pairs[:, 0]] * vectors[pairs[:, 1]]).sum(1).argsort(descending=True, stable=True)
        bands[usable] = (nearest_first.argsort() * len(BANDS) // len(pairs))[places]
    return bands
