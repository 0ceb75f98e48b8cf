import json
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
import torch
from huggingface_hub import ModelCard
from markupsafe import escape

from lmgraft import InputError, TransferOptions, evaluate, load_model, read_corpus, transfer
from lmgraft.evaluation.suite import read_tasks
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.outcome import ASPECTS, Aspect, CurvePoint, Figure, Measure, Training
from lmgraft.jobs.grafting.report import budget
from lmgraft.jobs.grafting.report.advice import advise
from lmgraft.jobs.grafting.report.held_out import made_pairs, other_source
from lmgraft.jobs.grafting.report.measuring import multiplied_parameters
from lmgraft.jobs.grafting.report.terminal import print_result
from lmgraft.jobs.grafting.report.verdict import overall
from lmgraft.text.corpus import Corpus
from lmgraft.text.words import split_words

OPTIONS = TransferOptions(steps=20, context=32, batch_size=4, vocabulary="replace", device="cpu", precision="fp32")
NAMES = {"pairs": "da.pairs.tsv", "parallel": "en-da.test.tsv", "labelled": "reviews.tsv"}
NAMES |= {"choices": "da.choices.jsonl", "chat": "da.chat.jsonl"}
FILES = {flag: sample_path(name) for flag, name in NAMES.items()}


def measures(result):
    return {(each.task, Path(each.file).name): each for aspect in result.report.scorecard for each in aspect.measures}


@pytest.fixture(scope="module")
def tested(danish, tmp_path_factory):
    """A chat model's transfer with a test file of every kind."""
    folder = tmp_path_factory.mktemp("tested")
    source = tiny.save_model("qwen2", folder / "source")
    (source / "README.md").write_text("---\nlicense: other\nlicense_name: ours\nlicense_link: LICENSE\n---\n")
    tests = {f"test_{flag}": path for flag, path in FILES.items()}
    return transfer(source, danish, out=folder / "out", options=OPTIONS, language=["da", "nb_NO"], **tests)


@pytest.fixture(scope="module")
def bare(tiny_model, danish, tmp_path_factory):
    """A transfer of two files with no test file."""
    corpus = [danish, sample_path("sv.txt")]
    return transfer(tiny_model(), corpus, out=tmp_path_factory.mktemp("bare"), options=OPTIONS)


def test_the_scorecard_gives_what_evaluate_measures(tested):
    ours = measures(tested)
    for task in evaluate(tested.out, **FILES).results[0].tasks:
        assert ours[task.task, Path(task.file).name].transferred.score == pytest.approx(task.score)


def test_without_test_files_each_aspect_is_measured(bare):
    assert [(aspect.name, bool(aspect.measures)) for aspect in bare.report.scorecard] == [
        (key, True) for key in ASPECTS
    ]
    english = evaluate(bare.model, sample_path("en.test.txt")).results[0].bits_per_byte
    assert bare.report.english_bits_per_byte["untouched"] == pytest.approx(english)


def test_a_replaced_vocabulary_loses_english_and_the_last_line_says_so(bare, capsys):
    kept = bare.report.scorecard[3]
    assert kept.mark == "worse"
    assert "The vocabulary was replaced" in kept.note
    print_result(bare)
    figures = "from {untouched:.3f} to {transferred:.3f}".format(**bare.report.english_bits_per_byte)
    assert f"English prose, {figures}" in capsys.readouterr().out.splitlines()[-1].partition("Worse:")[2]


def test_the_page_shows_replies_but_none_that_could_quote_the_corpus(tested):
    page, (english, target) = Path(tested.out, "report.html").read_text("utf-8"), tested.report.replies
    assert all(escape(sample.prompt) in page for sample in english.samples)
    assert not any(escape(sample.prompt) in page for sample in target.samples)
    assert page.count("Withheld") == sum(sample.may_quote for sample in english.samples)


def test_the_hubs_library_reads_the_card(tested):
    data = ModelCard.load(Path(tested.out, "README.md")).data
    assert (data.language, data.language_bcp47) == (["da", "nb"], ["nb-NO"])
    assert (data.license, data.license_name, data.license_link, data.base_model) == ("other", "ours", None, None)
    scores = {(each.metric_type, each.dataset_name): each.metric_value for each in data.eval_results}
    assert scores["pairs", "da.pairs.tsv"] == round(measures(tested)["pairs", "da.pairs.tsv"].transferred.score, 4)


@pytest.mark.parametrize(
    ("given", "cause"), [({"language": "Danish"}, "ISO 639"), ({"test_pairs": FILES["choices"]}, '"good"')]
)
def test_a_mistake_shows_before_training(given, cause, tiny_model, danish, tmp_path):
    with pytest.raises(InputError, match=cause):
        transfer(tiny_model(), danish, out=tmp_path / "out", **given)
    assert not list(tmp_path.iterdir())


