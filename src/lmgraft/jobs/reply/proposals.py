"""Rules for the asks that recur in sent mail and that no rule has, for a person to reword and accept."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import regex
import torch
import yaml

from lmgraft.jobs.reply.encoders import SentenceEncoder
from lmgraft.jobs.reply.options import Proposal
from lmgraft.jobs.reply.sent import Sent
from lmgraft.jobs.reply.wording import FUNCTION_WORDS, is_question
from lmgraft.text.words import terms

FEWEST_THREADS, SAME_ASK, MOST_ASKS, MOST_THREADS, EXAMPLES = 3, 0.8, 3_000, 30, 3

_LEAD = regex.compile(
    r"(?i)^(?:also,? )?(?:(?:(?:could|can|would) you (?:please |kindly |also )*|(?:please|kindly) (?:also )?)"
    r"(?:send|provide|confirm|tell|advise|forward|share|supply|give|let (?:us|me) (?:know|have))(?: us| me)?(?: with)?"
    r"|(?:we|i) (?:also |still |will |would )*(?:need|require)(?: to know)?"
    r"|(?:merci de|veuillez|pou[rv]\w+-vous) (?:nous |me |m['’])?\w+(?:er|ir|re)|il (?:nous|me) fau\w+) "
)
_COURTESY = regex.compile(r"(?i)questions?\b|hesitate|hésitez|find (attached|enclosed)|note that|trouver ci-joint")
_HEAD = """# Asks that recur in your replies and that no rule has. None is used until you copy it into your rules.
# Each `when` is a broker's own sentence: reword it as a short, general statement, and run `reply check-rules`.
"""


def proposals(replies: Sequence[Sent], encoder: SentenceEncoder) -> Iterator[Proposal]:
    asks = [
        (_LEAD.sub("", sentence).rstrip(" .?"), reply)
        for reply in replies
        for sentence, needs in reply.requests
        if not needs and not _COURTESY.search(sentence) and _told(reply)
    ][-MOST_ASKS:]
    if len(asks) < FEWEST_THREADS:
        return
    vectors = encoder.vectors([ask for ask, _ in asks])
    alike, ids = vectors @ vectors.T >= SAME_ASK, set[str]()
    while alike.any():
        centre = int(alike.sum(1).argmax())
        members = alike[centre].nonzero()[:, 0]
        alike[members], alike[:, members], alike[centre] = False, False, False
        threads, ask = {asks[at][1].thread: asks[at][1] for at in members.tolist()}, asks[centre][0]
        name = "_".join([word for word in terms(ask) if word not in FUNCTION_WORDS][:4])
        if len(threads) >= FEWEST_THREADS and name and name not in ids:
            ids.add(name)
            others = [each for each in replies if each.thread not in threads]
            when, *examples = _prompts(ask, list(threads.values())[-MOST_THREADS:], others[-MOST_THREADS:], encoder)
            yield Proposal(id=name, ask=ask, when=when, examples=examples[:EXAMPLES], threads=len(threads))


def _told(reply: Sent) -> list[str]:
    return [each for each in reply.prompted_by if len(terms(each)) > 3 and not is_question(each)][-20:]


def _prompts(ask: str, replies: Sequence[Sent], others: Sequence[Sent], encoder: SentenceEncoder) -> list[str]:
    """Of each thread, the sentence most like the ask and the other threads that got it, and unlike the rest."""
    own = [encoder.vectors(_told(each)) for each in replies]
    direction = torch.cat(own).mean(0) + encoder.vectors([ask])[0] / 2
    if elsewhere := [sentence for each in others for sentence in _told(each)[:5]]:
        direction -= encoder.vectors(elsewhere).mean(0)
    best = [max(zip((v @ direction).tolist(), _told(each), strict=True)) for v, each in zip(own, replies, strict=True)]
    return list(dict.fromkeys(sentence for _, sentence in sorted(best, reverse=True)))


def write_proposals(path: Path, proposed: Sequence[Proposal]) -> None:
    rules = [
        {
            "id": each.id,
            "when": each.when[:300],
            "need": [{"id": each.id, "ask": each.ask[:300]}],
            "examples": {"fires": each.examples},
        }
        for each in proposed
    ]
    path.write_text(_HEAD + yaml.safe_dump({"rules": rules}, allow_unicode=True, sort_keys=False, width=120), "utf-8")
