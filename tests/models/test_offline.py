import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

COMMIT = "0123456789" * 4


@pytest.fixture
def offline(tmp_path):
    """Runs lmgraft with an empty cache, and a hub that refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        own = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        own |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        own |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        yield lambda *words: subprocess.run(
            [sys.executable, "-m", "lmgraft", *words], env=own, capture_output=True, text=True
        )


def test_a_cached_model_works(offline, tiny_model, tmp_path):
    cached = tmp_path / "hub/models--owner--model"
    shutil.copytree(tiny_model(), cached / "snapshots" / COMMIT)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(COMMIT)
    done = offline("generate", "owner/model", "--prompt", "The", "--max-tokens", "2", "--json")
    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)["samples"]) == 1


def test_an_uncached_model_is_one_line(offline):
    done = offline("generate", "owner/model", "--prompt", "The")
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert "owner/model" in line
    assert "network" in line
