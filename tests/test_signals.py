"""The command line takes SIGTERM as Ctrl-C, also where no training loop catches it."""

import subprocess
import sys
import time


def test_sigterm_clears_up_as_ctrl_c_does(danish, tmp_path):
    command = [sys.executable, "-m", "lmgraft", "encoder", "train", danish, "--minutes", "5", "--out", tmp_path / "out"]
    with subprocess.Popen(command) as process:
        while not (tmp_path / "out.partial" / "scratch").exists() and process.poll() is None:
            time.sleep(0.02)
        process.terminate()
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())
