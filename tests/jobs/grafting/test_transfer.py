import gzip
import json
import shutil
from dataclasses import replace

import pytest
import torch

from lmgraft import InputError, TransferOptions, evaluate, load_model, transfer
from lmgraft.jobs.grafting import stages as transfer_stages

QUICK = TransferOptions(steps=10, context=32, batch_size=4, device="cpu", precision="fp32")
MARKUP = "<img src=x onerror=alert(1)>"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(scope="module")
def reported(tiny_model, danish, danish_test, tmp_path_factory):
    """A transfer with a clean test file, and one whose name is markup and whose text is half in the corpus."""
    folder = tmp_path_factory.mktemp("reported")
    corpus, leaky = folder / "corpus.txt", folder / f"{MARKUP}.txt"
    lines = [f"<script>{line}" for line in danish.read_text("utf-8").splitlines() if line]
    corpus.write_text("\n".join([*lines, lines[0], lines[1]]), "utf-8")
    leaky.write_text(f"{lines[0]}\n{lines[0][::-1]}\n", "utf-8")
    return transfer(tiny_model(), corpus, out=folder / "out", test=[danish_test, leaky], options=QUICK), folder / "out"


def test_the_report_gives_what_evaluate_measures(reported, tiny_model, danish_test):
    result, out = reported
    measured = [score.bits_per_byte for score in evaluate([out, tiny_model()], danish_test).results]
    bits = result.report.tests[0].bits_per_byte
    assert [bits["transferred"], bits["untouched"]] == pytest.approx(measured)
    assert f"{bits['kneser_ney']:.3f}" in (out / "report.html").read_text("utf-8")


def test_the_report_admits_that_a_baseline_beats_a_random_core(reported):
    assert reported[0].report.tests[0].verdict.startswith("The n-gram wins.")


def test_repeats_are_counted_and_a_tests_copies_are_left_out(reported):
    result, _ = reported
    assert result.corpus.repeated_lines == 1
    assert result.corpus.left_out.keys() == {"corpus_bytes"}
    assert [test.overlap for test in result.report.tests] == [0, 0]


@pytest.mark.parametrize("name", ["report.html", "README.md"])
def test_the_users_text_stays_text(reported, name):
    page = (reported[1] / name).read_text("utf-8")
    assert "onerror" in page
    assert MARKUP not in page
    assert "<script>" not in page


def test_the_folder_is_whole_and_holds_no_pickle(reported):
    out = reported[1]
    assert json.loads((out / "lmgraft.json").read_text())["files"] == names(out)
    assert {path.suffix for path in out.iterdir()} == {".json", ".safetensors", ".md", ".html"}
    assert not out.with_name("out.partial").exists()


def test_a_run_with_steps_repeats_exactly_and_the_seed_matters(tiny_model, danish, tmp_path):
    def weights(seed):
        options = TransferOptions(steps=4, seed=seed, device="cpu")
        transfer(tiny_model(), danish, out=tmp_path / "out", options=options, report=False, overwrite=True)
        return (tmp_path / "out" / "model.safetensors").read_bytes()

    assert weights(0) == weights(0) != weights(1)


@pytest.fixture(scope="module")
def fluent(tiny_model, danish, tmp_path_factory):
    """A model that has learned the corpus, validation text and all, so that starting afresh is worse."""
    model = load_model(tiny_model(), device="cpu")
    ids = torch.tensor(model.tokenizer.encode(danish.read_text("utf-8"))).unfold(0, 32, 32)
    optimizer = torch.optim.Adam(model.network.parameters(), 1e-2)
    for step in range(150):
        batch = ids[step % 8 :: 8]
        model.network(batch, labels=batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    folder = shutil.copytree(tiny_model(), tmp_path_factory.mktemp("fluent") / "model")
    model.network.save_pretrained(folder)
    return folder


def test_auto_falls_back_to_the_base_model(fluent, danish, danish_test, tmp_path, monkeypatch):
    monkeypatch.setattr("lmgraft.jobs.grafting.planning._vocabulary", lambda *_: ("replace", "Misjudged."))
    options = replace(QUICK, steps=1, init="random")
    result = transfer(fluent, danish, out=tmp_path, options=options, report=False)
    assert result.training.fell_back
    assert "base model was saved" in result.warnings[0]
    saved, untouched = evaluate([tmp_path, fluent], danish_test).results
    assert saved.bits_per_byte == untouched.bits_per_byte


def test_an_explicit_vocabulary_is_obeyed_with_a_warning(fluent, danish, tmp_path):
    options = replace(QUICK, steps=1, vocabulary="replace", vocabulary_size=300, init="random")
    result = transfer(fluent, danish, out=tmp_path, options=options, report=False)
    assert "saved all the same" in result.warnings[0]
    assert load_model(tmp_path).tokenizer.size == 300


def test_the_model_outlives_an_interrupted_report(tiny_model, danish, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(transfer_stages, "compare", interrupt)
    with pytest.raises(KeyboardInterrupt):
        transfer(tiny_model(), danish, out=tmp_path / "out", options=replace(QUICK, steps=1))
    assert load_model(tmp_path / "out").tokenizer.size > 256
    assert not (tmp_path / "out" / "report.html").exists()


BAD_CORPORA = {
    "empty.txt": (b"", "is empty"),
    "short.txt": (b"Hej.\n", "holds 5 bytes"),
    "binary.txt": (bytes(range(256)) * 200, "binary"),
    "cut.txt.gz": (gzip.compress(b"".join(b"linje %d\n" % n**3 for n in range(9000)))[:-500], "cut"),
}


@pytest.mark.parametrize("name", BAD_CORPORA)
def test_a_bad_corpus_is_refused_and_nothing_is_written(name, tiny_model, tmp_path):
    content, cause = BAD_CORPORA[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        transfer(tiny_model(), tmp_path / name, out=tmp_path / "out")
    assert names(tmp_path) == [name]


def test_the_users_own_folder_and_the_source_model_are_never_replaced(reported, tiny_model, danish, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        transfer(tiny_model(), danish, out=tmp_path, overwrite=True)
    assert names(tmp_path) == ["thesis.tex"]
    with pytest.raises(InputError, match="would replace the input"):
        transfer(reported[1], danish, out=reported[1], overwrite=True)


@pytest.mark.parametrize(
    "given", [{"minutes": 0}, {"minutes": float("nan")}, {"steps": -1}, {"core": "half"}, {"context": 513}]
)
def test_an_impossible_option_is_named(given, tiny_model, danish, tmp_path):
    with pytest.raises(InputError, match=f"--{next(iter(given))} is"):
        transfer(tiny_model(), danish, out=tmp_path / "out", options=TransferOptions(**given))
    assert not names(tmp_path)
