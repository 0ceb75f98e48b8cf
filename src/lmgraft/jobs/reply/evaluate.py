"""`reply evaluate`: draft replies to labelled threads, and score what they ask."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

from lmgraft.errors import InputError
from lmgraft.files.records import read_json
from lmgraft.files.tables import by_column_key
from lmgraft.jobs.reply.checks import invented, stands_in
from lmgraft.jobs.reply.clean import require_reply_extra
from lmgraft.jobs.reply.options import (
    DraftOptions,
    DraftResult,
    EvaluateRepliesResult,
    Knowledge,
    LearnedFolder,
    Me,
    ScoredCase,
)
from lmgraft.jobs.reply.phrases import PHRASES
from lmgraft.jobs.reply.profiles import Profile
from lmgraft.jobs.reply.rules import Rules
from lmgraft.jobs.reply.rules_file import read_rules
from lmgraft.jobs.reply.thread import drafter_for, read_case
from lmgraft.options import (
    Argument,
    Option,
    PathName,
)
from lmgraft.text.corpus import each_path

if TYPE_CHECKING:
    from lmgraft.jobs.reply.conversation import Conversation

FIXED_WORDS = str(PHRASES)  # their capitals are no name


@dataclass(frozen=True)
class LabelledCase:
    id: str
    conversation: "Conversation"
    profile: Profile
    rules: Rules
    asks: list[str]
    answers: dict[str, str]  # words of a question, and of its right answer; none for a gap
    subjects: dict[str, list[str]]  # by the id of an ask
    knowledge: tuple[Path, ...]
    outcome: str | None

    @property
    def inputs(self) -> str:
        """All that a reply may take a name or number from, but for the attachments."""
        said = [sentence for turn in self.conversation.turns for sentence in [*turn.sentences, *turn.answers]]
        said += self.conversation.quoted
        return f"{said} {self.conversation.answered.sender_name} {self.profile} {self.rules}".replace("\\n", " ")


def evaluate_replies(
    cases: Annotated[PathName, Argument("CASES", "JSONL: thread, asks, answers, profile and more.")],
    *,
    rules: Annotated[PathName | None, Option("For the cases that name none.")] = None,
    me: Me = (),
    knowledge: Knowledge = (),
    learned: LearnedFolder = None,
    options: DraftOptions | None = None,
    progress: bool = False,
) -> EvaluateRepliesResult:
    """`cases` is JSONL. Each has `thread` and `asks`, and may have `id`, `rules`, `profile`, `attach`, `knowledge`,
    `answers`, `subjects` and `outcome`.
    """
    require_reply_extra()
    labelled, drafter = read_cases(Path(cases), rules, me), drafter_for(options, learned, knowledge)

    from lmgraft.jobs.reply.answering import Answering
    from lmgraft.jobs.reply.knowledge import read_knowledge
    from lmgraft.training.progress import progress_display

    own = {each: Answering(read_knowledge(each), drafter.readers) for each in {c.knowledge for c in labelled} if each}
    scored, details, present, seconds = [], [], [], []
    with progress_display(progress) as show:
        for done, case in enumerate(labelled):
            show("Drafting", done / len(labelled), case.id)
            start = time.monotonic() - drafter.readers.loading_seconds
            answering = own.get(case.knowledge, drafter.answering)
            draft = drafter.draft(case.conversation, case.profile, case.rules, answering)
            seconds.append(time.monotonic() - drafter.readers.loading_seconds - start)
            details += draft.details
            present += [
                stands_in(each.ask if each.written_by == "rule" else each.sentence, draft.text)
                for each in draft.details
            ]
            known = [*(each.in_context for each in answering.entries), *draft.check]
            is_open = case.asks or "" in case.answers.values() or case.outcome == "urgent"
            scored.append(
                ScoredCase(
                    id=case.id,
                    missed=[ask for ask in case.asks if ask not in draft.asks],
                    extra=[ask for ask in draft.asks if ask not in case.asks],
                    misanswered=[key for key, right in case.answers.items() if not _is_answered(key, right, draft)],
                    misnamed=[
                        each.id for each in draft.details if each.subjects != case.subjects.get(each.id, each.subjects)
                    ],
                    misjudged=[draft.outcome] * (case.outcome not in (None, draft.outcome))
                    + ["nothing further"] * bool(is_open and PHRASES[draft.language].complete in draft.text),
                    invented=invented(draft.text, " ".join([case.inputs, *draft.context, *known, FIXED_WORDS])),
                    language=draft.language,
                    text=draft.text,
                )
            )
    wanted = sum(len(case.asks) for case in labelled)
    judged = [
        (bool(right), key not in score.misanswered)
        for case, score in zip(labelled, scored, strict=True)
        for key, right in case.answers.items()
    ]
    answered, gaps = ([right for has, right in judged if has == side] for side in (True, False))
    return EvaluateRepliesResult(
        recall=1 - sum(len(case.missed) for case in scored) / wanted if wanted else None,
        precision=1 - sum(len(case.extra) for case in scored) / len(details) if details else None,
        exactly_right=fmean(
            not (c.missed or c.extra or c.misanswered or c.misnamed or c.misjudged or c.invented) for c in scored
        ),
        answered_rightly=fmean(answered) if answered else None,
        gaps_kept=fmean(gaps) if gaps else None,
        asks_in_text=fmean(present) if details else None,
        invented=sum(len(case.invented) for case in scored),
        mean_seconds=fmean(seconds),
        longest_seconds=max(seconds),
        cases=scored,
    )


def _is_answered(key: str, right: str, draft: DraftResult) -> bool:
    if not right:
        return any(stands_in(key, question) for question in draft.questions)
    return any(stands_in(key, each.question) and stands_in(right, each.answer) for each in draft.answers)


def read_cases(path: Path, rules: PathName | None, me: str | Sequence[str]) -> list[LabelledCase]:
    """Their paths start from the file's folder."""
    cases, rules_of = [], cache(read_rules)
    for line, raw in read_json(path):
        record = by_column_key(raw)
        lists = {
            key: _strings(record, key, f"{path}, line {line}")
            for key in ("thread", "attach", "rules", "profile", "knowledge")
        }
        files = {key: [path.parent / name for name in names] for key, names in lists.items()}
        if (
            "asks" not in record
            or not files["thread"]
            or not (book := [*files["rules"], *map(Path, each_path(rules or ()))])
        ):
            raise InputError(f'{path}, line {line}: a case needs "thread", "asks", and "rules" or --rules; add them.')
        own = rules_of(book[0])
        conversation, profile = read_case(files["thread"], files["attach"], next(iter(files["profile"]), None), own, me)
        asks = _strings(record, "asks", f"{path}, line {line}")
        known = [need.id for need in own.every_need()]
        for ask in set(asks) - {*known, *(name for form in own.forms.values() for name in form.names)}:
            # Any other may be a field of a PDF.
            if close := get_close_matches(ask, known, n=1, cutoff=0.9):
                raise InputError(f'{path}, line {line}: no need has the id "{ask}". Did you mean "{close[0]}"?')
        answers, subjects = record.get("answers") or {}, record.get("subjects") or {}
        if not (
            isinstance(answers, dict)
            and isinstance(subjects, dict)
            and all(isinstance(x, str) for x in answers.values())
        ):
            raise InputError(f'{path}, line {line}: "answers" and "subjects" must be objects of strings; fix them.')
        subjects = {key: _strings(subjects, key, f"{path}, line {line}") for key in subjects}
        name, knowledge = str(record.get("id", line)), tuple(files["knowledge"])
        if (outcome := record.get("outcome")) not in (None, "reply", "no_reply", "urgent"):
            raise InputError(f'{path}, line {line}: "outcome" must be reply, no_reply or urgent; fix it.')
        cases.append(LabelledCase(name, conversation, profile, own, asks, answers, subjects, knowledge, outcome))
    if not cases:
        raise InputError(f"{path} holds no case; write one JSON object a line.")
    return cases


def _strings(record: dict[str, Any], key: str, where: str) -> list[str]:
    value = record.get(key) or []
    if not isinstance(value, str | list) or not all(isinstance(each, str) for each in value):
        raise InputError(f'{where}: "{key}" must be a string or a list of strings; fix it.')
    return [value] if isinstance(value, str) else value
