import re
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings, strategies as st

from lmgraft import GenerateOptions, InputError, generate, load_model
from lmgraft.decoding.writing import continue_text

PHRASES = ["hund", "på tirsdag", "Zürich", "U.S.", "kage", "kage og te", "(ja)", "3,5", "Москва"]


@pytest.fixture(scope="module")
def model_of(trained, tiny_model):
    return cache(lambda name: load_model(trained(*name.split()) if " " in name else tiny_model(name), device="cpu"))


def holds(text, phrase):
    return re.search(r"(?<!\w)" * phrase[0].isalnum() + re.escape(phrase) + r"(?!\w)" * phrase[-1].isalnum(), text)


@pytest.mark.parametrize("name", ["ngram word", "ngram char", "ngram wordpiece", "lstm bpe", "gpt2", "llama2"])
@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    phrases=st.lists(st.sampled_from(PHRASES), min_size=1, max_size=3),
    prompt=st.sampled_from(["", "Det var", "Det var ", "Ja.\n"]),
    search=st.sampled_from([{"samples": 4}, {"temperature": 0}, {"beams": 3, "samples": 2}]),
    stop=st.sampled_from([(), "\n", ["ere", "!"]]),
    spare=st.sampled_from([0, 1, 2, 25]),
)
def test_required_phrases_come_as_whole_words_in_any_room_that_holds_them(
    model_of, name, phrases, prompt, search, stop, spare
):
    model, options = model_of(name), GenerateOptions(require=phrases, stop=stop, **search)
    tokens = sum(len(model.tokenizer.encode(f"a {phrase}")) - len(model.tokenizer.encode("a")) for phrase in phrases)
    texts = continue_text(model, prompt, replace(options, max_tokens=tokens + spare))
    assert texts
    for text in texts:
        assert text.startswith(prompt)
        assert all(holds(text, phrase) for phrase in phrases)
        assert not any(stop in text[len(prompt) :] for stop in options.stops)


def test_a_phrase_that_cannot_fit_is_refused(model_of):
    with pytest.raises(InputError, match=r"cannot fit: it takes 5 tokens, and there is room for 4"):
        continue_text(model_of("ngram char"), "En", GenerateOptions(require="hund", max_tokens=4))


def test_a_phrase_does_not_wait_for_the_end(model_of):
    texts = continue_text(model_of("ngram word"), "", GenerateOptions(require="huset", samples=20, max_tokens=150))
    assert sum(text.index("huset") < len(text) / 2 for text in texts) >= 18


def test_a_chinese_phrase_gets_no_space(model_of):
    assert continue_text(model_of("ngram char"), "我", GenerateOptions(require="北京", max_tokens=6)) == ["我北京"]


@pytest.mark.parametrize("name", ["ngram word", "ngram char", "ngram bpe", "llama2"])
def test_a_stop_string_cuts_the_same_text_before_it(model_of, name):
    options = GenerateOptions(max_tokens=60, seed=3)
    (whole,) = continue_text(model_of(name), "Det var", options)
    stop = re.findall(r"\w \w+", whole[12:])[1]
    (cut,) = continue_text(model_of(name), "Det var", replace(options, stop=["never", stop]))
    assert cut == whole[: whole.index(stop, len("Det var"))]


def test_watched_texts_come_in_order_and_only_grow(trained):
    seen = []
    options = GenerateOptions(samples=3, stop=" og d", max_tokens=200)
    result = generate(trained("ngram", "char"), "Det", options=options, watch=lambda *each: seen.append(each))
    assert [number for number, _ in seen] == sorted(number for number, _ in seen)
    assert all(result.samples[number].startswith(text) for number, text in seen)
    assert list(dict(seen).values()) == result.samples
    assert len({text for number, text in seen if number == 0}) > 5


def test_a_reply_takes_the_same_constraints(tiny_model):
    options = GenerateOptions(chat=True, beams=2, require="apple tree", max_tokens=20)
    assert holds(generate(tiny_model("qwen2"), "Hi", options=options).samples[0], "apple tree")


@pytest.mark.parametrize(
    "options", [{"require": " "}, {"stop": ""}, {"require": "a.b", "stop": "."}, {"beams": 2, "samples": 3}]
)
def test_options_that_cannot_be_kept_are_refused(options):
    with pytest.raises(InputError):
        GenerateOptions(**options)
