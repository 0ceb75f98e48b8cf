from itertools import product

import pytest

from lmgraft import Speller, TrainOptions, train

# Each pair of these differs only in its marks or in one letter, and only the neighbours tell them apart.
SENTENCES = [
    "{who} går i skole {when}.",
    "{who} får en gave {when}.",
    "{who} ser sin far {when}.",
    "{who} køber en hund {when}.",
    "{who} giver sin hånd til Søren {when}.",
    "{who} åbner sin mund {when}.",
    "{who} spiser et æble på stationen {when}.",
]
WHO = ["Hun", "Han", "Drengen", "Pigen", "Læreren", "Naboen"]
WHEN = ["i dag", "i morgen", "om søndagen", "hver aften", "til sommer", "efter mødet", "om lidt", "igen"]


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("spelling") / "corpus.txt"
    lines = [sentence.format(who=who, when=when) for when, who, sentence in product(WHEN, WHO, SENTENCES)]
    path.write_text("\n".join([*lines, ""]), "utf-8")
    return path


@pytest.fixture(scope="session")
def ngram(corpus, danish):
    return train("ngram", [corpus, danish], out=corpus.with_name("ngram"), options=TrainOptions(arpa=False)).out


@pytest.fixture(scope="session")
def speller(ngram, corpus, danish):
    return Speller(ngram, [corpus, danish])
