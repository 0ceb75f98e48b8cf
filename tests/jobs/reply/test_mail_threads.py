import tracemalloc
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from lmgraft.errors import InputError
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.mail.threads import in_order, read_threads


def message(name, day=None, answers=""):
    date = day and datetime(2025, 5, day, tzinfo=UTC)
    return Message(source=name, id=f"<{name}>", references=tuple(f"<{each}>" for each in answers), date=date)


def order(*messages):
    return "".join(each.source for each in in_order(messages))


def entry(name, day, subject="Quote", answers="", sender="ann@x", to="bo@x", padding=""):
    return (
        f"From - Mon May  5 10:00:00 2025\nMessage-ID: <{name}@x>\nDate: {day} May 2025 10:00 +0000\nFrom: {sender}\n"
        f"To: {to}\nSubject: {subject}\nIn-Reply-To: {answers and f'<{answers}@x>'}\n\n{name}\n{padding}\n"
    )


def threads(tmp_path, *entries, skip=pytest.fail):
    (path := tmp_path / "mail.mbox").write_text("".join(entries))
    return ["".join(each.body for each in thread) for thread in read_threads([path], skip)]


def test_references_outrank_dates_and_dates_the_given_order():
    assert order(message("c", 9), message("b", 1, answers="a"), message("a", 2)) == "abc"


def test_an_undated_message_keeps_its_place():
    assert order(message("a"), message("b", 2), message("c"), message("d", 3)) == "abcd"


def test_references_in_a_circle_lose_no_message():
    assert order(message("b", 2, answers="a"), message("a", 1, answers="ab"), message("c", 3, answers="b")) == "abc"


def test_a_copy_is_dropped_but_not_a_pasted_answer_said_twice():
    assert order(message("a", 1), replace(message("a", 1), source="copy")) == "a"
    assert order(Message(source="a", body="Yes."), Message(source="b", body="Yes.")) == "ab"


def test_one_subject_does_not_make_a_thread_but_a_missing_parent_does(tmp_path):
    entries = entry("b", 2, answers="a"), entry("c", 3), entry("a", 1), entry("d", 4, answers="z")
    assert threads(tmp_path, *entries, entry("e", 5, answers="z")) == ["ab", "c", "de"]


def test_an_answer_without_references_joins_the_latest_mail_between_the_same_people(tmp_path):
    answer = entry("c", 3, "RE: AW: quote", sender="bo@x", to="ann@x")
    stranger = entry("d", 4, "Re: Quote", sender="cy@x")
    assert threads(tmp_path, entry("a", 1), entry("b", 2), answer, stranger, entry("e", 5)) == ["a", "bc", "d", "e"]


def test_a_bad_message_is_reported_once(tmp_path):
    errors = []
    bad = "From - Mon May  5 10:00:00 2025\nContent-Type: multipart/mixed\n\nText\n"
    assert threads(tmp_path, entry("a", 1), bad, entry("b", 2), skip=errors.append) == ["a", "b"]
    assert [type(error) for error in errors] == [InputError]


def test_bodies_are_held_one_thread_at_a_time(tmp_path):
    path = tmp_path / "mail.mbox"
    path.write_text("".join(entry(str(number), 1, padding="word " * 6000) for number in range(200)))
    tracemalloc.start()
    count = sum(1 for _ in read_threads([path], pytest.fail))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 200
    assert peak < path.stat().st_size / 4
