"""`--model`: a scripted server of the test's own stands in for it, and a tiny model for one in this process."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import tiny
from letters import PROFILE, RULES

from lmgraft import DraftOptions, InputError, draft_reply
from lmgraft.jobs.reply.chat import LocalModel, Shape
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.server import Server

pytestmark = pytest.mark.usefixtures("literal_readers")

VACANT, PLANS = "The dwelling is vacant.", "the future plans for the dwelling"


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(None, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = body["messages"][-1]["content"]
        if "response_format" in body:
            found = [{"quote": quote, "shows": item} for item, quote in self.server.finds.items() if item in asked]
            text = self.server.raw or json.dumps({"found": found})
        else:
            text = next((text for cue, text in self.server.writes.items() if cue in asked), "")
        self.answer(body, {"choices": [{"message": {"content": text}}]})

    def answer(self, body, reply):
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        self.send_response(307 if self.server.moved else 200)
        self.send_header("Location", self.server.moved)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(**script):
        servers.append(server := HTTPServer(("127.0.0.1", 0), Scripted))
        vars(server).update({"models": ["m"], "finds": {}, "writes": {}, "raw": "", "moved": "", "seen": []} | script)
        server.address = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def draft(tmp_path):
    def run(server, text, reads=(), **more):
        (path := tmp_path / "m.txt").write_text(text, "utf-8")
        options = DraftOptions(model=server.address, model_reads=reads)
        return draft_reply(path, options=options, **{"rules": RULES, "profile": PROFILE} | more)

    return run


def test_mail_goes_to_no_proxy_and_follows_no_redirect(serve, draft, monkeypatch):
    other, named = serve(), serve()
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, other.address)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("OPENAI_API_KEY", "for another server")
    draft(named, VACANT, "all")
    assert {(path, key) for path, key, _ in named.seen} == {("/v1/models", None), ("/v1/chat/completions", None)}
    with pytest.raises(InputError, match="redirects"):
        Server(serve(moved=f"{other.address}/v1/chat/completions").address, "m").complete([{"content": "x"}], 1)
    assert other.seen == []


def test_a_server_with_several_models_needs_a_name_and_gets_the_key(serve, monkeypatch):
    server = serve(models=["a", "b"])
    with pytest.raises(InputError, match="'a', 'b'"):
        Server(server.address, None)
    monkeypatch.setenv("LMGRAFT_API_KEY", "k")
    Server(f"{server.address}/api/v1/", "b").complete([{"role": "user", "content": "x"}], 1)
    path, key, body = server.seen[-1]
    assert (path, key, body["model"]) == ("/api/v1/chat/completions", "Bearer k", "b")


def test_a_wrong_address_or_option_is_named(serve, draft):
    host = serve().address.removeprefix("http://")
    for address in (host, f"ftp://{host}", f"http://me:secret@{host}", f"http://{host}/v1?key=secret"):
        with pytest.raises(InputError, match="no plain address") as caught:
            Readers(DraftOptions(model=address))
        assert "secret" not in str(caught.value)
    with pytest.raises(InputError, match="need --model"):
        DraftOptions(model_reads="all")
    with pytest.raises(InputError, match="not in the JSON schema"):
        draft(serve(raw="Sure! Here it is."), VACANT, "rules")


def test_a_finding_counts_only_if_its_quotation_is_in_the_thread(serve, draft):
    finds = {VACANT: "NOBODY lives there", "The insured has died.": "she died", PLANS: "sell it", "became": "x"}
    finds |= {"the date the dwelling became vacant": "4 May", "a question or request": "drop the shed"}
    result = draft(serve(finds=finds), "Nobody lives there since 14 May. He means to sell it. Drop the shed.", "all")
    assert (result.rules, result.asks) == (["vacancy"], ["vacancy_date", "questionnaire", "photos"])
    assert [(each.id, each.evidence) for each in result.supplied] == [("plans", "He means to sell it.")]
    assert result.questions == ["Drop the shed."]
    assert "Rule estate was not applied: the model finds that it holds, but quotes" in result.text


def test_a_model_that_finds_nothing_cannot_close_the_thread(serve, draft):
    result = draft(serve(), "The shed burnt down. Report nothing.", "all")
    assert ("nothing further" in result.text, len(result.unaccounted)) == (False, 2)


@pytest.mark.parametrize(
    ("when", "quote", "holds"),
    [("above: 20", "25 yrs", True), ("above: 30", "25 yrs", False), ("below: 2001-01-01", "3 May 2000", True)],
)
def test_a_number_or_date_in_the_thread_is_compared_where_the_profile_has_none(
    serve, draft, tmp_path, when, quote, holds
):
    (rules := tmp_path / "r.yaml").write_text(f"rules: [{{id: r, when: {{field: roof, {when}}}, say: Too old.}}]")
    result = draft(serve(finds={"the roof": quote}), "It is 25 yrs old, from 3 May 2000.", "facts", rules=rules)
    assert (result.rules, result.check) == (["r"] * holds, [])


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (f"Could you tell us {PLANS}?", True),
        ("Could you tell us the plans?", False),
        (f"Could you tell us {PLANS} by Friday?", False),
        (f"Please send {PLANS} and your bank details.", False),
        (f"Please send {PLANS} to a@example.net.", False),
        (f"Please do not send {PLANS}.", False),
    ],
)
def test_a_written_ask_is_kept_only_if_it_is_whole_and_adds_nothing(serve, draft, written, kept):
    result = draft(server := serve(writes={PLANS: written}), "The house is vacant.")
    assert f"4. {written if kept else f'Please provide {PLANS}.'}" in result.text
    assert result.details[3].written_by == ("model" if kept else "rule")
    assert "house is vacant" not in str(server.seen)


@pytest.mark.parametrize(
    ("guide", "written", "shown"),
    [
        (
            "Hail damage is insured to $900.",
            "Yes, we insure hail damage to $900.",
            "Yes, we insure hail damage to $900.",
        ),
        ("Hail damage is insured to $900.", "No, we insure hail damage to $900.", "We insure hail damage to $900."),
        (
            "Hail damage is insured to $900.",
            "Yes, we insure hail damage to $9,000.",
            "Yes. Hail damage is insured to $900.",
        ),
        ("Hail damage is insured to $900.", "Yes, we insure hail damage.", "Yes. Hail damage is insured to $900."),
        ("Hail damage is insured.", "We insure hail damage, and guarantee it.", "Hail damage is insured."),
        ("Hail damage is insured if scheduled.", "Yes, we insure hail damage.", "Hail damage is insured if scheduled."),
    ],
)
def test_a_written_answer_says_what_the_guide_says(serve, draft, tmp_path, monkeypatch, guide, written, shown):
    def judge(_, premise, claim):
        follows = not claim.endswith("No.") and ("scheduled" in premise or "scheduled" not in claim)
        return float(follows and bool(re.search("(?i)hail", claim))), 0.0

    monkeypatch.setattr(type(Readers.entailment), "_judge", judge)
    (path := tmp_path / "guide.md").write_text(guide)
    result = draft(serve(writes={"Guide": written}), "Is hail damage insured?", knowledge=path)
    assert result.text.split("\n\n")[2] == result.answers[0].sentence == shown


def test_a_model_in_this_process_keeps_to_the_schema_whatever_its_weights(tmp_path, tiny_model):
    model = LocalModel(str(tiny.save_model("llama3", tmp_path, lively=True)), "cpu")
    found = json.loads(model.complete([{"role": "user", "content": "Read."}], 300, Shape(['A "b".', "c"], 1)))["found"]
    assert len(found) <= 1
    assert all(list(each) == ["quote", "shows"] and each["shows"] in ('A "b".', "c") for each in found)
    with pytest.raises(InputError, match="no chat model"):
        LocalModel(str(tiny_model("gpt2")), "cpu")
