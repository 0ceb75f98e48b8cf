import json
import runpy

import numpy as np
import pytest
import sacrebleu
import tiny
import torch
from scipy.stats import binomtest
from shared_data import SHARED

from lmgraft import EvaluateOptions, InputError, evaluate, load_model
from lmgraft.decoding.chat import Reply, encode_conversation
from lmgraft.evaluation.chat_loss import ChatLoss
from lmgraft.evaluation.choices import read_choices
from lmgraft.evaluation.classifier import read_classifiers
from lmgraft.evaluation.pairs import read_pairs
from lmgraft.evaluation.replies import Exchange
from lmgraft.evaluation.suite import read_tasks
from lmgraft.evaluation.task import Score, Share, compare
from lmgraft.evaluation.translation import Translation, chrf, chrf_counts
from lmgraft.files.samples import sample_path
from lmgraft.text.conversations import read_conversations
from lmgraft.text.languages import languages_of
from lmgraft.text.parallel import read_parallel

REFERENCE = SHARED / "tools" / "abilities.py"
FILES = {"pairs": "da.pairs.tsv", "parallel": "en-da.test.tsv", "labelled": "reviews.tsv"}
FILES |= {"choices": "da.choices.jsonl", "chat": "da.chat.jsonl"}
PARALLEL = read_parallel(sample_path(FILES["parallel"]))


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.skipif(not REFERENCE.exists(), reason="needs the reference scorer in ../shared")
@pytest.mark.parametrize("family", ["gpt2", "llama2", "gemma3"])
def test_pairs_retrieval_and_the_classifier_equal_the_reference(family, tmp_path):
    reference, folder = runpy.run_path(str(REFERENCE)), tiny.save_model(family, tmp_path / "m", lively=True)
    pairs = jsonl(tmp_path / "p.jsonl", [pair._asdict() for pair in read_pairs(sample_path(FILES["pairs"])).pairs])
    rows = [line.split("\t") for line in sample_path("reviews.tsv").read_text().splitlines()[1:]]
    splits = [{"text": c, "label": a, "split": ["train", "test"][at % 2]} for at, (a, _, c) in enumerate(rows)]
    topics, sides = jsonl(tmp_path / "t.jsonl", splits), [tmp_path / "en.txt", tmp_path / "da.txt"]
    for path, lines in zip(sides, zip(*PARALLEL, strict=True), strict=True):
        path.write_text("\n".join(lines), "utf-8")
    ours = {task.name: task for task in read_tasks(pairs=pairs, parallel=sides, labelled=topics)}
    model, theirs = load_model(folder), reference["Model"](str(folder))
    for name, function, paths in [
        ("pairs", "pairs", [pairs]),
        ("retrieval", "retrieval", sides),
        ("classifier", "topics", [topics, topics]),
    ]:
        assert ours[name].score(model).value == pytest.approx(reference[function](theirs, *map(str, paths)))


def test_each_model_fills_the_cells_that_it_can(tiny_model, trained):
    files = {flag: sample_path(name) for flag, name in FILES.items()}
    models = [tiny_model("qwen2"), trained("ngram"), trained("lstm"), tiny_model("qwen2")]
    chat, ngram, lstm, again = evaluate(models, **files, options=EvaluateOptions(limit=4)).results
    replies = {"chat_bits_per_byte", "replies_stop", "replies_in_language", "replies_loop", "replies_usable"}
    empty = [{task.task for task in each.tasks if task.score is None} for each in (chat, ngram, lstm)]
    assert empty == [set(), replies | {"retrieval", "classifier"}, replies]
    assert all(task.low <= task.score <= task.high and task.size == 4 for task in chat.tasks)
    assert {task.versus_first for task in again.tasks} == {"tie"}
    assert chat.bits_per_byte is None


def test_an_interval_is_wilsons():
    for hits in (0, 7, 20):
        expected = binomtest(hits, 20).proportion_ci(method="wilson")
        assert Share.of([True] * hits + [False] * (20 - hits)).interval == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("won", "lost", "mark"), [(30, 10, "better"), (10, 30, "worse"), (24, 16, "tie"), (4, 0, "tie")]
)
def test_the_paired_bootstrap_agrees_with_the_sign_test(won, lost, mark):
    assert (binomtest(won, won + lost).pvalue > 0.05) == (mark == "tie")
    same = [True, False] * 500  # unpaired, these would hide any of the gaps
    ours, theirs = (Share.of([side] * won + [not side] * lost + same) for side in (True, False))
    assert compare(ours, theirs) == mark


