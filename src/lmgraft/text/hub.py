"""Data sets of the Hugging Face hub, named as hf:OWNER/NAME[:CONFIG[:SPLIT]]."""

from collections.abc import Callable, Iterator
from pathlib import Path

from lmgraft.errors import InputError, require_extra
from lmgraft.options import TextField
from lmgraft.text.document import Document
from lmgraft.text.formats import from_records

PREFIX = "hf:"


def is_data_set(name: str) -> bool:
    return name.startswith(PREFIX) and not Path(name).exists()


def open_data_set(name: str, text_field: TextField) -> Callable[[], Iterator[Document]]:
    """A corpus is read several times, so it is fetched once into the cache of `datasets`, which maps it from disk."""
    require_extra("datasets", extra="hub")
    import datasets

    path, config, split = [*name.removeprefix(PREFIX).removeprefix("//datasets/").split(":", 2), "", ""][:3]
    try:
        rows = datasets.load_dataset(path, config or None, split=split or "train")
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        cause = " ".join(str(error).split())[:300].rstrip(".")
        raise InputError(f"{name} cannot be loaded ({cause}); name it as hf:OWNER/NAME[:CONFIG[:SPLIT]].") from error
    # Reading a column of sound or pictures would decode each.
    rows = rows.select_columns([key for key, kind in rows.features.items() if not hasattr(kind, "decode_example")])
    return lambda: from_records(name, enumerate(rows, 1), text_field, unit="row")
