"""The proposal's hypothesis: pairs that lie far apart suffer most in languages with little training text."""

from collections.abc import Mapping, Sequence

import numpy as np

from lmgraft.jobs.grounding.options import AnalogyScores, Hypothesis

# Articles near the end of 2018, when multilingual BERT was trained, roughly and in thousands.
WIKIPEDIA = {
    **{"da": 240, "de": 2250, "en": 5800, "es": 1500, "fi": 450, "fr": 2050},
    **{"it": 1480, "nl": 1950, "pl": 1300, "pt": 1000, "sv": 3750},
}
FEWEST_LANGUAGES, SHUFFLES, LEVEL = 5, 10_000, 0.05


def judge(bands: Mapping[str, Mapping[str, AnalogyScores]]) -> Hypothesis:
    """`bands` holds each language's scores by distance."""
    near, far = ({name: own[band].p_at_1 for name, own in bands.items() if band in own} for band in ("near", "far"))
    usable = [name for name in far if name in WIKIPEDIA and near[name]]
    kept = [far[name] / near[name] for name in usable]
    correlation = p_value = None
    if len(usable) < FEWEST_LANGUAGES:
        verdict = f"Not tested: it takes {FEWEST_LANGUAGES} of the default languages, and right answers in each."
    elif len(set(kept)) == 1:
        verdict = f"Not tested: in every language, far pairs keep {kept[0]:.0%} of the near ones' score."
    else:
        correlation, p_value = spearman([WIKIPEDIA[name] for name in usable], kept)
        suffering = sum(share < 1 for share in kept)
        holds = p_value < LEVEL and suffering > len(usable) / 2
        trend = "grows" if p_value < LEVEL else "does not clearly grow"
        verdict = (
            f"{'Supported' if holds else 'Not supported'}: far pairs score below near ones in {suffering} of "
            f"{len(usable)} languages, and the share that they keep {trend} "
            f"with a Wikipedia's size (Spearman {correlation:.2f}, one-sided p = {p_value:.3f})."
        )
    return Hypothesis(near_p_at_1=near, far_p_at_1=far, correlation=correlation, p_value=p_value, verdict=verdict)


def spearman(first: Sequence[float], second: Sequence[float]) -> tuple[float, float]:
    """The correlation of the ranks, and how often shuffling gives one as high."""
    # A value's place among the others, centred; tied values share theirs.
    a, b = (np.sign(np.subtract.outer(values, values)).sum(1) for values in (first, second))
    shuffled = np.random.default_rng(0).permuted(np.tile(b, (SHUFFLES, 1)), axis=1)
    return float(a @ b / np.sqrt((a @ a) * (b @ b))), float((1 + (shuffled @ a >= a @ b).sum()) / (1 + SHUFFLES))
