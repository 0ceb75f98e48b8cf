"""Word sense disambiguation as in IMS (Zhong and Ng 2010): a linear SVM for each lemma."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from lmgraft.jobs.encoder.embedding import sentence_vectors
from lmgraft.jobs.encoder.network import Encoder
from lmgraft.jobs.encoder.sense_files import Lexeme, Word

# The first and last place of each collocation, counted from the instance.
COLLOCATIONS = [(-2, -2), (-1, -1), (1, 1), (2, 2), (-2, -1), (-1, 1), (1, 2), (-3, -1), (-2, 1), (-1, 2), (1, 3)]
COST, CONTEXT_LENGTH, SURROUNDING_LENGTH = 0.1, 2.0, 2.0  # chosen on held-out documents of SemCor


@dataclass(frozen=True)
class Instance:
    id: str
    features: dict[str, float]
    context: np.ndarray | None


def most_frequent(
    train: list[list[Word]], keys: Mapping[str, list[str]], test: list[list[Word]], first: Mapping[Lexeme, str]
) -> dict[str, str]:
    """By instance. A lemma that training lacks gets its `first` sense, or no answer."""
    senses = {lexeme: counts.most_common(1)[0][0] for lexeme, counts in count_senses(train, keys).items()}
    senses = {**first, **senses}
    return {word.id: senses[word.lexeme] for sentence in test for word in sentence if word.id and word.lexeme in senses}


def count_senses(train: list[list[Word]], keys: Mapping[str, list[str]]) -> dict[Lexeme, Counter[str]]:
    counts: dict[Lexeme, Counter[str]] = defaultdict(Counter)
    for word in (word for sentence in train for word in sentence):
        if word.id:
            counts[word.lexeme][keys[word.id][0]] += 1
    return counts


def disambiguate(
    train: list[list[Word]], keys: Mapping[str, list[str]], test: list[list[Word]], encoder: Encoder | None, seed: int
) -> dict[str, str]:
    """The senses of the instances whose lemma has several in training."""
    asked = {word.lexeme for sentence in test for word in sentence if word.id}
    open_ = {lexeme for lexeme, counts in count_senses(train, keys).items() if len(counts) > 1 and lexeme in asked}
    training, questions = _instances(train, open_, encoder), _instances(test, open_, encoder)
    contexts = [each.context for group in training.values() for each in group if each.context is not None]
    # What all contexts share says nothing of a sense.
    centre = np.mean(contexts, axis=0) if contexts else None
    answers: dict[str, str] = {}
    for lexeme, seen in training.items():
        both = seen + questions[lexeme]
        rows = DictVectorizer().fit_transform([each.features for each in both])
        if centre is not None:
            vectors = np.array([each.context for each in both]) - centre
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
            rows = sparse.hstack([rows, CONTEXT_LENGTH * vectors / lengths], format="csr")
        rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)  # as liblinear needs
        svm = LinearSVC(C=COST, dual=True, tol=0.01, random_state=seed)
        given = svm.fit(rows[: len(seen)], [keys[each.id][0] for each in seen]).predict(rows[len(seen) :])
        answers |= {each.id: str(sense) for each, sense in zip(questions[lexeme], given, strict=True)}
    return answers


def _instances(text: list[list[Word]], wanted: set[Lexeme], encoder: Encoder | None) -> dict[Lexeme, list[Instance]]:
    text = [sentence for sentence in text if any(word.id and word.lexeme in wanted for word in sentence)]
    pieces = ([piece for word in sentence for piece in word.text.split()] for sentence in text)  # "took place" is one
    vectors = sentence_vectors(encoder, pieces, ["context"]) if encoder else [None] * len(text)
    found = defaultdict(list)
    for sentence, contexts in zip(text, vectors, strict=True):
        starts = [0, *accumulate(len(word.text.split()) for word in sentence)]
        for at, word in enumerate(sentence):
            if word.id and word.lexeme in wanted:
                context = None if contexts is None else contexts[starts[at]].numpy().copy()
                found[word.lexeme].append(Instance(word.id, dict(_features(sentence, at)), context))
    return found


def _features(sentence: list[Word], at: int) -> Iterator[tuple[str, float]]:
    near = {place - at: sentence[place] for place in range(max(at - 3, 0), min(at + 4, len(sentence)))}
    for offset in range(-3, 4):
        yield f"pos {offset} {near[offset].pos if offset in near else ''}", 1
    yield f"form {sentence[at].text.lower()}", 1
    for first, last in COLLOCATIONS:
        words = (near[offset].text.lower() if offset in near else "" for offset in range(first, last + 1) if offset)
        yield f"words {first} {last} {' '.join(words)}", 1
    around = sorted({word.lemma for word in sentence if word.lemma != sentence[at].lemma and word.lemma[:1].isalpha()})
    for lemma in around:
        yield f"near {lemma}", SURROUNDING_LENGTH / len(around) ** 0.5


def f1(answers: Mapping[str, str], keys: Mapping[str, list[str]]) -> float:
    """As the framework's scorer has it: precision counts only the instances that got an answer."""
    given = [answers[name] in right for name, right in keys.items() if name in answers]
    return 2 * sum(given) / (len(given) + len(keys))