def test_fewer_bits_are_better():
    counts = np.column_stack([np.arange(1.0, 21), np.ones(20)])
    fewer, more = (Score(counts=counts * [scale, 1], size=20, lower_is_better=True) for scale in (1, 1.1))
    assert (compare(fewer, more), compare(more, fewer)) == ("better", "worse")


def test_chrf_is_sacrebleus_and_no_example_is_tested():
    english, danish = zip(*PARALLEL, strict=True)
    assert chrf(chrf_counts(english, danish).sum(0)) == pytest.approx(
        sacrebleu.corpus_chrf(english, [danish]).score / 100
    )
    into, out = Translation.both_ways("", PARALLEL * 2)
    assert (len(out.shots), sorted([*out.shots, *out.pairs])) == (5, sorted(PARALLEL))
    assert into.pairs[0] == out.pairs[0][::-1]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("blimp.jsonl", '{"sentence_good": "He is.", "sentence_bad": "He are.", "UID": "SV", "pairID": "0"}\n'),
        ("data.tsv", "sen\tverb\tverb_idx\twrong_sen\tphenomenon\nHe is.\tis\t1\tHe are.\tSV\n"),
        ("sheet.csv", "Kind;Bad;Good\nSV;He are.;He is.\n"),
        ("bare.txt", "He is.\tHe are.\tSV\n"),
    ],
)
def test_pairs_are_read_as_published(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    assert read_pairs(tmp_path / name).pairs == read_pairs(tmp_path).pairs == [("He is.", "He are.", "SV")]


def test_choices_get_the_prompts_of_the_harness(tmp_path):
    copa = {"premise": "Il cane abbaiava tutta la notte.", "choice1": "Aveva paura.", "choice2": "Dormiva."}
    (found,) = read_choices(jsonl(tmp_path / "it.jsonl", [copa | {"question": "cause", "label": 0}])).questions
    assert found == ("Il cane abbaiava tutta la notte perché", ["aveva paura.", "dormiva."], 0)
    row = {"flores_passage": "P.", "question": "Q? ", "correct_answer_num": "3"}
    (found,) = read_choices(jsonl(tmp_path / "b.jsonl", [row | {f"mc_answer{n}": n for n in "1234"}])).questions
    assert found == ("P: P.\nQ: Q?\nA: 1\nB: 2\nC: 3\nD: 4\nAnswer:", "ABCD", 2)


def test_the_likeliest_answer_is_chosen(trained, danish, tmp_path):
    lines = [line.split() for line in danish.read_text("utf-8").splitlines() if len(line) > 100][:10]
    rows = [{"context": " ".join(w[:4]), "choices": ["xqz " * 4, " ".join(w[4:8])], "label": 1} for w in lines]
    (task,) = evaluate(trained("ngram"), choices=jsonl(tmp_path / "c.jsonl", rows)).results[0].tasks
    assert (task.score, task.chance, task.size) == (1, 0.5, 10)


def test_chat_loss_counts_the_assistants_turns_alone(tmp_path):
    model = load_model(tiny.save_model("qwen2", tmp_path, lively=True))
    conversations, nats, size = list(read_conversations(sample_path("da.chat.jsonl")))[:3], 0, 0
    for conversation in conversations:
        marked = torch.tensor(encode_conversation(conversation, model.tokenizer)).long()[None]
        loss = model.network(marked.maximum(~marked), labels=marked.masked_fill(marked < 0, -100)).loss
        nats, size = (
            nats + loss.item() * (marked >= 0).sum().item(),
            size + len(conversation[1]["content"].encode()) + 1,
        )
    assert ChatLoss("", conversations).score(model).value == pytest.approx(nats / np.log(2) / size, rel=1e-4)


@pytest.mark.parametrize(
    ("reply", "stopped", "faults"),
    [
        ("Det er fordi luften spreder det blå lys fra solen.", True, ""),
        ("42", True, ""),
        ("", True, "stops in_language"),
        ("Because the air scatters the blue light of the sun.", True, "in_language"),
        ("Porque el aire dispersa la luz azul del sol.", True, "in_language"),
        ("Det er fordi himlen er blå, og " * 5, False, "stops loops"),
        ("Det ved jeg ikke, for det er er er er sådan.", True, "loops"),
        ("Nej, nej, det koster 1 000 000 000 000 kroner at finde ud af det.", True, ""),
        ("Hvorfor er himlen så blå?", True, "echoes"),
        ("Er himlen blå?", True, "echoes"),
        ("Blå", True, ""),
    ],
)
def test_a_reply_is_judged_on_each_count(reply, stopped, faults):
    exchange = Exchange("Hvorfor er himlen blå?", "da", Reply(reply, stopped))
    sound = {"stops": True, "in_language": True, "loops": False, "echoes": False}
    assert [name for name, wanted in sound.items() if getattr(exchange, name) != wanted] == faults.split()
    assert exchange.usable == (not faults)


def test_prompts_of_two_languages_are_told_apart():
    english, danish = zip(*PARALLEL, strict=True)
    assert languages_of([*english, *danish]) == ["en"] * 20 + ["da"] * 20


@pytest.mark.parametrize(
    ("flag", "rows", "cause"),
    [
        ("pairs", [{"good": "a", "bad": "b"}, {"good": "a"}], "line 2: 'bad' is missing"),
        ("pairs", [{"text": "a"}], 'no columns "good"'),
        ("pairs", [], "is empty"),
        ("parallel", [{"en": "a", "da": "b"}], "at least 10"),
        ("labelled", [{"text": "a", "label": 0}] * 9, "labels to fit on, and .* has 1"),
        ("labelled", [{"text": "a"}], "no column 'label'"),
        ("labelled_train", [], "to try it on"),
        ("choices", [{"question": "a", "choices": ["b", "c"], "label": 2}], "one of 0, 1"),
        ("chat", [{"messages": [{"role": "system", "content": "a"}]}], "user says nothing"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(flag, rows, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_tasks(**{flag: jsonl(tmp_path / "file.jsonl", rows)})


FITTED = "text,label\ngood,positive\nbad,negative\n"


def test_a_text_that_was_fitted_on_is_not_tried(tmp_path):
    (train := tmp_path / "train.csv").write_text(FITTED)
    (test := tmp_path / "test.csv").write_text(FITTED + "fine,positive\npoor,negative\n")
    assert [each.text for each in read_classifiers([test], train)[0].test] == ["fine", "poor"]


@pytest.mark.parametrize(
    ("tried", "cause"),
    [
        (FITTED, "too few texts that the classifier is not fitted on"),
        ("text,label\nfine,positive\npoor,neg\n", "labels such as 'neg'"),
        ("text,topic,sentiment\nfine,food,positive\npoor,film,negative\n", "columns topic and sentiment"),
    ],
)
def test_labelled_texts_that_would_give_a_wrong_score_are_refused(tmp_path, tried, cause):
    (train := tmp_path / "train.csv").write_text(FITTED)
    (test := tmp_path / "test.csv").write_text(tried)
    with pytest.raises(InputError, match=cause):
        read_classifiers([test], train)


@pytest.mark.parametrize("form", ["{n}\t{0}\t{1}\tgender", "gender\ts{n}\t{0}\t{1}", "{0}\t{1}\tgender"])
def test_twins_without_a_header_are_found_beside_ids_and_kinds(form, tmp_path):
    twins = [("Et rødt hus.", "En rødt hus."), ("En ny bil.", "Et ny bil."), ("Et bord står.", "En bord står.")]
    (tmp_path / "a.tsv").write_text("\n".join(form.format(*pair, n=n) for n, pair in enumerate(twins)), "utf-8")
    assert read_tasks(pairs=tmp_path / "a.tsv")[0].pairs == [(*pair, "gender") for pair in twins]


def test_a_choice_has_its_context_and_its_question_and_an_answer_may_be_0(tmp_path):
    row = {"question": "Hvor mange?", "context": "Kurven er tom.", "choice1": 2, "choice2": 0, "choice3": 1, "label": 1}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    assert read_tasks(choices=tmp_path / "a.jsonl")[0].questions == [("Kurven er tom. Hvor mange?", ["2", "0", "1"], 1)]
