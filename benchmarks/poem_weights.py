"""Fit the weights by which `poem scan` hears stresses to the Inferno, and write them into the package.

    python benchmarks/poem_weights.py DATA

Purgatorio, which has marked stresses too, is left for benchmarks/poem.py. Under a minute.
"""

import json
import sys
from collections import Counter
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.feature_extraction import DictVectorizer

from lmgraft.jobs.poetry.ictus import OF_HENDECASYLLABLE, WEIGHTS, features, step_features
from lmgraft.jobs.poetry.italian import Italian
from lmgraft.jobs.poetry.italian_words import Lexicon
from lmgraft.jobs.poetry.reading import one_apostrophe

INFERNO = 4_720  # verses
FEWEST_USES, PENALTY, LEAST_WEIGHT = 2, 1.5, 0.05
OTHER_METRES = 0.1  # the weight of fitting once more without the hendecasyllable's own features
PATTERNS = np.array(list(product((0, 1), repeat=9)), np.float32)  # of the syllables before the tenth


def fit(rows: list[list[str]]) -> dict[str, float]:
    italian, syllables, wanted = Italian(Lexicon()), [], []
    for verse, marked in rows:
        best, places = italian.fitted(verse, 11)[0], {int(at) for at in marked.split()} - {10}
        found = features(one_apostrophe(verse), best.said, italian.words(verse), italian.lexicon)
        if best.length == 11 and places <= set(found) & set(range(10)):
            syllables += [Counter(found.get(at, ())) for at in range(1, 10)]
            wanted.append(sum(2 ** (9 - at) for at in places))
    paths = (pairwise([0, *(np.flatnonzero(pattern) + 1), 10]) for pattern in PATTERNS)
    steps = [Counter(name for step in path for name in step_features(*step)) for path in paths]
    uses = Counter(name for each in syllables for name in each)
    common = [{name: count for name, count in each.items() if uses[name] >= FEWEST_USES} for each in syllables]
    columns = DictVectorizer().fit(common + steps)
    own, between = columns.transform(common), columns.transform(steps)
    barred = -1e4 * np.array([not each for each in syllables]).reshape(-1, 9)
    general = np.array([not name.startswith(OF_HENDECASYLLABLE) for name in columns.feature_names_])
    right = np.arange(len(wanted)), wanted

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = PENALTY * weights @ weights / 2, PENALTY * weights
        for share, used in ((1, True), (OTHER_METRES, general)):
            scores = ((own @ (weights * used)).reshape(-1, 9) + barred) @ PATTERNS.T + between @ (weights * used)
            logs = log_softmax(scores.astype(np.float32), axis=1).clip(min=-80)
            errors = np.exp(logs)
            errors[right] -= 1
            total -= share * logs[right].sum(dtype=float)
            gradient += share * used * (own.T @ (errors @ PATTERNS).ravel() + between.T @ errors.sum(0))
        return total, gradient

    weights = minimize(loss, np.zeros(len(general)), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    named = zip(columns.feature_names_, weights.tolist(), strict=True)
    return {name: round(weight, 2) for name, weight in named if abs(weight) >= LEAST_WEIGHT}


if __name__ == "__main__":
    lines = Path(sys.argv[1], "italian/commedia-stress.tsv").read_text("utf-8").splitlines()[:INFERNO]
    fitted = fit([line.split("\t") for line in lines])
    WEIGHTS.write_text(json.dumps(fitted, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")
