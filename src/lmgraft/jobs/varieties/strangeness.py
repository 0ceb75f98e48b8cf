"""Whether a line is in none of the varieties: by how far it is from the nearest, and so are the lines like it."""

import numpy as np
from numpy.typing import NDArray

from lmgraft.jobs.varieties.characters import sums
from lmgraft.jobs.varieties.features import Counted, Features, word_keys
from lmgraft.jobs.varieties.spelling import Numbers, Spellers
from lmgraft.models.smoothed import Floats

FEWEST_LINES = 30  # from which a text's domain, or a variety's lines, are judged
NEIGHBOURS, LINES_COMPARED = 10, 2_000
OWN_SHARE = 0.25  # of a line's strangeness, beside its neighbours'
GROUP_LIMIT = 0.75  # spreads
WIDENING = 0.7  # of the spread, for each spread by which the domain has moved a measure
# A text that has moved further is in another variety. Where several varieties move together, a domain is likelier.
MOST_SHIFT_OF_ONE, MOST_SHIFT_OF_SEVERAL, SEVERAL = 1.0, 2.5, 3
PLAINEST = 0.25  # the quantile of a variety's lines that shows its own shift
MOST_RARITY = 0.6  # spreads; if even those lines have rarer words, they are in another variety


def measures(
    texts: list[str], nearest: Numbers, surprises: Floats, spellers: Spellers, words: Counted | None
) -> Floats:
    """(measures, texts): surprise at the spelling, the same less that of the rival varieties, and rarity of words.

    A new domain surprises the rivals too, and keeps a variety's frequent words; another variety does neither.
    """
    places, rivals = (np.arange(len(texts)), nearest), surprises.copy()
    own, rivals[places] = surprises[places], np.nan
    for variety in np.unique(nearest[np.isnan(own)]):
        untried = np.flatnonzero(np.isnan(own) & (nearest == variety))
        own[untried] = spellers.read([texts[at] for at in untried], variety)[1]
    if words is None:
        return own[None]
    each = [text.split(" ")[:-1] for text in texts]
    lengths = list(map(len, each))
    counts = words.under(word_keys([word for line in each for word in line]), nearest.repeat(lengths))
    return np.stack([own, own - np.nanmean(rivals, axis=1), -sums(np.log1p(counts), lengths) / lengths])


def strangeness(measured: Floats, lengths: Numbers, usual: Floats) -> Floats:
    """(measures, texts), in spreads above the usual. A line shorter than usual varies more."""
    mean, spread, length = np.moveaxis(usual, -1, 0)
    return (measured - mean) / spread * np.sqrt(np.minimum(lengths / length, 1))


def unknown(texts: list[str], nearest: Numbers, strange: Floats, limit: float) -> NDArray[np.bool_]:
    """Lines that are past `limit` by themselves, or past a lower one together with the lines that share their words."""
    if len(set(texts)) < FEWEST_LINES:
        return strange.mean(0) > limit
    shifts = np.median(strange, axis=1, keepdims=True).clip(0)
    several = (np.bincount(nearest) >= max(FEWEST_LINES, len(texts) / 100)).sum() >= SEVERAL
    shifts *= shifts[1:].mean() < (MOST_SHIFT_OF_SEVERAL if several else MOST_SHIFT_OF_ONE)  # spelling may move freely
    found = np.zeros(len(texts), bool)
    for variety in np.unique(nearest):
        own = np.flatnonzero(nearest == variety)
        # Each variety may have a source or a spelling of its own. An unseen one beside it leaves its plainest lines be.
        plainest = np.quantile(strange[:, own], PLAINEST, axis=1, keepdims=True)
        moved = several and len(own) >= FEWEST_LINES and plainest[-1, 0] < MOST_RARITY
        shift = np.maximum(shifts, plainest) if moved else shifts
        left = ((strange[:, own] - shift) / (1 + WIDENING * shift)).mean(0)
        found[own], parts = left > limit, len(own) // LINES_COMPARED + 1
        for part in (slice(start, None, parts) for start in range(parts) if len(own) >= FEWEST_LINES):
            found[own[part]] |= _with_neighbours([texts[at] for at in own[part]], left[part]) > GROUP_LIMIT
    return found


def _with_neighbours(texts: list[str], strange: Floats) -> Floats:
    """Two steps of label propagation. The lines of an unseen variety share words, so their evidence adds up."""
    features = Features.learn("words", texts, most=10**6)
    if not len(features.keys):
        return strange
    rows = Features("words", features.keys, np.ones_like(features.idf)).of(texts)
    similarity = (rows @ rows.T).toarray()
    np.fill_diagonal(similarity, 0)
    neighbours = np.argpartition(-similarity, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    weights = np.take_along_axis(similarity, neighbours, axis=1) + 1e-6
    smooth = strange
    for _ in range(2):
        smooth = OWN_SHARE * strange + (1 - OWN_SHARE) * np.average(smooth[neighbours], axis=1, weights=weights)
    return smooth
