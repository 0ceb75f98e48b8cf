import json

import pytest

from lmgraft import PrepareOptions, prepare


@pytest.fixture
def run(tmp_path):
    """Prepare files given by name and content. The result comes with the kept lines, and the dropped ones by reason."""

    def run(files, *, like=(), exclude=(), **options):
        (folder := tmp_path / "raw").mkdir(exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        out, options = tmp_path / "corpus.jsonl", PrepareOptions(**options)
        result = prepare(folder, out=out, like=like, exclude=exclude, options=options, overwrite=True)
        kept = [line for row in out.read_bytes().splitlines() for line in json.loads(row)["text"].split("\n")]
        dropped = {}
        for record in map(json.loads, (tmp_path / "corpus.dropped.jsonl").read_bytes().splitlines()):
            dropped.setdefault(record["reason"], []).extend(record["text"].split("\n"))
        return result, kept, dropped

    return run
