"""`reply draft` for one thread, and `reply check-rules`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from email.utils import parseaddr
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from lmgraft.errors import InputError, require, require_utf8
from lmgraft.files.lines import open_bytes
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.reply.clean import require_reply_extra
from lmgraft.jobs.reply.house import PLANNER, House, read_house
from lmgraft.jobs.reply.mail.message import Attachment
from lmgraft.jobs.reply.options import (
    CheckRulesOptions,
    CheckRulesResult,
    DraftOptions,
    DraftResult,
    Example,
    Knowledge,
    LearnedFolder,
    Me,
    RulesFile,
)
from lmgraft.jobs.reply.phrases import PHRASES
from lmgraft.jobs.reply.profiles import Profile, read_profile
from lmgraft.jobs.reply.rules import FieldTest, Rules, leaves
from lmgraft.jobs.reply.rules_file import read_rules
from lmgraft.options import (
    Argument,
    Option,
    Overwrite,
    PathName,
)
from lmgraft.text.corpus import Paths, each_path

if TYPE_CHECKING:
    from lmgraft.jobs.reply.conversation import Conversation
    from lmgraft.jobs.reply.drafting import Drafter
    from lmgraft.jobs.reply.migration import Planner


MOST_MESSAGES, MOST_ATTACHMENTS = 200, 200


def draft_reply(
    mail: Annotated[Paths, Argument("THREAD", "Its messages, or with --each a mailbox.")],
    *,
    rules: RulesFile,
    profile: Annotated[PathName | None, Option("The client's: JSON, YAML or a CSV row.")] = None,
    attach: Annotated[Paths, Option("A further form, photo or document. Repeatable.")] = (),
    me: Me = (),
    knowledge: Knowledge = (),
    learned: LearnedFolder = None,
    out: Annotated[PathName | None, Option("The .eml file to write, or with --each a folder.")] = None,
    options: DraftOptions | None = None,
    overwrite: Overwrite = False,
) -> DraftResult:
    """Draft the reply to the last message of `mail`, and save it as the .eml file `out`. Nothing is sent.

    `me` has our addresses; by default we are whoever the last message went to.
    """
    require_reply_extra()
    from lmgraft.jobs.reply.mail.outgoing import is_untouched_draft

    def is_ours(path: Path) -> bool:
        if not is_untouched_draft(path):
            raise InputError(f"{path} is an edited draft or another file, and is kept; move it or change --out.")
        return True

    book = read_rules(Path(rules))
    conversation, client = read_case(mail, attach, profile, book, me)
    files = None if out is None else OutputFiles(paths=[Path(out)], overwrite=overwrite, is_ours=is_ours)
    if files:
        require(files.paths[0].suffix.lower() == ".eml", "--out", str(out), "a file name that ends in .eml")
        files.check(map(Path, [*each_path(mail), *each_path(attach)]))
    result = drafter_for(options, learned, knowledge).draft(conversation, client, book)
    if files:
        with files.staged() as (staged,):
            staged.write_bytes(as_mail(result, conversation, me))
    return result


def check_rules(
    rules: Annotated[PathName, Argument("RULES", "The company's rules, in YAML.")],
    *,
    options: CheckRulesOptions | None = None,
) -> CheckRulesResult:
    """Read a rules file, and try each rule's statements on its examples. Its tests of fields are taken as met."""
    require_reply_extra()
    book = read_rules(Path(rules))
    stated = [rule for rule in book.rules if any(isinstance(each, str) for each in leaves(rule.when))]
    examples = []
    if tried := [rule for rule in stated if rule.examples]:
        from lmgraft.jobs.reply.judging import fires_on
        from lmgraft.jobs.reply.readers import Readers

        readers = Readers(DraftOptions(**asdict(options)) if options else DraftOptions())
        examples = [
            Example(rule=rule.id, sentence=text, expected=expected, fired=fires_on(rule.when, text, readers))
            for rule in tried
            for text, expected in rule.examples
        ]
    return CheckRulesResult(
        rules=len(book.rules),
        examples=examples,
        failures=sum(each.fired != each.expected for each in examples),
        untried=[rule.id for rule in stated if not rule.examples],
    )


def read_case(
    thread: Paths, attach: Paths, profile: PathName | None, rules: Rules, me: str | Sequence[str]
) -> tuple["Conversation", Profile]:
    from lmgraft.jobs.reply.conversation import conversation_of
    from lmgraft.jobs.reply.mail.reading import read_messages
    from lmgraft.jobs.reply.mail.threads import in_order

    messages = []
    for path in each_path(thread):
        for message in read_messages(Path(path)):
            messages.append(message)
            if len(messages) > MOST_MESSAGES:
                raise InputError(f"{path} takes the thread past {MOST_MESSAGES} messages; for a mailbox, add --each.")
    if not messages:
        raise InputError("no message was given; name at least one file.")
    conversation = conversation_of(in_order(messages), addresses(me), list(_attached(map(Path, each_path(attach)))))
    if len(conversation.attachments) > MOST_ATTACHMENTS:
        raise InputError(f"the thread has over {MOST_ATTACHMENTS} attachments; leave out its earlier messages.")
    tested = [each.field for rule in rules.rules for each in leaves(rule.when) if isinstance(each, FieldTest)]
    expected = [*rules.required, *tested, "name"][0]
    return conversation, Profile({}) if profile is None else read_profile(Path(profile), expected)


def drafter_for(options: DraftOptions | None, learned: PathName | None, knowledge: Paths) -> "Drafter":
    options = options or DraftOptions()
    for name in (options.reranker, options.entailment, options.encoder, options.answerer):
        require_model_folder(name)
    from lmgraft.jobs.reply.knowledge import read_knowledge

    house: House | Planner
    if learned is not None and Path(learned, PLANNER).is_file():
        from lmgraft.jobs.reply.migration import read_planner

        house = read_planner(Path(learned), options.encoder)
    else:
        house = House() if learned is None else read_house(Path(learned))
    entries = read_knowledge(map(Path, each_path(knowledge)))

    from lmgraft.jobs.reply.drafting import Drafter

    return Drafter(options, house, entries)


def addresses(me: str | Sequence[str]) -> list[str]:
    given = [me] if isinstance(me, str) else list(me)
    require_utf8("--me", "".join(given))
    found = [(each.strip() if each.strip().startswith("@") else parseaddr(each)[1]).lower() for each in given]
    for each, address in zip(given, found, strict=True):
        require("@" in address, "--me", each, "an address, or a domain such as @example.com")
    return found


def as_mail(draft: DraftResult, conversation: "Conversation", me: str | Sequence[str]) -> bytes:
    from lmgraft.jobs.reply.mail.outgoing import draft_bytes, with_original

    sender = next((each for each in ([me] if isinstance(me, str) else me) if not each.strip().startswith("@")), "")
    text = with_original(draft.text, conversation.answered, PHRASES[draft.language].wrote)
    return draft_bytes(text, conversation.answered, sender=sender, copied=conversation.copied)


def _attached(paths: Iterable[Path]) -> Iterable[Attachment]:
    from lmgraft.jobs.reply.mail.limits import MAX_ATTACHMENT_BYTES

    for path in paths:
        if path.is_file() and path.stat().st_size > MAX_ATTACHMENT_BYTES:
            yield Attachment(name=path.name, problem=f"it is larger than {MAX_ATTACHMENT_BYTES // 10**6} MB")
        else:
            with open_bytes(path) as stream:
                yield Attachment(name=path.name, content=stream.read(MAX_ATTACHMENT_BYTES))
