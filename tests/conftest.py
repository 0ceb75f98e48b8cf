from functools import cache
from pathlib import Path

import pytest
import tiny

from lmgraft import TrainOptions, train
from lmgraft.files.samples import sample_path


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a family's tiny model. Tests share it, so they must not change it."""
    return cache(lambda family="gpt2": tiny.save_model(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(scope="session")
def danish(tmp_path_factory):
    """A corpus just large enough for a transfer."""
    path = tmp_path_factory.mktemp("corpus") / "danish.txt"
    path.write_text("\n\n".join(sample_path("da.train.txt").read_text("utf-8").split("\n\n")[:11]), "utf-8")
    return path


@pytest.fixture(scope="session")
def trained(tmp_path_factory, danish):
    """The folder of a small model of a kind and unit, trained on that corpus. Tests must not change it."""

    @cache
    def folder(kind, unit="bpe"):
        shape = {} if kind == "ngram" else {"steps": 30, "width": 32, "layers": 2, "precision": "fp32"}
        options = TrainOptions(unit=unit, **shape)
        return Path(train(kind, danish, out=tmp_path_factory.mktemp(kind), options=options).out)

    return folder


@pytest.fixture(scope="session")
def danish_test():
    return sample_path("da.test.txt")
