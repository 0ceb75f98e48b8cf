import os
import shlex
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(shutil.which("bash") is None, reason="needs bash")

# What bash does at a press of Tab, once the script is loaded.
TAB = """
eval "$(lmgraft --show-completion bash)"
function=$(complete -p lmgraft | sed 's/.*-F //; s/ .*//')
COMP_WORDS=(lmgraft "$@") COMP_CWORD=$#
"$function" lmgraft
echo "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tra", "transfer translate train"),
        ("reply c", "clean check-rules"),
        ("transfer --min", "--minutes"),
        ("transfer --core f", "frozen full"),
    ],
)
def test_bash_completes_commands_flags_and_choices(typed, offered, tmp_path):
    program = tmp_path / "lmgraft"
    program.write_text(f'#!/usr/bin/env bash\nexec {shlex.quote(sys.executable)} -m lmgraft "$@"\n')
    program.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", TAB, "bash", *typed.split()], env=environment, capture_output=True, text=True)
    assert sorted(done.stdout.split()) == sorted(offered.split()), done.stderr
