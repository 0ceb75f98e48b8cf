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
from lmgraft.jobs.grafting.report import budget, comparison
from lmgraft.jobs.grafting.report.comparison import multiplied_parameters
from lmgraft.jobs.grafting.report.held_out import made_pairs, other_sources
from lmgraft.jobs.grafting.report.pages import model_card
from lmgraft.jobs.grafting.report.terminal import print_result
from lmgraft.jobs.grafting.report.verdict import advise, overall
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


def test_other_sources_are_all_but_the_largest_and_none_is_named(tmp_path):
    sources = ["https://www.big.dk/a", "big.dk/b", "big.dk", "eva@clinic.example"]
    rows = [{"source": source, "text": f"ord{at} " * 200} for at, source in enumerate(sources)]
    (sites := tmp_path / "sites.jsonl").write_text("\n".join(map(json.dumps, rows)))
    label, text = other_sources(read_corpus(sites), read_corpus(sites))
    assert (label, set(text.text().split())) == (
        "held-out text of smaller sources (25% of the training text)",
        {"ord3"},
    )
    files = read_corpus([sample_path("da.train.txt"), sample_path("sv.txt")])
    assert other_sources(files, files.sample(20_000))[1].text() == read_corpus(sample_path("sv.txt")).text()
    assert other_sources(read_corpus(sample_path("da.train.txt")), files) is None


def test_the_terminal_gives_each_size_and_one_validation_figure(bare, capsys):
    print_result(bare)
    printed, fit = capsys.readouterr().out, bare.report.scorecard[0].measures[0]
    assert f"{fit.transferred.score:.3f}{fit.size:,}B" in printed.replace(" ", "")
    assert "Validation:" not in printed
    print_result(replace(bare, report=None))
    assert f"{bare.training.bits_per_byte:.3f} after" in capsys.readouterr().out


def test_a_transfer_of_earlier_results_keeps_the_first_base_model_and_its_licence(bare, tmp_path):
    def card(model, base):
        return ModelCard(model_card(replace(bare, model=str(model)), [], base))

    (first := tmp_path / "first").mkdir()
    (second := tmp_path / "second").mkdir()
    last = card(second, card(first, card("owner/base", {"license": "gemma"}).data.to_dict()).data.to_dict())
    assert (last.data.base_model, last.data.license) == ("owner/base", "gemma")
    assert last.data.lineage == ["owner/base", "first", "second"]
    assert "from first, and that from owner/base.\nThe licence of owner/base is gemma." in last.text
    assert card(bare.out, {}).data.lineage == [Path(bare.model).name, Path(bare.out).name]


def test_a_task_is_sampled_to_fit_its_time(tiny_model):
    model, speed, (task,) = load_model(tiny_model()), budget.Speed(1, 1), read_tasks(pairs=sample_path("en.pairs.tsv"))
    fewer = budget.affordable(task, model, speed, 1000)
    tokens = sum(len(model.tokenizer.encode(text)) + 2 for pair in fewer.pairs for text in pair[:2])
    assert 700 < tokens < 1100
    assert budget.affordable(task, model, speed, 10).size == budget.FEWEST_ITEMS
    assert budget.affordable(task, model, speed, 1e6) is task


@pytest.mark.parametrize(
    ("passes", "last", "stop", "more"),
    [(0.3, 2.0, "budget", "time"), (2, 1.8, "budget", "time"), (2, 1.99, "budget", "text"), (5, 1.8, "budget", "text")],
)
def test_advice_follows_the_epochs_and_the_curve(passes, last, stop, more):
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


def test_without_time_every_test_and_the_replies_get_their_smallest_sample(tiny_model, danish, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "LEAST_SECONDS", 0)
    options = replace(OPTIONS, steps=1)
    result = transfer(tiny_model("qwen2"), danish, out=tmp_path, options=options, test_parallel=FILES["parallel"])
    assert [each.size for each in result.report.scorecard[2].measures] == [budget.FEWEST_ITEMS] * 3
    assert result.report.replies[0].messages == budget.FEWEST_ITEMS
    assert "after 64 tokens" in result.report.scorecard[3].note


def test_an_untied_head_does_not_count_as_a_slower_model(tiny_model):
    model = load_model(tiny_model("gpt2"))
    tied, head = model.network.num_parameters(), model.network.get_output_embeddings()
    assert multiplied_parameters(model) == tied
    head.weight = torch.nn.Parameter(head.weight.clone())
    assert multiplied_parameters(model) == tied < model.network.num_parameters()
