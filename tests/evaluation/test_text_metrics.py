import json

import pytest
import sacrebleu
from hypothesis import given, settings, strategies as st
from rouge_score.rouge_scorer import RougeScorer

from lmgraft import InputError, compare_texts
from lmgraft.evaluation.text_metrics import bleu, rouge

ASCII = st.lists(st.sampled_from(["a", "B", "cat", "it's", "3.5", "x_y", "-", " ", " ", " ", ", "])).map("".join)
OUTPUTS = ["The cat sat on the mat.", "A dog barks at night, they say."]
REFERENCES = ["The cat is on the mat.", "The dog barks at night, they say."]


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text if isinstance(text, str) else "\n".join([*text, ""]), "utf-8")
        return tmp_path / name

    return save


@settings(max_examples=200, derandomize=True, deadline=None)
@given(output=ASCII, references=st.lists(ASCII, min_size=1, max_size=2))
def test_rouge_equals_the_rouge_score_package_on_ascii(output, references):
    expected = RougeScorer(["rouge1", "rouge2", "rougeL"]).score_multi(references, output)
    assert rouge([output], [[one] for one in references]) == pytest.approx(
        [each.fmeasure for each in expected.values()]
    )


@pytest.mark.parametrize(
    "text",
    ["Мороз и солнце, день чудесный", "Η γάτα κάθεται στο χαλί", "猫坐在垫子上。", "बिल्ली चटाई पर बैठी है", "แมวนั่งบนเสื่อ"],
)
def test_identical_texts_score_one_in_any_script(saved, text):
    result = compare_texts(saved("a.txt", text), saved("b.txt", text))
    assert (result.rouge_1, result.rouge_2, result.rouge_l, result.bleu) == pytest.approx((1, 1, 1, 1))


def test_chinese_is_compared_by_words():
    assert rouge(["我们喜欢北京"], [["他们喜欢北京"]]) == pytest.approx([2 / 3, 1 / 2, 2 / 3])


def test_bleu_and_distinct_n(saved):
    result = compare_texts(saved("a.txt", OUTPUTS), saved("b.txt", REFERENCES))
    assert result.bleu == pytest.approx(sacrebleu.corpus_bleu(OUTPUTS, [REFERENCES]).score / 100)
    assert (result.distinct_1, result.distinct_2, result.embedding_average) == (12 / 13, 1, None)


def test_the_embedding_average_is_the_cosine_of_mean_vectors(saved):
    vectors = saved("v.vec", ["2 2", "cat 1.0 0.0", "dog 0.0 1.0"])
    result = compare_texts(saved("a.txt", ["Cat dog", "bird"]), saved("b.txt", ["cat", "dog"]), vectors=vectors)
    assert (result.embedding_average, result.vector_coverage) == pytest.approx((0.5**0.5 / 2, 4 / 5))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("spaced.txt", ["", OUTPUTS[0], "", f" {OUTPUTS[1]} ", ""]),
        ("generated.json", json.dumps({"samples": OUTPUTS}, indent=2)),
        ("records.jsonl", [json.dumps({"id": 1, "text": text}) for text in OUTPUTS]),
        ("table.csv", ["n;Text", *(f"1;{text}" for text in OUTPUTS)]),
    ],
)
def test_other_forms_of_the_outputs_give_the_same_result(saved, name, text):
    references = saved("b.txt", REFERENCES)
    assert compare_texts(saved(name, text), references) == compare_texts(saved("a.txt", OUTPUTS), references)


def test_an_empty_line_is_an_empty_output_where_one_is_missing(saved):
    references = saved("b.txt", ["a b", "c d", "e f"])
    assert compare_texts(saved("a.txt", ["a b", "", "e f"]), references).rouge_l == pytest.approx(2 / 3)
    with pytest.raises(InputError, match=r"a\.txt holds 2 texts and .*b\.txt 3"):
        compare_texts(saved("a.txt", ["a b", "e f"]), references)


def test_empty_lines_in_different_places_do_not_shift_the_pairs_in_silence(saved):
    with pytest.raises(InputError, match="different places, such as line 2"):
        compare_texts(saved("a.txt", ["a", "", "c", "d"]), saved("b.txt", ["a", "b", "", "d"]))


@pytest.mark.parametrize("text", ["ང་སློབ་གྲྭར་འགྲོ་གི་ཡིན།", "ዛሬ፡ወደ፡ትምህርት፡ቤት፡እሄዳለሁ።", "ꦲꦏꦸꦩꦔꦤ꧀ꦱꦼꦒ"])
def test_bleu_reads_any_script_without_spaces_by_characters(text):
    score, signature = bleu([text], [[text]])
    assert (score, "tok:char" in signature) == (pytest.approx(1), True)
