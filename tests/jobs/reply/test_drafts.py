import email
import email.policy
import io
import json
import mailbox
import shutil
from dataclasses import replace

import pytest
import tiny
from letters import BROKER, PROFILE, RULES, US, letter, photo
from pdfs import pdf
from PIL import Image, ImageDraw, ImageFont

from lmgraft import (
    DraftOptions,
    InputError,
    LearnOptions,
    check_rules,
    draft_mailbox,
    draft_reply,
    evaluate_replies,
    learn_replies,
)

pytestmark = pytest.mark.usefixtures("literal_readers")

TEMPLATE = DraftOptions(template=True)
VACANT, ALL = "The house is vacant.", ["vacancy_date", "questionnaire", "photos", "plans"]
TITLE = "Vacancy Questionnaire"


@pytest.fixture
def draft(tmp_path):
    def run(*messages, options=TEMPLATE, **more):
        paths = [tmp_path / f"{at}.eml" for at in range(len(messages))]
        for at, (path, each) in enumerate(zip(paths, messages, strict=True)):
            path.write_bytes(bytes(letter(each, number=at) if isinstance(each, str) else each))
        return draft_reply(paths[::-1], options=options, **{"rules": RULES, "profile": PROFILE} | more)

    return run


@pytest.fixture(scope="module")
def roomy(tmp_path_factory):
    return tiny.save_model("llama3", tmp_path_factory.mktemp("roomy"), max_position_embeddings=2048)


def box(path, messages):
    found = mailbox.mbox(path)
    for message in messages:
        found.add(message)
    found.close()
    return path


def test_a_rule_asks_for_its_needs_and_says_its_words(draft):
    result = draft(f"Good morning. {VACANT} Is the shed insured?")
    assert result.asks == ALL
    assert {each.evidence for each in result.details} == {VACANT}
    assert "There is no coverage on the dwelling until we have reviewed these." in result.text
    assert result.questions == ["Is the shed insured?"]


def test_a_later_message_overrides_an_earlier_one_and_our_own_words_fire_nothing(draft):
    assert draft("It is not vacant.", VACANT).asks == ALL
    result = draft(VACANT, "It is not vacant.")
    assert result.asks == []
    assert "overridden" in result.check[0]
    assert draft("Please quote.", letter("We think it is vacant.", number=1, sender=US), "I will ask.").asks == []


def test_quoted_text_fires_nothing_but_is_flagged(draft):
    result = draft(f"See below.\n\nOn Mon, 3 Mar 2025, Ann <ann@example.com> wrote:\n> {VACANT}\n")
    assert result.asks == []
    assert "only quoted" in result.check[0]


def test_what_is_supplied_is_not_asked_again(draft):
    files = {"f.pdf": pdf(TITLE, {"q1": "daily", "q2": "gas", "q3": ""}), "a.png": photo(1), "b.png": photo(2)}
    result = draft(letter("The house is vacant since 3 May.", files=files))
    assert result.asks == ["plans"]
    assert [each.id for each in result.supplied] == ALL[:3]
    assert {"First_Name:Irene", "Remarks:Empty", "Photo:boathouse"} <= set(result.context)


@pytest.mark.parametrize(
    ("content", "asked"),
    [
        (pdf(TITLE, {"q1": "daily", "q2": "", "q3": ""}), "q2"),
        (pdf(f"{TITLE}\nHow often the dwelling is checked: daily\nThe type of heating: ____"), "q2"),
        (pdf(TITLE, {"q1": "", "q2": "", "q3": ""}), "questionnaire"),
        (pdf("Pool Questionnaire", {"fence": "yes"}), "questionnaire"),
        (pdf(TITLE, {"q1": "daily", "q2": "gas"})[:300], "questionnaire"),
    ],
    ids=["half filled", "flattened", "blank", "another", "damaged"],
)
def test_a_form_counts_only_as_far_as_it_is_filled_in(draft, content, asked):
    assert draft(letter(VACANT, files={"f.pdf": content})).asks == ["vacancy_date", asked, "photos", "plans"]


def test_a_scan_is_read_by_tesseract_or_else_listed_for_a_person(draft, monkeypatch):
    page, text = (
        Image.new("RGB", (1200, 700), "white"),
        "\nHow often the dwelling is checked: daily\nThe type of heating:",
    )
    ImageDraw.Draw(page).text((50, 50), TITLE + text, "black", ImageFont.load_default(40), spacing=30)
    page.save(scan := io.BytesIO(), "PDF")
    message = letter(VACANT, files={f"{TITLE}.pdf": scan.getvalue()})
    if shutil.which("tesseract"):
        assert "q2" in draft(message).asks
    monkeypatch.setenv("PATH", "")
    result = draft(message)
    assert result.asks == ALL
    assert "Tesseract is not installed" in result.check[0]


@pytest.mark.parametrize(
    "second",
    [{"b.png": photo(1)}, {"logo.png": photo(2)}, {"b.png": photo(2, size=(60, 60))}, {"b.png": photo(2, red=True)}],
    ids=["the same", "a logo", "an icon", "a cat"],
)
def test_a_second_picture_is_not_always_a_second_photo(draft, second):
    details = draft(letter(VACANT, files={"a.png": photo(1), **second})).details
    assert details[2].reason.endswith("1 of 2 photos came.")


