from datetime import date

import pytest
from letters import RULES

from lmgraft import InputError
from lmgraft.jobs.reply.checks import adds_nothing, invented
from lmgraft.jobs.reply.conversation import conversation_of
from lmgraft.jobs.reply.forms import is_document
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.profiles import dates, read_profile, readings
from lmgraft.jobs.reply.rules import leaves, spelt_out
from lmgraft.jobs.reply.rules_file import read_rules
from lmgraft.jobs.reply.wording import in_full, sentences

ASK = "the date the dwelling became vacant"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RULES.read_text().replace("need:", "neds:", 1), 'rule "vacancy": unknown key "neds". Did you mean "need"'),
        (RULES.read_text().replace("id: estate", "id: vacancy"), "two rules have the id"),
        (RULES.read_text().replace("id: plans", "id: photos"), "two needs that differ"),
        (RULES.read_text().replace("photos: 2", "photos: two"), "whole number"),
        ("required: [a]\nrequired: [b]", "comes twice"),
        ("rules:\n\t- id: a", "line 2"),
        ("rules: [{id: a, say: b, when: {field: c, above: '1,250'}}]", "plain number"),
        ("rules: [{id: a, say: b, when: [c, d]}]", '"all" or "any"'),
        ("rules:\n- id: a\n  when: b\n  need:\n    id: c\n    ask: a copy of form #3\n", "line 6: # starts a comment"),
        ("required: [a]\ntranslations: {the rent: }", "has no translation"),
        ("", "there must be"),
        ("[" * 5000, "levels"),
        (LAUGHS, "levels"),
        ("#" * 1_000_001, "characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_rules_file_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "rules.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_rules(path)


def test_rules_saved_on_windows_are_the_same(tmp_path):
    (path := tmp_path / "rules.YML").write_text(RULES.read_text().replace("when:", "When:"), "utf-16", newline="\r\n")
    assert read_rules(path) == read_rules(RULES)


def test_no_break_spaces_indent_as_spaces_do_and_stay_inside_a_text(tmp_path):
    text = "rules:\n_-_id:_a\n___when:_It is vacant.\n___say:_Merci_!".replace("_", "\xa0")
    (path := tmp_path / "rules.yaml").write_text(text, "utf-8")
    (rule,) = read_rules(path).rules
    assert (rule.id, rule.when, rule.say) == ("a", "It is vacant.", "Merci\xa0!")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.json", '{"client": {"firstName": "No", "zip": "007", "phone": null}}'),
        ("p.yaml", "First Name: No\nZIP: 007\nphone: ~"),
        ("p.csv", "first_name,zip,phone\r\n No ,007,unknown\r\n,,\r\n"),
    ],
)
def test_a_profile_keeps_its_values_as_typed(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(map(read_profile(tmp_path / name, "first_name").get, ["first_name", "zip", "phone"])) == [
        "No",
        "007",
        "",
    ]


def test_numbers_are_read_as_people_write_them():
    assert [readings(each) for each in ("$1,250,000", "1.250,50 €", "2,5", "1,250", "about")] == [
        {1_250_000},
        {1250.5},
        {2.5},
        {1250, 1.25},
        set(),
    ]


@pytest.mark.parametrize("sentence", [f"Could you tell us {ASK}?", f"We also need {ASK} for our records."])
def test_a_plain_request_passes(sentence):
    assert adds_nothing(sentence, ASK)


@pytest.mark.parametrize(
    "sentence",
    [
        f"Please send Anna {ASK}.",
        f"Please send {ASK} in May.",
        f"Please send {ASK} in 3 days.",
        f"You are covered if you send {ASK}.",
        f"We do not need {ASK}.",
    ],
)
def test_a_sentence_that_adds_a_name_a_date_or_a_promise_is_not_learnt(sentence):
    assert not adds_nothing(sentence, ASK)


def test_only_names_and_numbers_that_no_input_has_are_invented():
    assert invented("Hello Dana, please ask Mr Ruiz about 14 Elm by 5 June.", "dana: 14 elm, mr") == [
        "Ruiz",
        "5",
        "June",
    ]


def test_sentences_survive_titles_wrapping_and_lists():
    text = (
        "Mrs. Ruiz says that the house at the end of the lane is\nvacant. Policy no. 12 lapsed.\n- no dog\n- no stove"
    )
    assert sentences(text) == [
        "Mrs. Ruiz says that the house at the end of the lane is vacant.",
        "Policy no. 12 lapsed.",
        "no dog",
        "no stove",
    ]


def test_the_brokers_own_number_is_no_fact_about_the_client_but_an_announced_address_is():
    def said(body):
        return " ".join(conversation_of([Message(source="m", body=body)], ()).unanswered)

    assert "555" not in said("The house is empty now.\n\nKyle Brand\nPrairie Agencies\ncell 555-0195")
    assert "12 Elm" in said("The executor of the estate is:\n\nJane Doe\n12 Elm Street")
    assert "vacant" in said("One more thing about this file.\n\nAlso, house is vacant")


def test_only_an_ask_for_a_document_needs_an_attachment():
    asks = ["a copy of the lease", "a roof inspection report", "the plans for the house", "the date of the report"]
    assert list(map(is_document, asks)) == [True, True, False, False]


@pytest.mark.parametrize(
    ("statement", "alternatives"),
    [
        ("She sails to the Azores, Peru or Chile.", "She sails to the Azores.|She sails to Peru.|She sails to Chile."),
        ("It will carry guests or be let.", "It will carry guests.|It will be let."),
        ("He lets all or part of it.", "He lets all of it.|He lets part of it."),
        ("He breeds or sells dogs.", "He breeds dogs.|He sells dogs."),
        ("The car or the van was stolen.", "The car was stolen.|the van was stolen."),
        ("The broker asks about fees or a refund.", "The broker asks about fees.|The broker asks about a refund."),
        ("Il a une piscine ou un spa.", "Il a une piscine.|Il a un spa."),
        ("It has 3 or more flats.", ""),
        ("It has no alarm or sprinkler.", ""),
    ],
)
def test_alternatives_are_spelt_out(statement, alternatives):
    assert "|".join(list(leaves(spelt_out(statement)))[1:]) == alternatives


@pytest.mark.parametrize(
    ("text", "days"),
    [
        *((text, ["2025-06-03"]) for text in ("2025-06-03", "June 3rd, 2025", "3 juin 2025")),
        ("03/06/2025", ["2025-03-06", "2025-06-03"]),
        ("14/03/2008", ["2008-03-14"]),
        *((text, []) for text in ("June 3", "2025", "31 June 2025", "1500.25")),
    ],
)
def test_a_date_has_every_reading_that_it_allows(text, days):
    assert dates(text) == {date.fromisoformat(each).toordinal() for each in days}


def test_shorthand_is_written_out_but_not_inside_an_address_or_a_length():
    assert in_full("DOB 1/2/79, 4 yrs, $450/mo w/ a 26 FT boat, dob@example.com") == (
        "date of birth 1/2/79, 4 years, $450 a month with a 26 FT boat, dob@example.com"
    )
    assert (readings("$1.5k"), readings("25 years old")) == ({1500}, {25})
