"""How fast each part of a graft learns."""

from typing import NamedTuple

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.graft import Graft, WhitenedHead
from lmgraft.training.loop import Group

ROW_RATE = 0.012  # of the size of a typical entry
HEAD_RATE = 1.5e-3
BIAS_RATE = 1e-2
MEANING_RATE = 1e-4  # of a translation layer between embeddings of one size, which starts where it should
UNGUIDED_CORE, UNGUIDED_HEAD = 0.3, 0.4  # of their rates: such a graft has more to lose
STEADY_TOKENS = 2_500_000  # from which a run learns more from its steps than it loses by their noise


class Factors(NamedTuple):
    """Of the usual rates."""

    core: float = 1
    rows: float = 1
    head: float = 1  # a whitened one


def source_share(choice: Choice) -> float:
    """How far to trust the source beside the corpus. It is above its weight, which was found on the corpus's kind."""
    return choice.source_weight ** (1 / 3)


def factors(choice: Choice, *, plain: bool) -> Factors:
    """In a short run on plain text, fast steps undo the head's warm-up, and what the source knew of the language.

    Replay cannot hold that knowledge, as the source writes only the languages that it is familiar with.
    """
    if not plain:
        return Factors() if choice.guided else Factors(core=UNGUIDED_CORE, head=UNGUIDED_HEAD)
    steadiness = min(1, (choice.tokens / STEADY_TOKENS) ** 0.5)
    exposed = choice.mode == "keep" and not choice.familiar
    newness = min(1, 2 * (1 - source_share(choice)) ** 2) if exposed else 1
    return Factors(
        core=UNGUIDED_CORE * max(newness, steadiness) / 2,
        rows=max(newness, steadiness),
        head=UNGUIDED_HEAD * steadiness,
    )


def parameter_groups(graft: Graft, core_rate: float, factors: Factors, chosen_rate: float | None) -> list[Group]:
    """A rate for each part. One that the user chose is the core's, or else the input rows'; the rest keep in step."""
    core = [parameter for parameter in graft.core.parameters() if parameter.requires_grad]
    rates = [(core, factors.core * core_rate)] if core else []
    for part in dict.fromkeys([graft.inputs, graft.head]):
        whitened = isinstance(part, WhitenedHead)
        rows = part.rows if isinstance(part, WhitenedHead) else part
        rate = factors.head * HEAD_RATE if whitened else factors.rows * ROW_RATE * rows.base.std().item()
        rates.append(([rows.own], rate))
        if rows.translation.requires_grad:
            usual = rate / 2 if whitened else 2 * rate
            rates.append(([rows.translation], MEANING_RATE if (graft.inputs.paces < 1).any() else usual))
        if isinstance(part, WhitenedHead):
            rates.append(([part.bias], factors.head * BIAS_RATE))
    factor = 1 if chosen_rate is None else chosen_rate / rates[0][1]
    return [Group(parameters, factor * rate) for parameters, rate in rates]
