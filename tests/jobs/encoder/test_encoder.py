import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from typer.testing import CliRunner

from lmgraft import InputError, TrainEncoderOptions, embed, read_corpus, train_encoder
from lmgraft.cli import app
from lmgraft.jobs.encoder.network import SHAPES, Encoder, Shape
from lmgraft.jobs.encoder.pretraining import Batches
from lmgraft.jobs.encoder.saved import load_encoder
from lmgraft.vectors.files import read_vectors

ANIMALS, VERBS = ["cat", "dog", "horse", "goat", "crow", "otter"], ["sees", "follows", "feeds", "hears", "wakes"]
PLACES = ["barn", "field", "garden", "kitchen", "meadow", "orchard", "yard"]
POS = ["DT", "NN", "VBZ", "DT", "NN", "IN", "DT", "NN", "."]
CHUNKS = ["B-NP", "I-NP", "B-VP", "B-NP", "I-NP", "B-PP", "B-NP", "I-NP", "O"]


def sentences(count, seed):
    pick = random.Random(seed).choice
    return [
        f"The {pick(ANIMALS)} {pick(VERBS)} a {pick(ANIMALS)} in the {pick(PLACES)} .".split() for _ in range(count)
    ]


def run(line):
    return CliRunner().invoke(app, ["encoder", *line.split()], catch_exceptions=False)


