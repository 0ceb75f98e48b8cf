"""The manual is the contract: its commands and Python examples run, and its flags, JSON keys and names exist.

The examples are those of the README, the docs and `--help`. They run as printed, on the samples and with tiny models.
"""

import dataclasses
import inspect
import json
import re
import shlex
import shutil
from contextlib import chdir
from itertools import pairwise
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
import tiny
import torch
import transformers
import typer
from typer.testing import CliRunner

import lmgraft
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


def blocks_of(page, languages):
    return "".join(re.findall(rf"^ *```(?:{languages})\n(.*?)^ *```", page, re.M | re.S))


COMMANDS = dict(commands(typer.main.get_command(app)))
HELP = {" ".join(name): shown_in_help(name) for name in COMMANDS}
TEXTS = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
PAGES = {name: lines_of(blocks_of(text, "sh|bash")) for name, text in TEXTS.items()}
PROGRAMS = {name: program for name, text in TEXTS.items() if (program := blocks_of(text, "python"))}
del PROGRAMS["architecture.md"]  # a sketch of a job
for path in ROOT.glob("docs/*.ipynb"):
    cells = ("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code")
    PROGRAMS[path.name] = "\n".join(cell for cell in cells if not cell.startswith("%pip"))
# The table of docs/python.md: a command, its function, its options and its result.
FUNCTIONS = re.findall(r"^\| `([a-z -]+)` \| `(\w+)` \| ?`?(\w*)`? \| ?`?(\w*)`? \|$", TEXTS["python.md"], re.M)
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
    line = tuple(limits.get(before, word) for before, word in pairwise(("", *line)))
    more = [word for flag, value in limits.items() if flag in flags - set(line) for word in (flag, value)]
    return (*line, *more, *["--no-report"] * (name == ("transfer",) and "--test" not in line))


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """Tiny models at their hub names. A folder of that name is taken before the hub is asked."""
    folder, reply = tmp_path_factory.mktemp("hub"), DraftOptions()
    torch.manual_seed(0)
    tiny.save_gpt2(folder / "distilbert/distilgpt2")
    for size in ("135M", "135M-Instruct", "360M-Instruct", "1.7B", "1.7B-Instruct"):
        tiny.save_model("llama3", folder / f"HuggingFaceTB/SmolLM2-{size}", max_position_embeddings=2048)
    tiny.save_bert(transformers.BertForMaskedLM, folder / "google-bert/bert-base-multilingual-cased")
    tiny.save_bert(transformers.BertModel, folder / reply.encoder)
    tiny.save_bert(transformers.BertForQuestionAnswering, folder / reply.answerer)
    tiny.save_bert(transformers.BertForSequenceClassification, folder / reply.reranker, num_labels=1)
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


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_python_examples_run_on_the_samples(name, follow, tmp_path):
    program = re.sub(r"minutes=[\d.]+", "steps=2, precision='fp32'", PROGRAMS[name])
    follow([MAKERS[word] for word in MAKERS if word in re.findall(r'(?<!out=)"([\w.-]+)"', program)])
    with chdir(tmp_path):
        exec(program, {})


def test_the_python_page_has_every_command_and_every_public_name():
    assert {tuple(command.split(" --")[0].split()) for command, *_ in FUNCTIONS} == set(COMMANDS)
    others = re.findall(r"^\| `(\w+)` \| \[", TEXTS["python.md"], re.M)
    assert {*(name for _, *names in FUNCTIONS for name in names if name), *others, "InputError"} == set(lmgraft.__all__)


@pytest.mark.parametrize(("function", "options", "result"), [row[1:] for row in FUNCTIONS])
def test_a_function_takes_and_gives_what_the_python_page_says(function, options, result):
    signature = inspect.signature(getattr(lmgraft, function))
    taken = signature.parameters.get("options")
    assert (taken and get_args(taken.annotation)[0]) is (getattr(lmgraft, options) if options else None)
    assert signature.return_annotation is (getattr(lmgraft, result) if result else None)


def keys_of(kind):
    """The fields below a result, which `--json` prints as they are, and the choices for their values."""
    if dataclasses.is_dataclass(kind):
        for name, inner in get_type_hints(kind).items():
            yield from (name, *keys_of(inner))
    for inner in get_args(kind):
        yield from [inner] if isinstance(inner, str) else keys_of(inner)


def keys_shown(page):
    """In a table's column of JSON keys, and in the rest of a sentence or cell that speaks of the JSON."""
    places = re.findall(r"(?:\b[Tt]he JSON\b|its JSON|JSON has|`--json` \|.*?Prints)(.*?)(?:\.\s|:\n|\|\n)", page, re.S)
    page = re.sub(r"(^## JSON\n[^#]*?^\| )Key", r"\1JSON key", page, flags=re.M)
    for table in re.findall(r"(?:^\|.*\n)+", page, re.M):
        for heading, *cells in zip(*(line.split("|") for line in table.splitlines()), strict=False):
            places += cells * ("JSON key" in heading)
    return set(re.findall(r"`([a-z][a-z_\d]*)`", " ".join(places)))


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if keys_shown(text)])
def test_the_json_keys_of_a_page_are_in_the_results_of_its_commands(name):
    jobs = {line[0] for line in PAGES[name]}
    results = [getattr(lmgraft, result) for command, *_, result in FUNCTIONS if result and command.split()[0] in jobs]
    words = {word for command in COMMANDS for word in command}
    assert keys_shown(TEXTS[name]) - words <= {key for result in results for key in keys_of(result)}


def test_keys_are_found_in_tables_and_in_sentences():
    page = "| JSON key | Is |\n|---|---|\n| `one`, `two` | `no` |\n\nThe JSON has `three` and\n`four`. Not `five`.\n"
    assert keys_shown(page) == {"one", "two", "three", "four"}


def test_every_flag_that_the_manual_names_exists():
    flags = {
        flag for command in COMMANDS.values() for each in command.params for flag in each.opts + each.secondary_opts
    }
    shown = {(name, flag) for name, text in TEXTS.items() for flag in re.findall(r"`(--[a-z-]+)", text)}
    assert {(name, flag) for name, flag in shown if flag not in {*flags, "--help"}} == set()


def test_the_papers_page_names_modules_that_exist():
    modules = re.findall(r"`(\w+/[\w/.]*)`", TEXTS["papers.md"].partition("|")[2])
    assert len(modules) > 20
    assert [module for module in modules if not (ROOT / "src/lmgraft" / module).exists()] == []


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
