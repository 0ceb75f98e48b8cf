"""A base install, made by hiding the extras' packages from a new process."""

import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from lmgraft import copy_samples

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
EXTRAS = {name: needs for name, needs in PROJECT["optional-dependencies"].items() if name not in ("all", "dev")}
NEEDS = {
    "encoder senses encoder --train senses/train.data.xml --test senses/test.data.xml": "encoder",
    "export MODEL --gguf da.gguf": "gguf",
    "train ngram hf:owner/name --out out": "hub",
    "poem scan en.txt --language en": "poem",
    "poem train en.txt --language en --out out": "poem",
    "train ngram en.txt --unit syllable --language en --out out": "poem",
    "prepare da.page.html --out out.jsonl": "prepare",
    "transfer MODEL da.page.html --out out": "prepare",
    "reply clean reply/message.eml": "reply",
    "reply draft reply/message.eml --rules reply/rules.yaml": "reply",
    "reply draft reply/mail.mbox --each --rules reply/rules.yaml --me @example.org --out out": "reply",
    "reply learn reply/mail.mbox --rules reply/rules.yaml --me @example.org --out out": "reply",
    "reply evaluate reply/cases.jsonl --rules reply/rules.yaml": "reply",
    "train ngram en.txt --track sqlite:///mlflow.db --out out": "track",
    "varieties compare sv.txt nb.txt": "varieties",
    "varieties train sv.txt nb.txt --out out": "varieties",
    "vectors train da.train.txt --out da.vec": "vectors",
    "vectors align en.bin en.bin --out out": "vectors",
    "transfer MODEL da.train.txt --init focus --out out": "vectors",
}
BASE = [
    "transfer MODEL da.train.txt --steps 1 --context 32 --no-report --out da-model",
    "evaluate da-model --text da.test.txt",
    "generate da-model --max-tokens 2",
    "poem scan verse.txt",
    "vectors train en.txt --kind glove --steps 1 --out en.vec",
]
SCRIPT = """
import contextlib, io, json, sys
hidden, lines = json.load(sys.stdin)
sys.modules.update(dict.fromkeys(hidden))
from lmgraft.cli import main
ends = {}
for line, words in lines.items():
    sys.argv[1:], errors = words, io.StringIO()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(errors):
        try:
            main()
        except BaseException as end:
            ends[line] = (end.code or 0) if isinstance(end, SystemExit) else repr(end), errors.getvalue()
print(json.dumps(ends))
"""


@pytest.fixture(scope="module")
def ends(tiny_model, tmp_path_factory):
    """Each command's exit status and standard error."""
    folder = tmp_path_factory.mktemp("base")
    copy_samples(folder)
    (folder / "en.bin").write_bytes(b"1 1\na \0\0\x80?\n")  # word2vec's format
    optional = {re.match(r"[\w-]+", need)[0] for needs in EXTRAS.values() for need in needs} - {"lxml"}  # sacrebleu's
    hidden = [name for name, owners in packages_distributions().items() if optional & set(map(str.lower, owners))]
    model = str(tiny_model("llama3"))
    lines = {line: [model if word == "MODEL" else word for word in line.split()] for line in [*NEEDS, *BASE]}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], input=json.dumps([hidden, lines]), cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("line", "extra"), NEEDS.items())
def test_a_command_without_its_extra_gives_the_line_that_installs_it(line, extra, ends):
    status, errors = ends[line]
    assert status == 2, errors
    assert re.fullmatch(rf'error: .*pip install "\S*\[{extra}\]"', errors.splitlines()[-1])


@pytest.mark.parametrize("line", BASE)
def test_a_base_command_needs_no_extra(line, ends):
    status, errors = ends[line]
    assert status == 0, errors


def test_every_extra_is_tried():
    """But for those that only a certain file needs: a scan, or a checkpoint in 4 bits."""
    assert set(NEEDS.values()) == set(EXTRAS) - {"ocr", "qlora"}
