"""Telling the material's own language from others, with no list of languages.

A mixture of multinomials over character trigrams clusters a sample of the lines (Nigam et al. 2000). Clusters whose
frequent trigrams agree are topics of one language. The largest such group is ours, or else the one like a given text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from unicodedata import normalize

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array

from lmgraft.text.languages import ranked

CLUSTERS, ROUNDS = 12, 12
FREQUENT, SAME_LANGUAGE = 100, 0.7  # trigrams, and how far two texts of one language agree in their use
TELLING = 30  # trigrams in a line that takes part in the clustering
FEWEST_LINES = 40  # fewer show no language
DOUBT = 6.0  # nats of evidence that set a line apart from its document

_BITS = 16
_ODD = 0.7  # of the fit of a usual line
_SMALL = 100  # lines of a cluster
_PHRASE = 18  # letters
_UNSEEN = 0.1  # the weight of the uniform distribution in each cluster's
_PRIOR = 1_000  # trigrams
_CHANCE = 0.5  # standard deviations by which a small text's counts fall short
_FEWEST_PLAIN = 4  # letters outside a line's names
_SPACE, _UPPER = 1, 2
# Accents, tones and vowel points; and apostrophes and clicks, which are typed in several ways.
_OPTIONAL_MARK = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u200c\u200d'‘’ʼʻꞌ|ǀǁ!ǃ]")


@dataclass(frozen=True, kw_only=True)
class Language:
    log_probs: NDArray[np.float32]  # (trigrams, classes); class 0 is ours
    share: float  # of the sample's bytes

    def evidence(self, lines: Sequence[str]) -> NDArray[np.float32]:
        """For each line, the log odds of our language against the likeliest other."""
        scores = trigrams(lines) @ self.log_probs
        return scores[:, 0] - scores[:, 1:].max(axis=1)

    def strangers(self, phrases: Sequence[str], lines: Sequence[str]) -> list[bool]:
        """Which phrases are in another language, of which the sample `lines` may hold nothing else.

        Such a one fits ours badly, as an odd topic does too. So an identifier must also tell the two apart.
        """
        own = list(compress(lines, self.evidence(lines) > DOUBT))
        if not own:
            return [False] * len(phrases)
        is_odd = self._fit(phrases) < _ODD * np.median(self._fit(own))
        return [
            odd and ranked(each)[0] != ranked(" ".join(own))[0]
            for each, odd in zip(phrases, is_odd.tolist(), strict=True)
        ]

    def _fit(self, lines: Sequence[str]) -> NDArray[np.float32]:
        """The log odds of ours against random letters, for each trigram."""
        counts = trigrams(lines)
        return counts @ (self.log_probs[:, 0] - self.log_probs[:, -1]) / np.maximum(counts.sum(axis=1), 1)


def foreign(lines: list[str], evidence: list[float]) -> list[bool]:
    """Which lines of one document are in another language. A line that says little goes with the most of them."""
    pairs = list(zip(map(len, lines), evidence, strict=True))
    own, other = (sum(length for length, odds in pairs if sign * odds > DOUBT) for sign in (1, -1))
    least = DOUBT if other > 2 * own else -DOUBT
    return [odds < least for odds in evidence]


def closeness(texts: Sequence[Sequence[str]], reference: Sequence[str]) -> list[float]:
    """How far each text's trigrams overlap the reference's, against what a text of its size in that language would."""
    shares = (known := trigrams(reference).sum(axis=0)) / max(known.sum(), 1)
    found = []
    for counts in (trigrams(lines).sum(axis=0) for lines in texts):
        size = max(counts.sum(), 1)
        attainable = shares @ -np.expm1(-size * shares)
        found.append(float(np.minimum(counts / size, shares).sum() / max(attainable, 1e-9)))
    return found


def learn_language(lines: Sequence[str], like: Sequence[str] = ()) -> Language | None:
    """None if there is too little text to tell."""
    counts, known = trigrams(lines, once=True), trigrams(like).sum(axis=0)
    telling = counts.sum(axis=1) >= TELLING
    counts, line_bytes = counts[telling], np.array([len(line.encode()) for line in lines])[telling]
    if counts.shape[0] < (1 if known.any() else FEWEST_LINES):
        return None
    labels = _cluster(counts, known)
    filled = np.unique(labels)
    clusters, sizes = _sums(counts, labels)[filled], np.bincount(labels, line_bytes)[filled]
    if known.any():
        ours = _alike(clusters, known)
    else:  # a cluster gathers only smaller ones, since a tiny one is like all languages
        groups = (_alike(clusters, each) & (sizes <= size) for each, size in zip(clusters, sizes, strict=True))
        ours = max(groups, key=lambda group: sizes[group].sum())
    # Further looks take in the topics that are far from the first cluster, but near the language as a whole.
    while (more := _alike(clusters, clusters[ours].sum(axis=0) + known) & ~ours).any():
        ours |= more
    labels = _without_strays(counts, np.where(np.isin(labels, filled[ours]), CLUSTERS, labels), known)
    sums = _sums(counts, labels, CLUSTERS + 1)
    classes = [sums[CLUSTERS] + known, *sums[np.unique(labels[labels < CLUSTERS])], np.ones(2**_BITS)]
    return Language(log_probs=_log_probs(np.array(classes)), share=line_bytes[labels == CLUSTERS].sum() / sizes.sum())


def _without_strays(counts: csr_array, labels: NDArray[np.intp], known: NDArray[np.float32]) -> NDArray[np.intp]:
    """A line of ours, labelled CLUSTERS, may have strayed into a small foreign cluster, where it would find itself.

    It comes back if ours is likelier than its cluster without it, and if it fits ours as most of our lines do.
    """
    sums = _sums(counts, labels, CLUSTERS + 1)
    sums[CLUSTERS] += known
    ours = _log_probs(sums[CLUSTERS:])[:, 0]
    scores, labels, is_ours = counts @ ours, labels.copy(), labels == CLUSTERS
    fit = scores / counts.sum(axis=1) + _BITS * np.log(2)  # against random letters
    is_stray, totals = ~is_ours & (np.bincount(labels)[labels] < _SMALL), sums.sum(axis=1)
    for line in np.flatnonzero(is_stray & (fit > _ODD * np.median(fit[is_ours]))) if is_ours.any() else ():
        columns, cluster = counts.indices[counts.indptr[line] : counts.indptr[line + 1]], sums[labels[line]]
        _, inverse, repeats = np.unique(columns, return_inverse=True, return_counts=True)
        shares = (cluster[columns] - repeats[inverse]) / max(totals[labels[line]] - len(columns), 1)
        if scores[line] > np.log((1 - _UNSEEN) * shares + _UNSEEN / 2**_BITS).sum():
            labels[line] = CLUSTERS
    return labels


def _cluster(counts: csr_array, known: NDArray[np.float32]) -> NDArray[np.intp]:
    """Each line's cluster. Two halves of the lines label each other, as a line would only find itself."""
    used = np.flatnonzero(counts.sum(axis=0) + known)  # an alphabet fills a tenth of the columns
    counts, known = counts[:, used], known[used]
    lines, lengths = counts.shape[0], counts.sum(axis=1)
    labels = np.random.default_rng(0).integers(CLUSTERS, size=lines)
    fit = (counts @ _log_probs((known if known.any() else counts.sum(axis=0))[None]))[:, 0] / lengths
    order = np.argsort(fit)
    labels[order[: lines // 10]] = 1  # a rare language needs a start of its own
    labels[order[: lines // 50]] = 2
    overall = counts.sum(axis=0) + known + 1e-3
    halves = [np.arange(first, lines, 2) for first in (0, 1)]
    parts = [counts[half] for half in halves]
    for turn in range(2 * ROUNDS):
        teacher, pupil = turn % 2, 1 - turn % 2
        clusters = _sums(parts[teacher], labels[halves[teacher]])
        clusters[0] += known
        labels[halves[pupil]] = (parts[pupil] @ _log_probs(clusters, overall)).argmax(axis=1)
    return labels


def _sums(counts: csr_array, labels: NDArray[np.intp], clusters: int = CLUSTERS) -> NDArray[np.float32]:
    return (counts.T @ np.eye(clusters, dtype=np.float32)[labels]).T


def _log_probs(counts: NDArray[np.floating], prior: NDArray[np.floating] | None = None) -> NDArray[np.float32]:
    """A small cluster leans on the prior, or else it would lose every line to a large one."""
    if prior is not None:
        counts = counts + _PRIOR * prior / prior.sum()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return np.log((1 - _UNSEEN) * shares + _UNSEEN / 2**_BITS).T.astype(np.float32, order="C")


def _alike(clusters: NDArray[np.float32], other: NDArray[np.float32]) -> NDArray[np.bool_]:
    return np.array([_agree(*sorted([each, other], key=np.sum)) for each in clusters], bool)


def _agree(small: NDArray[np.float32], large: NDArray[np.float32]) -> bool:
    """Whether the smaller text has the larger one's frequent trigrams. A topic adds trigrams, and takes few away."""
    used = np.flatnonzero(large)
    frequent = used[np.argsort(large[used] + small[used])[-FREQUENT:]]
    ratio = small.sum() / large.sum()
    expected = ratio * large[frequent]
    attainable = expected - _CHANCE * np.sqrt(expected * (1 + ratio))
    return np.minimum(small[frequent], expected).sum() >= SAME_LANGUAGE * attainable.sum()


def trigrams(lines: Sequence[str], *, once: bool = False) -> csr_array:
    """Hashed counts, (lines, trigrams). A Chinese character stands for three letters, and a syllable for two.

    With `once`, a phrase counts only where it first stands: a topic that repeats its phrases is no other language.
    """
    points = np.frombuffer("".join(f" {line}\n" for line in lines).encode("utf-32-le"), np.uint32)
    letters, weights, cases = np.zeros((3, points.max(initial=0) + 1), np.uint32)
    for point in np.flatnonzero(np.bincount(points)):
        letters[point], weights[point], cases[point] = _letter(chr(point))
    points = points[letters[points] > 0]
    is_end = points == ord("\n")
    owners = np.cumsum(is_end) - is_end
    points[_names(cases[points], letters[points] != _SPACE, owners)] = ord(" ")
    is_space = letters[points] == _SPACE
    single = ~(is_space & np.roll(is_space & ~is_end, 1))
    first, weight, owners = letters[points[single]], weights[points[single]], owners[single]
    second = np.roll(first, -1) * (weight < 3)
    third = np.roll(first, -2) * (weight + np.roll(weight, -1) < 3)
    hashes = ((first * np.uint32(0x9E3779B1) + second) * np.uint32(0x85EBCA6B) + third) * np.uint32(0xC2B2AE35)
    within = owners == np.roll(owners, -2) if len(lines) > 1 else np.arange(len(owners)) < len(owners) - 2
    if once:
        within &= _is_first(hashes)
    bounds = np.searchsorted(owners[within], np.arange(len(lines) + 1))
    columns = (hashes[within] >> np.uint32(32 - _BITS)).astype(np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, bounds), shape=(len(lines), 2**_BITS))


def _is_first(hashes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """The trigrams that lie in no phrase that came before."""
    phrases = np.zeros(len(hashes), np.uint32)
    for shift in range(0, _PHRASE, 3):
        phrases = (phrases ^ (phrases >> np.uint32(15)) ^ np.roll(hashes, -shift)) * np.uint32(0x9E3779B1)
    places = np.sort(phrases.astype(np.uint64) << np.uint64(32) | np.arange(len(hashes), dtype=np.uint64))
    is_repeat = np.zeros(len(hashes), bool)
    is_repeat[places[1:][np.diff(places >> np.uint64(32)) == 0].astype(np.uint32)] = True
    repeats = np.cumsum(is_repeat, dtype=np.int32)
    return repeats == np.concatenate([np.zeros(_PHRASE - 2, np.int32), repeats])[: len(repeats)]


def _names(cases: NDArray[np.uint32], is_letter: NDArray[np.bool_], owners: NDArray[np.intp]) -> NDArray[np.bool_]:
    """The letters of capitalised words, which say little of a language, unless a line has next to nothing else."""
    starts = (cases > 0) & (np.roll(cases, 1) == 0)
    named = (cases > 0) & np.append(False, cases[starts] == _UPPER)[np.cumsum(starts)]
    return named & (np.bincount(owners, is_letter & ~named) >= _FEWEST_PLAIN)[owners]


@cache
def _letter(character: str) -> tuple[int, int, int]:
    """Without case and accents, so that two spellings are one language; its weight; its case. 0 leaves it out."""
    if _OPTIONAL_MARK.match(character):
        return 0, 0, 0
    if not regex.match(r"[\p{L}\p{M}]", character):
        return _SPACE, 1, character == "-"  # a name goes on after a hyphen
    if regex.match(r"[\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}\p{Canadian_Aboriginal}\p{Yi}\p{Vai}]", character):
        return ord(character), 2, 0
    case = _UPPER if character.isupper() else character.islower()
    return ord(normalize("NFD", character.casefold())[0]), 3 if regex.match(r"\p{Han}", character) else 1, case
