"""The commands of the README, the docs and `--help` run as they are printed, on the samples and with tiny models."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
import tiny
import torch
import transformers
import typer
from typer.testing import CliRunner

from lmgraft import DraftOptions, InputError, copy_samples
from lmgraft.cli import app
from lmgraft.files.samples import sample_path

ROOT = Path(__file__).parent.parent


def commands(group, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from commands(command, (*path, name)) if hasattr(command, "commands") else [((*path, name), command)]


def lines_of(script):
    """The words after `lmgraft`, for each line that starts with it."""
    lines = re.findall(r"^ *lmgraft (.*)", script.replace("\\\n", " "), re.MULTILINE)
    return [tuple(shlex.split(line, comments=True)) for line in lines]


def shown_in_help(name):
    """As a terminal shows them, since help is wrapped."""
    return lines_of(CliRunner().invoke(app, [*name, "--help"]).stdout)


def shown_on_page(path):
    return lines_of("".join(re.findall(r"^ *```(?:sh|bash)\n(.*?)^ *```", path.read_text("utf-8"), re.M | re.S)))


COMMANDS = dict(commands(typer.main.get_command(app)))
HELP = {" ".join(name): shown_in_help(name) for name in COMMANDS}
PAGES = {path.name: shown_on_page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
SCRIPTS = {name: lines for name, lines in (HELP | PAGES).items() if lines}


def made_by(line):
    return line[line.index("--out") + 1] if "--out" in line else None


# A page or an example may use what another command's example made, such as da-model.
MAKERS = {made_by(line): line for lines in HELP.values() for line in lines if made_by(line)}
MAKERS["sheet.key.json"] = MAKERS["sheet.csv"]


def shrunk(line):
    """The same command with less work. It keeps every flag, so that a wrong one still fails."""
    name = next((name for name in COMMANDS if line[: len(name)] == name), None)
    flags = {flag for each in COMMANDS[name].params for flag in each.opts} if name else set()
    limits = {"--steps": "2", "--max-tokens": "12", "--tercets": "1", "--precision": "fp32"}
    if name == ("transfer",):
        limits |= {"--context": "32", "--batch-size": "4"}
    # Of two values for a flag, the last counts.
    more = [word for flag, value in limits.items() if flag in flags for word in (flag, value)]
    return (*line, *more, *["--no-report"] * (name == ("transfer",) and "--test" not in line))


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """Tiny models at their hub names. A folder of that name is taken before the hub is asked."""
    folder, reply = tmp_path_factory.mktemp("hub"), DraftOptions()
    torch.manual_seed(0)
    tiny.save_gpt2(folder / "distilbert/distilgpt2")
    for size in ("135M", "135M-Instruct", "360M-Instruct", "1.7B"):
        tiny.save_model("llama3", folder / f"HuggingFaceTB/SmolLM2-{size}", max_position_embeddings=2048)
    tiny.save_bert(transformers.BertForMaskedLM, folder / "google-bert/bert-base-multilingual-cased")
    tiny.save_bert(transformers.BertModel, folder / reply.encoder)
    tiny.save_bert(transformers.BertForQuestionAnswering, folder / reply.answerer)
    labels = dict(enumerate(["entailment", "neutral", "contradiction"]))
    tiny.save_bert(transformers.BertForSequenceClassification, folder / reply.entailment, id2label=labels)
    return folder


@pytest.fixture(scope="module")
def earlier():
    """The files that each command has made, so that one which is shown twice runs once."""
    return {}


@pytest.fixture
def follow(hub, earlier, tmp_path, monkeypatch):
    """Runs lines in order, in a new folder of samples."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    copy_samples(tmp_path)
    for owner in hub.iterdir():
        (tmp_path / owner.name).symlink_to(owner)

    def run(line, own):
        for word in line:
            if word in MAKERS and MAKERS[word] != line and word not in own and not (tmp_path / word).exists():
                run(MAKERS[word], own)
        key = line, frozenset(word for word in line if (tmp_path / word).exists())
        if key in earlier:
            for path in earlier[key]:
                (shutil.copytree if path.is_dir() else shutil.copyfile)(path, tmp_path / path.name)
            return
        before = set(tmp_path.iterdir())
        words, printed = (line[:-2], line[-1]) if line[-2:-1] == (">",) else (line, None)
        with chdir(tmp_path):
            result = CliRunner().invoke(app, shrunk(words), catch_exceptions=False)
        # The tiny judge gets the rules' examples wrong, which exits 1.
        assert result.exit_code == (words[:2] == ("reply", "check-rules")), f"{shlex.join(line)}\n{result.output}"
        if printed:
            (tmp_path / printed).write_text(result.stdout, "utf-8")
        earlier[key] = set(tmp_path.iterdir()) - before

    def run_all(lines):
        for line in lines:
            run(line, own=set(map(made_by, lines)))

    return run_all


@pytest.mark.parametrize("name", COMMANDS, ids=" ".join)
def test_the_help_has_an_example_of_its_command(name):
    assert any(line[: len(name)] == name for line in HELP[" ".join(name)])


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_commands_run_on_the_samples(name, follow):
    follow(SCRIPTS[name])


def test_no_two_examples_write_to_one_place():
    """Else the second would be refused, in a folder where someone tries them all."""
    made = [made_by(line) for line in {line for lines in HELP.values() for line in lines} if made_by(line)]
    assert len(made) == len(set(made))


def test_the_manual_shows_each_job():
    shown = {line[0] for lines in PAGES.values() for line in lines}
    assert {name[0] for name in COMMANDS} - {"samples"} <= shown


def test_the_samples_readme_names_every_sample():
    readme = sample_path("README.md")
    assert [path.name for path in readme.parent.iterdir() if f"`{path.name}" not in readme.read_text("utf-8")] == [
        readme.name
    ]


@pytest.mark.parametrize(
    ("script", "failure", "cause"),
    [
        ("lmgraft poem scan verse.txt \\\n  --langauge it", AssertionError, "No such option"),
        ("lmgraft poem scan canto.txt", InputError, "canto.txt"),
        ("lmgraft poem write poet\nlmgraft poem train verse.txt --out poet", InputError, "poet is no folder"),
    ],
    ids=["a wrong flag", "a missing file", "the wrong order"],
)
def test_a_faulty_page_fails(script, failure, cause, follow):
    with pytest.raises(failure, match=cause):
        follow(lines_of(script))
