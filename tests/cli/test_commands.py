import json
import os
import pty
import subprocess
import sys

from typer.testing import CliRunner

from lmgraft.cli import app


def lmgraft(*arguments):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=False)


def test_transfer_then_evaluate_then_generate(tiny_model, danish, danish_test, tmp_path):
    done = lmgraft("transfer", tiny_model(), danish, "--test", danish_test, "--steps", 3, "--out", tmp_path)
    (score,) = json.loads(lmgraft("evaluate", tmp_path, "--text", danish_test, "--json").stdout)["results"]
    assert score["model"] == str(tmp_path)
    assert f"{score['bits_per_byte']:.3f}" in done.stdout
    assert f"{score['bits_per_byte']:.4f}" in lmgraft("evaluate", tmp_path, "--text", danish_test).stdout
    assert "wins." in done.stdout
    assert "Training: loss" in done.stderr

    written = lmgraft("generate", tmp_path, "--prompt", "Det var", "--samples", 2, "--max-tokens", 5, "--json")
    assert [sample[:7] for sample in json.loads(written.stdout)["samples"]] == ["Det var"] * 2


def test_flags_reach_the_plan(tiny_model, danish, tmp_path):
    flags = "--vocabulary replace --vocabulary-size 400 --core frozen --context 16 --batch-size 3 --learning-rate 0.002"
    done = lmgraft(
        "transfer", tiny_model(), danish, "--out", tmp_path, "--steps", 2, "--no-report", "--json", *flags.split()
    )
    plan = json.loads(done.stdout)["plan"]
    keys = "vocabulary", "vocabulary_size", "core", "context", "batch_size", "learning_rate"
    assert [str(plan[key]) for key in keys] == flags.split()[1::2]


def test_a_mistake_exits_2_with_one_line(tmp_path):
    done = python("-m", "lmgraft", "transfer", "any", tmp_path / "missing.txt", "--out", tmp_path / "out")
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert line.startswith(f"error: {tmp_path / 'missing.txt'}")


def test_a_misspelt_flag_takes_one_line_and_no_arguments_give_the_help():
    done = python("-m", "lmgraft", "transfer", "any", "--step", 3)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "--steps" in line
    assert python("-m", "lmgraft", "transfer").stderr.startswith("Usage:")


def test_a_corpus_in_the_models_place_is_named(tiny_model, danish, tmp_path):
    done = python("-m", "lmgraft", "transfer", danish, tiny_model(), "--out", tmp_path / "out")
    assert done.stderr.startswith(f"error: {danish} is not a model folder, as it is a file")


def test_help_imports_nothing_slow():
    done = python("-X", "importtime", "-m", "lmgraft", "transfer", "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--minutes" in done.stdout
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "matplotlib", "pyarrow"}


def test_train_then_evaluate_then_generate_then_compare_and_rate(tiny_model, danish, danish_test, tmp_path):
    model, written, sheet = tmp_path / "model", tmp_path / "written.json", tmp_path / "sheet.csv"
    assert "Unknown: " in lmgraft("train", "NGram", danish, "--unit", "word", "--order", 3, "--out", model).stdout
    header, ours, theirs = lmgraft("evaluate", model, tiny_model(), "--text", danish_test).stdout.splitlines()
    column = header.index("Unknown") + len("Unknown") - 1
    assert (ours[column], theirs[column]) == ("%", "-")

    flags = ["--require", "en hund", "--stop", r"\n", "--top-k", 20, "--samples", 3, "--json"]
    written.write_text(lmgraft("generate", model, *flags).stdout)
    assert all("en hund" in text and "\n" not in text for text in json.loads(written.read_text())["samples"])
    scores = json.loads(lmgraft("compare-texts", "--outputs", written, "--references", written, "--json").stdout)
    assert (scores["texts"], scores["rouge_l"]) == (3, 1)

    lmgraft("rate", "sheet", written, danish_test, "--texts", 2, "--criteria", "style", "--out", sheet)
    sheet.write_bytes(sheet.read_bytes().replace(b',""\r\n', b",4\r\n"))
    table = lmgraft("rate", "score", sheet, "--key", tmp_path / "sheet.key.json").stdout
    assert table.splitlines()[2].split() == ["written", "4.00", "4.00", "4.00", "2"]


def test_a_terminal_gets_the_same_text_as_it_is_written(trained):
    arguments = [sys.executable, "-m", "lmgraft", "generate", str(trained("ngram", "char")), "--samples", "2"]
    ours, theirs = pty.openpty()
    subprocess.run(arguments, stdout=theirs, check=True)
    assert os.read(ours, 10_000).decode().replace("\r\n", "\n") == lmgraft(*arguments[3:]).stdout
