"""Which photos meet which need. Keywords tell a vehicle, an animal or food from all else, and no more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lmgraft.jobs.reply.rules import Need
from lmgraft.jobs.reply.wording import stems
from lmgraft.models.vision import Keyword

_VEHICLES = {407, 408, 436, 444, 468, 472, 475, 479, 484, 511, 554, 555, 561, 569, 575, 581, 586, 609, 625, 627, 654}
_VEHICLES |= {656, 661, 665, 670, 671, 675, 685, 705, 717, 734, 751, 757, 779, 802, 803, 814, 817, 829, 864, 866, 867}
# ImageNet's classes, and the words of an ask.
_SUBJECTS = {
    "vehicle": (
        _VEHICLES,
        stems(
            "vehicle car auto truck van trailer motorcycle boat tractor odometer bumper bicycle "
            "véhicule voiture camion remorque moto bateau"
        ),
    ),
    "animal": (set(range(398)), stems("animal pet dog cat horse livestock cattle chien chat cheval bétail")),
    "food": ({504, 505, *range(924, 970)}, stems("food meal drink produce")),
}


@dataclass(frozen=True)
class Photo:
    name: str
    keywords: Sequence[Keyword]

    @property
    def words(self) -> str:
        return ", ".join(keyword.name for keyword in self.keywords)

    @property
    def subject(self) -> str | None:
        total = sum(keyword.probability for keyword in self.keywords)
        for subject, (classes, _) in _SUBJECTS.items():
            if 2 * sum(keyword.probability for keyword in self.keywords if keyword.number in classes) > total:
                return subject
        return None


def allot(photos: Sequence[Photo], needs: Mapping[Need, str]) -> tuple[dict[str, list[Photo]], list[Photo]]:
    """Each need, given with its rule's reason, gets photos of its subject; and those that suit none.

    A photo counts once, first for a need that its file's name points to.
    """
    allotted, strays = {need.id: list[Photo]() for need in needs}, []
    for photo in photos:
        if not (suited := [need for need, reason in needs.items() if photo.subject == _subject(need.ask, reason)]):
            strays.append(photo)
        elif short := [need for need in suited if len(allotted[need.id]) < need.photos]:
            allotted[max(short, key=lambda need: len(stems(need.ask) & stems(photo.name))).id].append(photo)
    return allotted, strays


def _subject(ask: str, reason: str) -> str | None:
    found = (name for text in (ask, reason) for name, (_, words) in _SUBJECTS.items() if words & stems(text))
    return next(found, None)