def test_a_made_pair_differs_by_a_swap_or_by_an_ending_of_the_corpus(danish, danish_test):
    train = read_corpus(danish)
    pairs, known = made_pairs(read_corpus(danish_test), train), set(split_words(train.text()))
    assert {pair.kind for pair in pairs} == {"words swapped", "ending exchanged"}
    for good, bad, kind in pairs:
        changed = [(a, b) for a, b in zip(split_words(good), split_words(bad), strict=True) if a != b]
        assert good in danish_test.read_text("utf-8")
        if kind == "words swapped":
            assert changed == [changed[0], changed[0][::-1]]
        else:
            ((old, new),) = changed
            assert (new in known, new[:4]) == (True, old[:4])


def test_words_are_swapped_in_a_script_without_spaces():
    text = Corpus.from_texts(["วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวน"])
    (good, bad, _), *_ = made_pairs(text, text)
    assert (good != bad, sorted(good)) == (True, sorted(bad))


def test_another_source_is_a_site_that_training_never_saw_or_else_a_lesser_file(tmp_path):
    rows = [{"url": f"https://www.{site}/page", "text": f"{site} " * 100} for site in ("big.dk", "small.dk")]
    (sites := tmp_path / "sites.jsonl").write_text("\n".join(map(json.dumps, rows)))
    label, text = other_source(read_corpus(sites), {"big.dk": 9})
    assert (label, set(text.text().split())) == ("held-out text of small.dk, not in the training text", {"small.dk"})
    files = [sample_path("da.train.txt"), sample_path("sv.txt")]
    held_out, sizes = read_corpus(files), {str(files[0].resolve()): 3, str(files[1].resolve()): 1}
    assert other_source(held_out, sizes)[0] == "held-out text of sv.txt, 25% of the training text"
    assert other_source(read_corpus(files[0]), sizes) is None


def test_a_task_is_sampled_to_fit_its_time(tiny_model):
    model, pace, (task,) = load_model(tiny_model()), budget.Pace(1, 1), read_tasks(pairs=sample_path("en.pairs.tsv"))
    fewer = budget.affordable(task, model, pace, 1000)
    tokens = sum(len(model.tokenizer.encode(text)) + 2 for pair in fewer.pairs for text in pair[:2])
    assert 700 < tokens < 1100
    assert budget.affordable(task, model, pace, 10).size == budget.FEWEST_ITEMS
    assert budget.affordable(task, model, pace, 1e6) is task


@pytest.mark.parametrize(
    ("passes", "last", "stop", "more"),
    [(0.3, 2.0, "budget", "time"), (2, 1.8, "budget", "time"), (2, 1.99, "budget", "text"), (5, 1.8, "budget", "text")],
)
def test_advice_follows_the_passes_and_the_curve(passes, last, stop, more):
    curve = [CurvePoint(step=step, seconds=0, bits_per_byte=bits) for step, bits in [(0, 3), (50, 2), (100, last)]]
    figures = {"untouched_bits_per_byte": 3, "bits_per_byte": last, "fell_back": False}
    advice = advise(Training(steps=100, tokens=round(2000 * passes), stop=stop, curve=curve, **figures), 1000, 0.5)
    assert (advice.more, advice.passes, advice.late_gain) == (more, passes, pytest.approx(1 - last / 2))


def test_a_large_fall_is_named_even_where_it_is_a_tie():
    old, new = (Figure(score=score, low=None, high=None) for score in (0.81, 0.56))
    facts = {"task": "replies_stop", "file": "", "label": "Stops", "size": 16, "chance": None, "lower_is_better": False}
    tie = Measure(untouched=old, transferred=new, mark="tie", **facts)
    for measure, words in [(tie, "too few items to tell: "), (replace(tie, mark="worse"), "Worse: ")]:
        aspect = Aspect(name="source", title="Keeps", mark=measure.mark, measures=[measure], note="")
        assert f"{words}Stops, from 81% to 56%." in overall([aspect], [])


def test_without_time_each_aspect_keeps_a_measure_and_the_rest_are_named(tiny_model, danish, tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "LEAST_SECONDS", 0)
    options = replace(OPTIONS, steps=1)
    report = transfer(tiny_model(), danish, out=tmp_path, options=options, test_parallel=FILES["parallel"]).report
    assert all(aspect.measures for aspect in report.scorecard)
    assert [(each.task, each.size) for each in report.scorecard[2].measures] == [("retrieval", budget.FEWEST_ITEMS)]
    assert "chrF into English" in report.scorecard[2].note


def test_an_untied_head_does_not_count_as_a_slower_model(tiny_model):
    model = load_model(tiny_model("gpt2"))
    tied, head = model.network.num_parameters(), model.network.get_output_embeddings()
    assert multiplied_parameters(model) == tied
    head.weight = torch.nn.Parameter(head.weight.clone())
    assert multiplied_parameters(model) == tied < model.network.num_parameters()
