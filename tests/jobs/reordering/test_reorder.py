"""A made-up language has its adjectives after the noun, and its source has them before."""

import json
import random
import shutil
from itertools import product

import pytest
from typer.testing import CliRunner

from lmgraft import GenerateOptions, generate
from lmgraft.cli import app
from lmgraft.decoding.drafts import Draft
from lmgraft.errors import InputError
from lmgraft.jobs.reordering.command import (
    TrainReordererOptions,
    evaluate_reorderer,
    load_reorderer,
    reorder_sentences,
    train_reorderer,
)

SUBJECTS, OBJECTS = ["chat", "chien", "loup", "coq"], ["pain", "vin", "riz", "lait"]
COLOURS, TASTES, VERBS = ["noir", "gris", "roux"], ["frais", "doux", "amer"], ["voit", "aime", "veut"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("reorder"), []
    for subject, colour, verb, thing, taste in product(SUBJECTS, COLOURS, VERBS, OBJECTS, TASTES):
        rows.append((f"Le {subject} {colour} {verb} du {thing} {taste} .", "0-0 2-1 1-2 3-3 4-4 6-5 5-6 7-7"))
        rows.append((f"Le {subject} {verb} du {thing} {taste} .", "0-0 1-1 2-2 3-3 5-4 4-5 6-6"))
        rows.append((f"{subject.title()} {colour} , {verb} le {thing} !", "1-0 0-1 2-2 3-3 4-4 5-5 6-6"))
    rows = sorted(set(rows))
    random.Random(0).shuffle(rows)
    for name, part in {"test": rows[:40], "train": rows[40:]}.items():
        (folder / f"{name}.txt").write_text("".join(f"{text}\n" for text, _ in part))
        (folder / f"{name}.tsv").write_text("".join(f"{'x ' * 8}\t{text}\t{links}\n" for text, links in part))
    return folder


def run(*arguments, group=("reorder",)):
    result = CliRunner().invoke(app, [*group, *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def aligned(data):
    run("train", "--aligned", data / "train.tsv", "--steps", 50, "--out", data / "aligned")
    return data / "aligned"


@pytest.fixture(scope="module")
def plain(data):
    run("train", data / "train.txt", "--steps", 50, "--out", data / "plain")
    return data / "plain"


def test_alignments_teach_the_change_of_order(aligned, data):
    result = json.loads(run("evaluate", aligned, "--aligned", data / "test.tsv", "--json"))
    assert (result["mode"], result["sentences"]) == ("aligned", 40)
    assert (result["model"]["exact"], result["unchanged"]["exact"]) == (1, 0)
    assert (
        run("apply", aligned, "Le noir chat voit du frais pain.")
        == "Le chat noir voit du pain frais.\t0 2 1 3 4 6 5 7\n"
    )


def test_a_plain_corpus_teaches_to_restore_shuffled_words(plain, data):
    result = evaluate_reorderer(plain, data / "test.txt")
    assert result.model.bleu > 0.95 > result.bigram.bleu > result.unchanged.bleu
    assert f"{result.bigram.bleu:.4f}" in run("evaluate", plain, "--text", data / "test.txt")
    (sentence,) = reorder_sentences(plain, "pain . voit Le du frais chat").sentences
    assert sentence.text == "Le chat voit du pain frais ."
    assert [sentence.words[at] for at in sentence.permutation] == sentence.text.split()


def test_running_text_keeps_its_marks_lines_and_prompt(aligned):
    reorder = load_reorderer(aligned).reorder_text
    text = " Le noir chat voit du frais pain.  Gris loup, aime le riz!\r\n\n...\nLe coq veut du doux vin.\n"
    wanted = " Le chat noir voit du pain frais.  Loup gris, aime le riz!\r\n\n...\nLe coq veut du vin doux.\n"
    assert reorder(text) == wanted
    assert reorder(text, keep=len(" Le no")) == wanted.replace("chat noir", "noir chat")
    assert reorder("") == ""


def test_generate_reorders_what_the_model_wrote_and_not_the_prompt(aligned, tiny_model, monkeypatch):
    def sample(model, *_):
        return [(0, Draft(ids=tuple(model.tokenizer.encode(" voit du frais pain. Le gris loup aime du doux vin."))))]

    monkeypatch.setattr("lmgraft.decoding.writing.sample", sample)
    written = run("generate", tiny_model(), "--prompt", "Le noir chat", "--reorder", aligned, group=())
    assert written == "Le noir chat voit du pain frais. Le loup gris aime du vin doux.\n"


def test_a_very_long_line_loses_no_word(aligned):
    empty, long = reorder_sentences(aligned, ["", "le noir chat " * 70]).sentences
    assert (empty.permutation, sorted(long.permutation)) == ([], list(range(210)))


def test_a_run_with_steps_repeats_and_shares_them_between_its_stages(data, tmp_path):
    options = TrainReordererOptions(steps=6, seed=3)
    for name in "ab":
        result = train_reorderer(data / "train.txt", aligned=data / "test.tsv", out=tmp_path / name, options=options)
    assert (result.mode, result.steps, result.pairs) == ("aligned", 6, 36)
    assert len({(tmp_path / name / "reorder.safetensors").read_bytes() for name in "ab"}) == 1


def test_given_vectors_place_words_that_training_never_saw(data, tmp_path):
    kinds = [[*SUBJECTS, *OBJECTS, "zebu"], [*COLOURS, *TASTES, "mauve"], VERBS, ["le", "du"]]
    lines = [f"{word} {' '.join(str(int(kind is each)) for each in kinds)}\n" for kind in kinds for word in kind]
    (tmp_path / "fr.vec").write_text("".join(lines))
    flags = "--vectors", tmp_path / "fr.vec", "--steps", 60, "--out", tmp_path / "out"
    run("train", data / "train.txt", *flags)
    (sentence,) = reorder_sentences(tmp_path / "out", "mauve . du pain le voit frais zebu").sentences
    assert sentence.text == "le zebu mauve voit du pain frais ."


def test_mistakes_are_named_before_anything_is_written(aligned, data, tmp_path):
    few, out = tmp_path / "few.tsv", tmp_path / "out"
    few.write_text("a b\tc d\t0-1 1-0\n" * 50)
    for call, message in [
        (lambda: train_reorderer(out=out), "nothing to learn from"),
        (lambda: train_reorderer(aligned=few, out=out), "1 different pairs"),
        (lambda: train_reorderer(data / "train.txt", vectors=tmp_path / "no.vec", out=out), "no.vec cannot be read"),
        (lambda: train_reorderer(data / "train.txt", out=aligned), "add --overwrite"),
        (lambda: reorder_sentences(data, "a b"), "not a folder that `lmgraft reorder train` wrote"),
        (lambda: generate("unread", reorder=data), "not a folder that `lmgraft reorder train` wrote"),
        (lambda: generate("unread", reorder=aligned, options=GenerateOptions(chat=True)), "drop --chat"),
        (lambda: reorder_sentences(aligned), "nothing to reorder"),
        (lambda: evaluate_reorderer(aligned), "either --text"),
        (lambda: evaluate_reorderer(aligned, data / "test.txt"), "use --aligned"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert list(tmp_path.iterdir()) == [few]


def test_a_damaged_folder_is_refused(aligned, tmp_path):
    weights = shutil.copytree(aligned, tmp_path / "copy") / "reorder.safetensors"
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(InputError, match="damaged"):
        reorder_sentences(tmp_path / "copy", "a b")
