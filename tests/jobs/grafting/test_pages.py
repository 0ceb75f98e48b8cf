"""Whatever a user wrote, a page has the same elements and the card the same lines."""

import html
from dataclasses import fields
from html.parser import HTMLParser

import pytest
from huggingface_hub import ModelCard

from lmgraft.jobs.grafting import outcome
from lmgraft.jobs.grafting.report.pages import model_card, report_page
from lmgraft.jobs.grounding.options import AnalogyScores, EvaluateAnalogiesResult, Hypothesis
from lmgraft.report.pages import render

HOSTILE = '=1 "><img src=x onerror=alert(1)> &amp; {{ 7*7 }}\n\n# title\r\n---\n| a | [b](c) `d` *e*'


def ones(kind, **given):
    return kind(**{field.name: 1 for field in fields(kind)} | given)


def transferred(text):
    both = {"untouched": 2.0, "transferred": 1.0}
    test = ones(outcome.Comparison, text=text, bits_per_byte=dict.fromkeys(outcome.MODELS, 1.0), tokens_per_word=both)
    sample, figure = outcome.Sample(prompt=text, untouched=text * 2, transferred=text * 2), ones(outcome.Figure)
    measure = ones(outcome.Measure, task="pairs", file=text, label=text, untouched=figure, transferred=figure)
    example = dict.fromkeys(["text", "translation", "reference"], text)
    report = ones(
        outcome.Report,
        scorecard=[ones(outcome.Aspect, measures=[measure], note=text)],
        verdict=text,
        advice=None,
        tests=[test],
        english_bits_per_byte=both,
        kept_bits_per_byte=None,
        samples=[sample],
        replies=[ones(outcome.Replies, samples=[sample])],
        translations=[
            outcome.Translations(into=text, sentences=1, chrf=dict.fromkeys(outcome.TRANSLATORS, 1), examples=[example])
        ],
        reciting=ones(outcome.Reciting),
    )
    return ones(
        outcome.TransferResult,
        model=text,
        out=text,
        plan=ones(outcome.Plan, reason=text),
        corpus=ones(outcome.CorpusFacts, files=[text], left_out={}),
        words=ones(outcome.WordFacts, vectors=text, expressions=[text]),
        pairs=None,
        training=None,
        warnings=[text],
        report=report,
    )


def review(text):
    ask = dict.fromkeys(["id", "reason", "evidence", "written_by"], text)
    draft = {"text": text, "check": [text], "questions": [text], "details": [ask], "supplied": [ask]}
    each = dict.fromkeys(["file", "subject", "sender", "message", "client"], text) | {"doubtful": False, "draft": draft}
    return render("lmgraft.jobs.reply", "review.html", drafts=[each], failed=[text], answered=0)


def analogies(text):
    groups = {group: {text: ones(AnalogyScores)} for group in ("distances", "languages", "properties")}
    names = dict.fromkeys(["model", "distance_model", "entities"], text)
    hypothesis = ones(Hypothesis, verdict=text)
    result = ones(EvaluateAnalogiesResult, **groups, **names, warnings=[text], hypothesis=hypothesis)
    return render("lmgraft.jobs.grounding", "analogies.html", result=result, plot=None)


def varieties(text):
    counts = "documents words share distinct_words repeated_lines train_characters test_characters"
    matrices = {name: [[1]] for name in ("pld", "plr", "perplexity")}
    result = {name: [text] for name in ("varieties", "conditions", "warnings")} | matrices
    result |= {
        "model": "lstm",
        "intervals": {name: {"low": [[1]], "high": [[1]]} for name in matrices},
        "statistics": [dict.fromkeys(counts.split(), 1) | {"markers": [text]}],
    }
    return render("lmgraft.jobs.varieties", "varieties.html", result=result, shades=matrices, tree="", map="")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(lambda text: report_page(transferred(text), samples=True), id="transfer"),
        review,
        analogies,
        varieties,
    ],
)
def test_users_text_adds_no_element_to_a_page(page):
    shown = Page(page(HOSTILE))
    assert shown.elements == Page(page("plain")).elements
    assert HOSTILE in shown.text


def test_users_text_adds_no_line_cell_or_markup_to_the_card():
    card, plain = (model_card(transferred(text), [], {}).split("\n---\n", 1) for text in (HOSTILE, "plain"))
    assert ModelCard(card[0] + "\n---\n").data.base_model.endswith("title --- a b (c) d e")
    for sign in "\n\r|<[`*":
        assert card[1].count(sign) == plain[1].count(sign)
    assert html.unescape(card[1]).count(HOSTILE) == plain[1].count("plain")