@pytest.mark.parametrize(
    ("age", "asks", "doubt"),
    [
        ("21 years", ["first_name", "roof"], 0),
        ("20", ["first_name"], 0),
        ("1,250", ["first_name"], 1),
        ("", ["first_name"], 1),
    ],
)
def test_a_field_is_tested_and_an_unclear_one_is_flagged(draft, tmp_path, age, asks, doubt):
    rule = {"id": "r", "when": {"field": "roof_age", "above": 20}, "need": [{"id": "roof", "ask": "the roofing"}]}
    (rules := tmp_path / "r.json").write_text(json.dumps({"required": ["first_name"], "rules": [rule]}))
    (profile := tmp_path / "p.csv").write_text(f"Clients\n\nFirst Name;ROOF AGE\nN/A;{age}\n", "utf-16")
    result = draft("Please quote.", rules=rules, profile=profile)
    assert (result.asks, len(result.check)) == (asks, doubt)


def test_the_saved_draft_answers_the_message_and_an_edited_one_is_kept(draft, tmp_path):
    out = tmp_path / "draft.eml"
    result, saved = draft(VACANT, out=out), email.message_from_bytes(out.read_bytes(), policy=email.policy.default)
    assert (saved["To"], saved["Subject"], saved["In-Reply-To"]) == (BROKER, "Re: Calder", "<a0@example.com>")
    assert saved.get_content().split() == result.text.split()
    out.write_bytes(out.read_bytes() + b"P.S.")
    with pytest.raises(InputError):
        draft(VACANT, out=out, overwrite=True)


def test_a_model_that_writes_nonsense_gives_way_to_the_rules_wording(draft, roomy):
    result = draft(VACANT, options=DraftOptions(model=str(roomy)))
    assert result.text == draft(VACANT).text
    assert all(each.written_by == "rule" and each.rejected for each in result.details)


def test_a_mailbox_is_drafted_once_past_a_bad_message_and_its_page_holds_text(tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    messages = [
        letter(VACANT, subject="h 20417 <script>alert(1)</script>"),
        letter("Ask about H-20417 and H-30555.", thread="b"),
        letter(VACANT, thread="c"),
        letter("Thank you.", thread="c", number=1, sender=US),
    ]
    box(inbox / "mail.mbox", messages)
    (inbox / "bad.msg").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 cut off")
    (clients := tmp_path / "c.csv").write_text("Policy,First name,Mailing address\nH-20417,Irene,\nH-30555,Bo,1 Elm\n")
    settings = {"rules": RULES, "me": US, "profiles": clients, "match": "policy", "options": TEMPLATE}
    first, again = (draft_mailbox(inbox, out=tmp_path / "out", **settings) for _ in range(2))
    assert [(each.client, each.doubtful) for each in first.drafts] == [("H-20417", False), (None, True)]
    assert first.drafts[0].draft.asks == ["mailing_address", *ALL]
    assert (first.answered, len(first.failed), again.drafts, again.already_drafted) == (1, 1, [], 2)
    page = (tmp_path / "out/review.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert len(list((tmp_path / "out").glob("*.eml"))) == 2


def test_the_teams_order_and_style_are_learnt_and_the_base_model_is_left_alone(draft, tmp_path, roomy):
    asks = [
        "the future plans for the dwelling",
        "a completed Vacancy Questionnaire",
        "the date the dwelling became vacant",
    ]
    reply, model = " ".join(f"Kindly furnish {ask}." for ask in asks), roomy
    sent = [
        letter(text, thread=f"t{n}-", number=at, sender=who)
        for n in range(10)
        for at, (who, text) in enumerate([(BROKER, VACANT), (US, reply)])
    ]
    weights, options = (
        (model / "model.safetensors").read_bytes(),
        LearnOptions(steps=40, style=True, model=str(model), precision="fp32"),
    )
    learnt = learn_replies(
        box(tmp_path / "sent.mbox", sent), out=tmp_path / "house", rules=RULES, me=US, options=options
    )
    assert (learnt.choices, learnt.validation_accuracy, learnt.rule_order_accuracy) == (20, 1, 0)
    assert "kindly furnish" in json.loads((tmp_path / "house/lmgraft.json").read_text())["house_leads"]
    assert (model / "model.safetensors").read_bytes() == weights
    plain = DraftOptions(model=str(model))
    styled = draft(VACANT, learned=tmp_path / "house", options=plain)
    assert [ask for ask in styled.asks if ask != "photos"] == ["plans", "questionnaire", "vacancy_date"]
    with pytest.raises(InputError, match="add --model"):
        draft(VACANT, learned=tmp_path / "house", options=replace(plain, model="another/model"))


def test_evaluation_counts_missed_and_needless_asks(tmp_path):
    (tmp_path / "m.txt").write_text(VACANT)
    case = {"thread": "m.txt", "profile": str(PROFILE), "asks": ["photos", "plans", "executor_name"]}
    (tmp_path / "cases.jsonl").write_text(json.dumps({key.title(): value for key, value in case.items()}))
    result = evaluate_replies(tmp_path / "cases.jsonl", rules=RULES, options=TEMPLATE)
    assert (result.recall, result.precision) == pytest.approx((2 / 3, 2 / 4))
    assert (result.invented, result.asks_in_text, result.model_written) == (0, 1, 0)


def test_examples_that_a_model_misjudges_are_failures():
    wrong = [each.sentence for each in check_rules(RULES).examples if each.fired != each.expected]
    assert wrong == ["Nobody has lived there since May.", "Our client passed away last month."]
