"""`reply draft --each`: a draft for every thread of a mailbox that awaits one, and a page to review them on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from lmgraft.errors import InputError
from lmgraft.files.manifest import read_manifest, write_manifest
from lmgraft.files.output import check_output, writing
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.reply.clean import require_reply_extra
from lmgraft.jobs.reply.mail.message import Message
from lmgraft.jobs.reply.options import (
    DraftMailboxResult,
    DraftOptions,
    Knowledge,
    LearnedFolder,
    MailboxDraft,
    Me,
    RulesFile,
)
from lmgraft.jobs.reply.profiles import Profile
from lmgraft.jobs.reply.rules_file import read_rules
from lmgraft.jobs.reply.thread import MOST_ATTACHMENTS, MOST_MESSAGES, addresses, as_mail, drafter_for
from lmgraft.options import (
    Argument,
    Option,
    PathName,
)
from lmgraft.text.corpus import Paths, each_path
from lmgraft.text.words import terms

KIND, REVIEW, RECORDS = "reply draft", "review.html", "details"


def draft_mailbox(
    mail: Annotated[Paths, Argument("THREAD", "A mailbox.")],
    *,
    rules: RulesFile,
    me: Me,
    out: Annotated[PathName, Option("A folder for the drafts.")],
    profiles: Annotated[PathName | None, Option("With --each: a table of clients.")] = None,
    match: Annotated[str | None, Option("Its column to look for in a thread.", metavar="FIELD")] = None,
    knowledge: Knowledge = (),
    learned: LearnedFolder = None,
    options: DraftOptions | None = None,
    progress: bool = False,
) -> DraftMailboxResult:
    """Drafts go into the folder `out` one by one. A later run adds to it, and replaces none.

    `profiles` is a table of clients, and a thread is joined to the one whose value of the column `match` it holds.
    """
    require_reply_extra()
    from lmgraft.jobs.reply.clients import Clients, Match
    from lmgraft.jobs.reply.conversation import conversation_of, exchanged, is_ours
    from lmgraft.jobs.reply.mail.threads import read_threads

    book, ours, out, paths = read_rules(Path(rules)), addresses(me), Path(out), list(map(Path, each_path(mail)))
    if not ours:
        raise InputError("--me is missing; give your address, so that your own messages are known.")
    if (profiles is None) != (match is None):
        raise InputError("--profiles and --match go together; give both, as in --profiles clients.csv --match policy.")
    clients = Clients(Path(profiles), match) if profiles and match else None
    _check_folder(out, paths)
    drafter = drafter_for(options, learned, knowledge)

    from lmgraft.report.pages import render
    from lmgraft.training.progress import progress_display

    drafts, listed, failed, answered, earlier = list[MailboxDraft](), list[dict](), list[str](), 0, 0
    with progress_display(progress) as show:
        for thread in read_threads(paths, lambda error: failed.append(str(error))):
            if not (sent := exchanged(thread)[-MOST_MESSAGES:]) or is_ours(sent[-1], ours):
                answered += 1
                continue
            name = _file_name(sent[-1])
            file, record = out / f"{name}.eml", out / RECORDS / f"{name}.json"
            if file.exists() or record.exists() or thread[-1].draft:
                earlier += 1
                listed += _recorded(record, failed)
                continue
            conversation = conversation_of(sent, ours)
            if conversation.needs_no_reply:
                answered += 1
                continue
            if len(conversation.attachments) > MOST_ATTACHMENTS:
                failed.append(f"{sent[-1].source}: the thread has over {MOST_ATTACHMENTS} attachments.")
                continue
            show("Drafting", None, f"{len(drafts):,} done")
            client = clients.match(sent) if clients else Match(Profile({}))
            result = drafter.draft(conversation, client.profile, book, doubts=[client.doubt] if client.doubt else [])
            draft = MailboxDraft(
                file=file.name,
                subject=sent[-1].subject,
                sender=sent[-1].sender,
                message=" ".join(conversation.unanswered),
                client=client.value,
                doubtful=client.doubt is not None,
                draft=result,
            )
            _claim(out, drafter.options, [Path(rules), *map(Path, filter(None, [profiles]))])
            _save(file, as_mail(result, conversation, me))
            _save(record, json.dumps(asdict(draft)).encode())
            drafts.append(draft)
            listed.append(asdict(draft))
    _claim(out, drafter.options, [Path(rules)])
    listed.sort(key=lambda each: (each["draft"].get("outcome") != "urgent", not each["doubtful"]))
    _save(out / REVIEW, render(__package__, "review.html", drafts=listed, failed=failed, answered=answered).encode())
    return DraftMailboxResult(
        out=str(out), review=str(out / REVIEW), drafts=drafts, answered=answered, already_drafted=earlier, failed=failed
    )


def _check_folder(out: Path, mailbox: Sequence[Path]) -> None:
    if any(out.resolve().is_relative_to(path.resolve()) for path in mailbox):
        raise InputError(f"--out {out} is inside the mailbox; choose a folder beside it.")
    if (read_manifest(out) or {}).get("kind") != KIND:
        if read_manifest(out):
            raise InputError(f"{out} holds another kind of result; choose another --out.")
        check_output(out, overwrite=False, inputs=mailbox)


def _claim(out: Path, options: DraftOptions, inputs: Sequence[Path]) -> None:
    """The manifest lists no draft, so that no other command's --overwrite removes one."""
    if read_manifest(out) is None:
        with writing(out):
            out.mkdir(parents=True, exist_ok=True)
            write_manifest(out, kind=KIND, options=asdict(options), inputs=inputs)


def _file_name(message: Message) -> str:
    identity = repr((message.id, message.sender, message.date, message.subject, message.body))
    return f"{'-'.join(terms(message.subject))[:40] or 'reply'}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"


def _recorded(record: Path, failed: list[str]) -> list[dict]:
    try:
        return [json.loads(record.read_bytes())] if record.exists() else []
    except (OSError, ValueError):
        failed.append(f"{record} is damaged; remove it and its draft to have that written again.")
        return []


def _save(path: Path, content: bytes) -> None:
    with OutputFiles(paths=[path], overwrite=True, is_ours=lambda _: True).staged() as (staged,):
        staged.write_bytes(content)
