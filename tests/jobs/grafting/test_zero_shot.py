import json
import random
from dataclasses import replace

import cipher
import pytest
import torch
from typer.testing import CliRunner

from lmgraft import InputError, TransferOptions, evaluate, forecast_transfer, load_model, transfer
from lmgraft.cli import app
from lmgraft.jobs.grafting.zero_shot.source_language import token_texts, word_tokens

SMALL = {"context": 32, "batch_size": 4, "device": "cpu", "precision": "fp32"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return cipher.save_files(tmp_path_factory.mktemp("cipher"))


@pytest.fixture(scope="module")
def options(files):
    return TransferOptions(method="zero-shot", vectors=files.vectors, dictionary=files.dictionary, **SMALL)


@pytest.fixture(scope="module")
def text(files):
    path = files.model.with_name("test.txt")
    path.write_text(cipher.encipher(cipher.ENGLISH), "utf-8")
    return path


@pytest.fixture(scope="module")
def corpus(files):
    """The same words in another order."""
    words = cipher.encipher(cipher.ENGLISH).split()[::-1]
    path = files.model.with_name("corpus.txt")
    path.write_text("\n".join(" ".join(words[start : start + 12]) for start in range(len(words) - 12)), "utf-8")
    return path


@pytest.fixture(scope="module")
def built(files, options, text):
    return transfer(files.model, out=files.model.with_name("zero"), test=text, options=options)


def bits(model, text):
    return evaluate(model, text).results[0].bits_per_byte


def core_of(folder):
    return load_model(folder).network.transformer.h.state_dict()


def same_core(first, second):
    return all(map(torch.equal, core_of(first).values(), core_of(second).values()))


def test_the_core_is_unchanged_and_its_knowledge_carries_over(built, files, options, text, tmp_path):
    sources, targets = zip(*(line.split() for line in files.dictionary.read_text("utf-8").splitlines()), strict=True)
    shuffled = tmp_path / "shuffled.txt"
    pairs = zip(sources, random.Random(0).sample(targets, len(targets)), strict=True)
    shuffled.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    transfer(files.model, out=tmp_path / "out", options=replace(options, dictionary=shuffled), report=False)
    measured = built.report.tests[0].bits_per_byte
    assert measured["transferred"] < 0.8 * bits(tmp_path / "out", text) < measured["untouched"]
    assert same_core(built.out, files.model)


def test_the_result_says_what_it_had_and_lacked(built, files, text):
    assert (built.corpus, built.training) == (None, None)
    assert built.words.words == len(cipher.WORDS)
    assert built.words.usable_pairs == built.words.pairs == len(files.dictionary.read_text("utf-8").splitlines())
    folder = files.model.with_name("zero")
    assert f"{bits(folder, text):.3f}" in (folder / "report.html").read_text("utf-8")
    assert "words.vec" in (folder / "README.md").read_text("utf-8")
    inputs = json.loads((folder / "lmgraft.json").read_bytes())["inputs"]
    assert [each["name"] for each in inputs] == ["words.vec", "pairs.txt", "test.txt"]


def test_a_zero_shot_model_can_be_transferred_again(built, corpus, tmp_path):
    result = transfer(built.out, corpus, out=tmp_path / "out", options=TransferOptions(steps=10, **SMALL), report=False)
    assert result.training.bits_per_byte < result.training.untouched_bits_per_byte


@pytest.mark.parametrize("method", ["zero-shot", "train"])
def test_a_corpus_tunes_the_same_start_and_only_the_default_method_the_core(method, files, options, corpus, tmp_path):
    options = replace(options, method=method, steps=20)
    result = transfer(files.model, corpus, out=tmp_path / "out", options=options, report=False)
    first = result.training.curve[0].bits_per_byte
    assert result.training.bits_per_byte < first < result.training.untouched_bits_per_byte / 2
    assert same_core(result.out, files.model) == (method == "zero-shot")
    assert result.words.words == len(cipher.WORDS)


def test_the_words_go_with_kept_text(files, options, corpus, tmp_path):
    kept = tmp_path / "kept.txt"
    kept.write_text(cipher.ENGLISH.replace(". ", ".\n") * 3, "utf-8")
    options = replace(options, method="train", steps=20, keep_text=kept)
    result = transfer(files.model, corpus, out=tmp_path / "out", options=options, report=False)
    assert result.plan.vocabulary == "extend"
    assert result.training.bits_per_byte < result.training.curve[0].bits_per_byte


def test_the_command_takes_a_dictionary_in_capitals_and_needs_no_test_text(built, files, text, tmp_path):
    dictionary, out = tmp_path / "pairs.csv", tmp_path / "out"
    dictionary.write_text(files.dictionary.read_text("utf-8").upper().replace("\t", ";"), "utf-16")
    flags = ["--method", "zero-shot", "--vectors", files.vectors, "--dictionary", dictionary, "--precision", "fp32"]
    done = CliRunner().invoke(app, list(map(str, ["transfer", files.model, *flags, "--out", out])))
    assert f"{built.words.pairs} of the dictionary's {built.words.pairs} pairs were usable" in done.stdout
    assert "Nothing was measured" in (out / "report.html").read_text("utf-8")
    assert bits(out, text) == pytest.approx(bits(built.out, text), rel=0.01)


def test_a_dry_run_plans_with_the_words(files, options, corpus):
    plan = forecast_transfer(files.model, corpus, options=replace(options, steps=20)).plan
    assert (plan.vocabulary, plan.core) == ("replace", "frozen")


def test_phrases_makes_tokens_of_listed_and_of_frequent_expressions(files, options, corpus, tmp_path):
    listed, frequent = cipher.encipher("old tree"), cipher.encipher("the in")
    dictionary = tmp_path / "pairs.txt"
    dictionary.write_text(files.dictionary.read_text("utf-8") + f"orchard\t{listed}\n", "utf-8")
    options = replace(options, dictionary=dictionary, phrases=True, steps=0)
    result = transfer(files.model, corpus, out=tmp_path / "out", options=options, report=False)
    tokenizer = load_model(result.out).tokenizer
    for expression in (listed, frequent):
        assert expression in result.words.expressions
        assert len(tokenizer.encode(" " + expression)) == 1


@pytest.mark.parametrize(("family", "mode"), [("llama2", "replace"), ("qwen3", "extend"), ("gpt_neox", "replace")])
def test_every_string_stays_encodable_in_other_families(family, mode, tiny_model, options, tmp_path):
    source, dictionary = load_model(tiny_model(family)).tokenizer, tmp_path / "pairs.txt"
    pairs = zip(word_tokens(token_texts(source)), cipher.CIPHER.values(), strict=False)  # few of them are words
    dictionary.write_text("".join(f"{token}\t{word}\n" for token, word in pairs), "utf-8")
    options = replace(options, dictionary=dictionary)
    result = transfer(tiny_model(family), out=tmp_path / "out", options=options, report=False)
    model, text = load_model(result.out), f"{cipher.encipher('the tree')}, ሰላም 🙂 l'an 12\n"
    ids = model.tokenizer.encode(text)
    assert (result.plan.vocabulary, model.tokenizer.decode(ids)) == (mode, text)
    assert model.log_probs(torch.tensor(ids)).isfinite().all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dictionary": None}, "--method zero-shot needs --dictionary"),
        ({"method": "train", "vectors": None, "dictionary": None, "phrases": True}, "--phrases needs --vectors and"),
        ({"phrases": True, "vocabulary": "keep"}, "--phrases adds tokens"),
        ({"method": "train"}, "CORPUS is missing"),
        ({"core": "full"}, "--core full is for training"),
        ({"vectors": "absent.vec"}, "absent.vec"),
    ],
)
def test_options_that_cannot_work_are_named(changes, message, files, options, tmp_path):
    with pytest.raises(InputError, match=message):
        transfer(files.model, out=tmp_path / "out", options=replace(options, **changes))
    assert not list(tmp_path.iterdir())


def test_swapped_columns_are_named(files, options, tmp_path):
    swapped = tmp_path / "swapped.txt"
    swapped.write_text("".join(f"{target},{source}\n" for source, target in cipher.CIPHER.items()), "utf-8")
    with pytest.raises(InputError, match="columns swapped"):
        transfer(files.model, out=tmp_path / "out", options=replace(options, dictionary=swapped))


def test_a_model_that_must_stay_tied_is_refused(tiny_model, options, tmp_path):
    with pytest.raises(InputError, match="cannot have a head apart"):
        transfer(tiny_model("gemma2"), out=tmp_path / "out", options=options)
