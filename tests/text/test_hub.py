import datasets
import pytest

from lmgraft import InputError, TransferOptions, read_corpus, transfer


@pytest.fixture
def hub(danish, monkeypatch):
    """A mock of the hub with one data set."""
    lines = list(read_corpus(danish).lines())

    def load_dataset(path, name, *, split):
        if (path, name) != ("owner/news", "da"):
            raise datasets.exceptions.DatasetNotFoundError(f"Dataset '{path}' doesn't exist.")
        texts = {"train": lines, "test": lines[:2]}[split]
        return datasets.Dataset.from_dict({"id": list(range(len(texts))), "text": texts})

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    return lines


def test_a_data_set_is_read_by_config_and_split(hub):
    assert list(read_corpus("hf:owner/news:da").lines()) == hub
    assert list(read_corpus("hf:owner/news:da:test").lines()) == hub[:2]


def test_a_missing_data_set_is_a_plain_error(hub):
    with pytest.raises(InputError, match=r"hf:owner/nothing cannot be loaded .*doesn't exist"):
        read_corpus("hf:owner/nothing")


def test_a_transfer_names_its_data_set(hub, tiny_model, tmp_path):
    result = transfer(tiny_model(), "hf:owner/news:da", out=tmp_path, options=TransferOptions(steps=1), report=False)
    assert (result.corpus.files, result.corpus.lines) == (["hf:owner/news:da"], len(hub))
