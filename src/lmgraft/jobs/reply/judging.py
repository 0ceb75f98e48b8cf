"""Which rules hold: statements by entailment, and tests by the profile."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lmgraft.jobs.reply.conversation import Turn
from lmgraft.jobs.reply.extraction import REQUEST, URGENT, extract
from lmgraft.jobs.reply.passages import Index, Passage, passages, text_of
from lmgraft.jobs.reply.profiles import Profile, context_token, dates, readings, same_value
from lmgraft.jobs.reply.readers import Readers
from lmgraft.jobs.reply.rules import Condition, FieldTest, Joined, leaves, spelt_out
from lmgraft.jobs.reply.wording import is_question, is_request, language_of, sentences, stems

MAY_FOLLOW, OVERRIDES, IS_ANOTHERS = 0.5, 0.8, 0.9  # probabilities
# The more that a passage says, the more seems to follow from it. The model is less sure of any statement in French.
FOLLOWS, FOLLOWS_FROM_A_SENTENCE, FOLLOWS_ALONE, FOLLOWS_IN_FRENCH = 0.993, 0.98, 0.9, 0.8
NEARLY_FOLLOWS, DENIAL_FAILS = 0.97, 0.99  # a statement just short of that holds if its denial is surely contradicted
IS_A_REQUEST, IS_URGENT, MOST_SENTENCES = 0.8, 0.6, 60  # probabilities, and how many are tried for a request
MAY_BE_ASKED, IS_ASKED = 0.3, 0.6  # a question entails less surely than a statement does
ON_THE_MATTER, ON_THE_SAME_MATTER = 0.25, 0.35  # cosines
MOST_PASSAGES, SENTENCES_TRIED, MOST_REQUESTS = 6, 3, 12  # for each statement

_ASKS = re.compile(
    r"(?i)(?:the |le |la |l['’])\w+ (?:is )?(?:ask|request|want|inquir|enquir|wonder|demande|veut|souhaite|s.informe)"
)
_WISH = re.compile(r"(?i)\b(wants?|would like|needs?|asks?|asking|veut|voudrait|aimerait|souhaite|demande)\b")
_RETRACTS = re.compile(
    r"(?i)\b(no longer|any ?more|stopped|called off|fell through|decided (not|against)|changed \w+ minds?|given up"
    r"|cessé|arrêté|renonc\w+|changé d.avis|n(e |['’])\w+ plus)\b"
)
_URGENT = [
    "This is an emergency.",
    "This is urgent.",
    "Someone is taking legal action.",
    "Someone has just been badly injured.",
]
_TO_US = "The broker writes to the insurer: "
_WRITES = "The broker writes about the insured: "
_GREETING = re.compile(r"(?:\S+ ){0,2}\S+,$")


@dataclass(frozen=True)
class Verdict:
    holds: bool
    evidence: str = ""
    doubt: str = ""  # why it may hold after all


def about(insured: str) -> str:
    """Mail names the client, where a rule says "the insured"."""
    return f"The insured is {insured}. The broker writes: " if insured else "About the insured: "


def told(turns: Sequence[Turn]) -> list[Passage]:
    """What the broker wrote, oldest first. A short answer comes with the question that it meets."""
    found: list[Passage] = []
    for turn in (turn for turn in turns if not turn.ours):
        found += passages([*map(str, turn.answers), *(each for each in turn.sentences if not _GREETING.match(each))])
    return found


def as_judged(condition: Condition, readers: Readers) -> Condition:
    return condition if readers.options.reads("rules") else spelt_out(condition)


def is_about_asking(statement: str) -> bool:
    """As "The broker asks about monthly payments." is."""
    return bool(_ASKS.match(statement))


def judge_requests(statements: Iterable[str], unanswered: Sequence[str], readers: Readers) -> dict[str, Verdict]:
    """Statements of what the broker asks. Only a question or request can bear one out, and each is judged alone."""
    requests = [each for each in unanswered if is_question(each) or is_request(each) or _WISH.search(each)]
    requests, verdicts = requests[-MOST_REQUESTS:], {}
    if readers.options.reads("rules"):
        return _read_by_the_model(list(statements), requests, readers)
    for statement in statements:
        scores = readers.entailment.judge([(_WRITES + each, statement) for each in requests])
        follows, request = max(zip((score[0] for score in scores), requests, strict=True), default=(0.0, ""))
        if follows >= IS_ASKED:
            verdicts[statement] = Verdict(True, request)
        else:
            verdicts[statement] = Verdict(False, doubt=f'"{request}" only suggests it' * (follows >= MAY_BE_ASKED))
    return verdicts


def requests_among(said: Sequence[str], readers: Readers) -> set[str]:
    """By their wording, or by the model, which also knows "Drop the trailer" and "The bank needs to go on"."""
    if readers.options.reads("requests"):
        return {*_shown(REQUEST, said, readers), *filter(is_request, said)}
    others = [each for each in said if not is_request(each)][:MOST_SENTENCES]
    scores = readers.entailment.judge([(_TO_US + each, "This is a request.") for each in others])
    found = {each for each, (follows, _) in zip(others, scores, strict=True) if follows >= IS_A_REQUEST}
    return found | set(filter(is_request, said))


def urgency(said: Sequence[str], readers: Readers) -> str:
    """The sentence that best shows that it cannot wait, if the message does."""
    if readers.options.reads("requests"):
        return next(iter(_shown(URGENT, said, readers)), "")
    pairs = [(passage, claim) for passage in list(passages(said))[-MOST_PASSAGES:] for claim in _URGENT]
    scores = readers.entailment.judge([(_TO_US + text_of(passage), claim) for passage, claim in pairs])
    if not scores or max(scores)[0] < IS_URGENT:
        return ""
    passage, claim = pairs[scores.index(max(scores))]
    alone = readers.entailment.judge([(_TO_US + each, claim) for each in passage])
    return passage[alone.index(max(alone))]


def _shown(item: str, said: Sequence[str], readers: Readers) -> list[str]:
    return [sentence for each in extract("requests", [item], said, readers) for sentence in each.sentences]


def judge_statements(
    statements: Iterable[str], said: Sequence[Passage], readers: Readers, subject: str = "", insured: str = ""
) -> dict[str, Verdict]:
    """The last passage that says yes or no decides. The subject line comes before all."""
    verdicts = dict.fromkeys(statements, Verdict(False))
    if not verdicts or readers.options.reads("rules"):
        return _read_by_the_model(list(verdicts), [each for passage in said for each in passage], readers)
    index = Index(readers, [[subject]] * bool(stems(subject)) + list(said))
    pairs = [
        (statement, place)
        for statement in verdicts
        for place in index.nearest(statement, MOST_PASSAGES)
        if index.passages[place] != [subject] or (stems(subject) & stems(statement) and not is_question(subject))
    ]
    scores = readers.entailment.judge([(about(insured) + text_of(index.passages[at]), claim) for claim, at in pairs])
    found, overridden, sure = dict[str, int](), dict[str, int](), set[str]()
    for (statement, place), (follows, contradicted) in zip(pairs, scores, strict=True):
        clear = follows >= MAY_FOLLOW and _is_clear(statement, index, place, follows, insured)
        if clear or (follows >= MAY_FOLLOW and statement not in sure):
            found[statement] = place
            sure |= {statement} if clear else set()
            overridden.pop(statement, None)
        elif statement in found and _overrides(statement, index, found[statement], place, contradicted):
            overridden[statement] = place
    best = {statement: _evidence(statement, index, place) for statement, place in found.items()}
    # "He swapped it for a new Yamaha 300" also seems to follow for a new boat, but less surely than for a new engine.
    taken = {evidence for evidence, follows in best.values() if follows >= FOLLOWS_FROM_A_SENTENCE}
    sure -= {
        statement for statement, (evidence, follows) in best.items() if evidence in taken and follows < NEARLY_FOLLOWS
    }
    for statement, place in found.items():
        evidence, _ = best[statement]
        opening = about(insured) if insured else "The broker writes about the insured client: "
        own = opening + text_of(index.passages[place]), f"{statement.rstrip('.')}, in the insured's own case."
        if statement in overridden:
            (later,) = index.sentences_near(statement, overridden[statement], 1)
            verdicts[statement] = Verdict(False, evidence, f'"{evidence}" seems overridden by "{later}"')
        elif statement not in sure:
            verdicts[statement] = Verdict(False, evidence, f'"{evidence}" only suggests it')
        elif readers.entailment.judge([own])[0][1] >= IS_ANOTHERS:
            verdicts[statement] = Verdict(False, evidence, f'"{evidence}" seems not to be about the insured')
        else:
            verdicts[statement] = Verdict(True, evidence)
    return verdicts


def _read_by_the_model(statements: list[str], said: Sequence[str], readers: Readers) -> dict[str, Verdict]:
    verdicts = dict.fromkeys(statements, Verdict(False))
    for found in sorted(extract("rules", list(verdicts), said, readers), key=lambda each: bool(each.sentences)):
        doubt = "the model finds that it holds, but quotes words that are not in the thread" * (not found.sentences)
        verdicts[found.item] = Verdict(not doubt, " ".join(found.sentences), doubt)
    return verdicts


def _is_clear(statement: str, index: Index, place: int, follows: float, insured: str) -> bool:
    if language_of(statement) == "fr":
        return follows >= FOLLOWS_IN_FRENCH
    if follows < FOLLOWS_ALONE or follows >= FOLLOWS or len(index.passages[place]) == 1:
        return follows >= FOLLOWS_ALONE
    if _evidence(statement, index, place)[1] >= FOLLOWS_FROM_A_SENTENCE:
        return True
    denial = (
        about(insured) + text_of(index.passages[place]),
        f"It is not true that {statement[0].lower()}{statement[1:]}",
    )
    return follows >= NEARLY_FOLLOWS and index.readers.entailment.judge([denial])[0][1] >= DENIAL_FAILS


def _overrides(statement: str, index: Index, earlier: int, later: int, contradicted: float) -> bool:
    retraction = [each for each in index.passages[later] if _RETRACTS.search(each)]
    if contradicted < OVERRIDES and not retraction:
        return False
    evidence, _ = _evidence(statement, index, earlier)
    # The model also finds contradictions in text that says nothing on the matter.
    if contradicted >= OVERRIDES:
        return bool(retraction) or index.nearness([statement, evidence], later) >= ON_THE_MATTER
    # And it finds none in "He has stopped", which denies nothing until it is read after what he did.
    vectors = index.readers.encoder.vectors([statement, evidence, *retraction])
    return bool((vectors[2:] @ vectors[:2].T).max() >= ON_THE_SAME_MATTER)


def _evidence(statement: str, index: Index, place: int) -> tuple[str, float]:
    """The sentence that best bears it out alone, and how surely."""
    best = "", -1.0
    for sentence in index.sentences_near(statement, place, SENTENCES_TRIED):
        ((follows, _),) = index.readers.entailment.judge([(about("") + sentence, statement)])
        if (best := max(best, (sentence, follows), key=lambda each: each[1]))[1] >= FOLLOWS_FROM_A_SENTENCE:
            break
    return best


def verdict_on(condition: Condition, statements: dict[str, Verdict], profile: Profile) -> Verdict:
    if isinstance(condition, str):
        return statements[condition]
    if not isinstance(condition, Joined):
        return _tested(condition, profile.get(condition.field))
    parts = [verdict_on(part, statements, profile) for part in condition.parts]
    combine = all if condition.word == "all" else any
    if combine(part.holds for part in parts):
        return Verdict(True, " ".join(dict.fromkeys(part.evidence for part in parts if part.holds)))
    doubts = dict.fromkeys(part.doubt for part in parts if part.doubt)
    return Verdict(False, doubt="; ".join(doubts) * combine(bool(part.holds or part.doubt) for part in parts))


def _tested(test: FieldTest, value: str) -> Verdict:
    token = context_token(test.field, value)
    if not value:
        return Verdict(False, doubt=f"the profile has no {test.field}")
    if test.test == "is":
        return Verdict(any(same_value(value, each) for each in test.values), token)
    read, kind = (
        (dates, "date such as 2025-03-31") if dates(test.values[0]) else (readings, "number such as 1250 or 1.25")
    )
    (bound,) = read(test.values[0])
    outcomes = {number > bound if test.test == "above" else number < bound for number in read(value)}
    if len(outcomes) != 1:
        return Verdict(False, doubt=f"{test.field} is {value!r}, which is no plain {kind}")
    return Verdict(outcomes.pop(), token)


def fires_on(condition: Condition, text: str, readers: Readers) -> bool:
    """By its statements alone, without its tests of fields."""
    condition = as_judged(condition, readers)
    claims = [each for each in leaves(condition) if isinstance(each, str)]
    said = sentences(text)
    verdicts = judge_requests(filter(is_about_asking, claims), said, readers)
    verdicts |= judge_statements([each for each in claims if each not in verdicts], list(passages(said)), readers)

    def holds(part: Condition) -> bool:
        if not isinstance(part, Joined):
            return verdicts[str(part)].holds
        stated = (each for each in part.parts if any(isinstance(leaf, str) for leaf in leaves(each)))
        return (all if part.word == "all" else any)(map(holds, stated))

    return holds(condition)