def result(line):
    return json.loads(run(line + " --json").stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    (folder / "text.txt").write_text("".join(" ".join(words) + "\n" for words in sentences(600, 0)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SHAPES, "small", Shape(characters=8, word=16, context=24, output=16))
        train_encoder(
            folder / "text.txt", out=folder / "model", options=TrainEncoderOptions(steps=150, precision="fp32")
        )
    for name, seed in (("train", 1), ("test", 2)):
        rows = ("".join(map("{} {} {}\n".format, words, POS, CHUNKS)) for words in sentences(40, seed))
        (folder / f"{name}.conll").write_text("\n".join(rows))
    return folder


@pytest.fixture(autouse=True)
def here(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "work"))


def test_a_context_vector_never_sees_its_word_and_a_contextual_one_does():
    encoder = load_encoder(Path("model"), torch.device("cpu")).encoder
    lines = [["The", word, "sees", "a", "dog"] for word in ("cat", "Ærø!")] + [["The", "cat"]]
    (a, b, _), (c, d, _) = encoder(lines, ["context"]), encoder(lines, ["contextual"])
    assert [torch.allclose(x, y, atol=1e-6) for x, y in zip(a, b, strict=True)] == [False, True, False, False, False]
    assert not torch.allclose(c[1], d[1], atol=1e-3)
    torch.testing.assert_close(encoder(lines, ["context"])[2], encoder(lines[2:], ["context"])[0])


def test_a_batch_spells_each_word_once_and_gives_each_gap_ten_negatives():
    batch = Batches(read_corpus("text.txt"), False, 0)[0]
    assert len(batch.words) < batch.read.numel() / 10
    assert batch.targets.shape == (batch.read[:, 1:-1].numel(), 11)


def test_the_papers_size_has_the_widths_of_the_authors_code():
    encoder = Encoder("ab", SHAPES["paper"])
    assert encoder([["ab"]], ["word", "context", "contextual"])[0].shape == (1, 2 * 500 + 600 + 2 * 600)


def test_gaps_are_filled_with_words_of_their_class():
    def best(line):
        shown = CliRunner().invoke(app, ["encoder", "embed", "model", "--fill", line, "--top", "3", "--json"]).stdout
        return {each["word"] for each in json.loads(shown)["fill"]}

    assert best("The cat __ a dog in the barn.") <= set(VERBS)
    assert best("The cat sees a dog in the __.") <= set(PLACES)
    assert "kitchen" in [each["word"] for each in result("embed model --neighbours kitchn --top 2")["neighbours"]]


def test_vectors_are_written_for_distinct_or_running_words():
    Path("new.txt").write_text("a cat, a Ærø\n" + "dog " * 2500 + "\nthe end")
    assert result("embed model new.txt --out w.vec")["rows"] == 7
    table = read_vectors(Path("w.vec"))
    run("embed model new.txt --out w.txt")
    assert KeyedVectors.load_word2vec_format("w.txt").index_to_key == table.words
    run("embed model new.txt --out w.npy")
    np.testing.assert_allclose(
        np.load("w.npy")[[1, 4]], table.matrix[[table.index["cat"], table.index["Ærø"]]], atol=1e-3
    )
    run("embed model new.txt --kind context --out w.npy --overwrite")
    alone = load_encoder(Path("model"), torch.device("cpu")).encoder([["the", "end"]], ["context"])[0]
    assert np.load("w.npy").shape == (2507, 16)
    np.testing.assert_allclose(np.load("w.npy")[-2:], alone.detach(), atol=1e-4)


def test_a_run_of_steps_repeats():
    for out in "ab":
        run(f"train text.txt --steps 2 --out {out}")
    assert Path("a/encoder.safetensors").read_bytes() == Path("b/encoder.safetensors").read_bytes()


@pytest.mark.parametrize("flags", ["", "--features word,pos --no-crf", "--features contextual --tune"])
def test_a_saved_tagger_scores_and_applies_without_its_encoders_folder(flags):
    assert result(f"tag model --train train.conll --test test.conll --steps 80 --out chunker {flags}")["f1"] == 1
    weights = [Path(name, "encoder.safetensors").read_bytes() for name in ("model", "chunker")]
    assert (weights[0] != weights[1]) == ("--tune" in flags)
    shutil.rmtree("model")
    again = result(f"tag chunker --test test.conll --apply {'test.conll' if 'pos' in flags else 'text.txt'}")
    assert (again["f1"], again["sentences"][0]["tags"]) == (1, CHUNKS)


def write_senses(name, cases):
    """`bank` is an instance, with the given sense; so is the last word, where it has one."""
    xml, keys = "", ""
    for number, (line, *senses) in enumerate(cases):
        xml += f'<sentence id="s{number}">\n'
        for at, word in enumerate(line.split()):
            if word in ("bank", "otter", "yard"):
                xml += f'<instance id="{name}.d0.s{number}.t{at}" lemma="{word}" pos="NOUN">{word}</instance>\n'
                keys += f"{name}.d0.s{number}.t{at} {senses.pop(0)}\n"
            else:
                xml += f'<wf lemma="{word}" pos="X">{word}</wf>\n'
        xml += "</sentence>\n"
    Path(f"{name}.data.xml").write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n<corpus><text>{xml}</text></corpus>')
    Path(f"{name}.gold.key.txt").write_text(keys)


@pytest.mark.parametrize("flag", ["--context", "--no-context"])
def test_senses_follow_their_surroundings_and_back_off(flag):
    write_senses("train", [("the bank lends money", "firm")] * 4 + [("a river bank", "shore")] * 3)
    tests = [
        ("a muddy river bank", "shore"),
        ("the bank lends", "x firm"),
        ("an otter", "otter%1:05:00::"),
        ("a yard", "y"),
    ]
    write_senses("testing", tests)
    Path("index.sense").write_text("otter%1:27:00:: 14765785 2 0\notter%1:05:00:: 02444819 1 0\n")
    found = result(f"senses model --train train.data.xml --test testing.data.xml --wordnet . --out a.key {flag}")
    assert Path("a.key").read_text().split()[1::2] == ["shore", "firm", "otter%1:05:00::"]
    # Three answers for four instances: precision 3/3 and recall 3/4; the baseline has 2/3 and 2/4.
    assert (found["f1"], found["most_frequent_f1"]) == pytest.approx((6 / 7, 4 / 7))
    assert (found["backed_off"], found["unanswered"], list(found["sets"])) == (1, 1, ["testing"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("embed model", "give a FILE"),
        ("embed . --neighbours a", "not a folder that"),
        ("embed model --fill nothing", "one gap"),
        ("embed model text.txt --out text.csv", "a .vec, .txt or .npy"),
        ("embed model text.txt --out text.txt --overwrite", "input"),
        ("tag model --test test.conll", "holds no tagger"),
        ("tag model --train train.conll", "nothing would come"),
        ("tag model --train train.conll --out model --overwrite", "replace the input"),
        ("tag model --train train.conll --features pos --out a", "--features"),
        ("tag model --train train.conll --column 2 --features word,pos --out a", "no parts of speech"),
        ("senses model --train text.txt --test a.data.xml", "not XML"),
        ("senses model --train a.data.xml --test a.data.xml --train-keys test.conll", "no key for the instance"),
        ("senses model --train a.data.xml --test a.data.xml --out a.gold.key.txt --overwrite", "replace an input"),
        ("train a.gold.key.txt --out a", "too little"),
    ],
)
def test_mistakes_are_named(line, cause):
    write_senses("a", [("a bank", "firm")])
    with pytest.raises(InputError, match=cause):
        run(line)


def test_an_encoder_of_tokenized_text_warns_of_punctuation_on_a_word(tmp_path):
    out, options = tmp_path / "cut", TrainEncoderOptions(steps=0, tokenized=True)
    train_encoder("text.txt", out=out, options=options)
    [warning] = embed(out, fill="She __ the door.").warnings
    assert "'door.'" in warning
    assert embed(out, fill="Mr. Hill __ the door .").warnings == []
