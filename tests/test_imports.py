"""A transfer on a machine that has only what `scripts/fetch-wheels` brings, made by hiding the rest."""

import subprocess
import sys

import pytest

UNUSED = ["conllu", "datasets", "gensim", "icu4py", "lxml", "pandas", "pyarrow", "sacrebleu", "scipy", "sklearn"]
SCRIPT = """
import sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))
from lmgraft.cli import main
main()
"""


def transfer_without(hidden, *arguments):
    command = [sys.executable, "-c", SCRIPT, " ".join(hidden), "transfer", "--steps", "2", "--context", "32"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True)


def test_a_transfer_and_its_report_import_only_what_they_use(tiny_model, danish, tmp_path):
    done = transfer_without([*UNUSED, "peft"], tiny_model(), danish, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize("package", ["peft", "matplotlib", "py3langid"])
def test_a_missing_package_is_named_before_any_work(package, tiny_model, danish, tmp_path):
    done = transfer_without([package], tiny_model(), danish, "--core", "lora", "--out", tmp_path / "out")
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: this needs the {package} package"), done.stderr
