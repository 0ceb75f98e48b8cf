"""`reply learn`."""

import time
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

from lmgraft.errors import InputError
from lmgraft.files.manifest import write_manifest
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.reply.clean import require_reply_extra
from lmgraft.jobs.reply.house import KIND, House
from lmgraft.jobs.reply.options import LearnOptions, LearnResult, Me, RulesFile
from lmgraft.jobs.reply.rules_file import read_rules
from lmgraft.jobs.reply.thread import addresses
from lmgraft.options import Argument, Out, Overwrite
from lmgraft.text.corpus import Paths, each_path

FEWEST_THREADS, MOST_REPLIES, PROPOSED = 5, 20_000, "proposed-rules.yaml"


def learn_replies(
    mailbox: Annotated[Paths, Argument("MAILBOX", "Past threads, with your replies.")],
    *,
    out: Out,
    rules: RulesFile,
    me: Me,
    options: LearnOptions | None = None,
    overwrite: Overwrite = False,
) -> LearnResult:
    """Learn the team's greeting, wording and order of asks, and propose rules for asks that recur."""
    started, options, out = time.monotonic(), options or LearnOptions(), Path(out)
    require_reply_extra()
    paths, ours, warnings = list(map(Path, each_path(mailbox))), addresses(me), list[str]()
    if not ours:
        raise InputError("--me is missing; give your address, so that your own messages are known.")
    book = read_rules(Path(rules))
    require_model_folder(options.encoder)
    check_output(out, overwrite=overwrite, inputs=paths)

    from lmgraft.jobs.reply.mail.threads import read_threads
    from lmgraft.jobs.reply.sent import order_accuracies, precedence, sent_replies, style_of

    threads = read_threads(paths, lambda error: warnings.append(f"Skipped: {error}"))
    replies = list(islice(sent_replies(threads, book, ours), MOST_REPLIES))
    if (count := len({each.thread for each in replies})) < FEWEST_THREADS:
        raise InputError(
            f"{count} threads have a reply of yours, and {FEWEST_THREADS} are needed; give more mail, and check --me."
        )

    from lmgraft.jobs.reply.encoders import SentenceEncoder
    from lmgraft.jobs.reply.proposals import proposals, write_proposals
    from lmgraft.models.hardware import choose_device

    languages = sorted({each.language for each in replies}) if options.style else []
    styles = {name: style_of([each for each in replies if each.language == name], book) for name in languages}
    proposed = list(proposals(replies, SentenceEncoder(options.encoder, choose_device(options.device))))
    with staged_output(out, overwrite=overwrite) as stage:
        House(before=precedence(replies), styles=styles).save(stage.folder)
        if proposed:
            write_proposals(stage.folder / PROPOSED, proposed)
        inputs = [path for path in [*paths, Path(rules)] if path.is_file()]
        write_manifest(stage.folder, kind=KIND, options=asdict(options), inputs=inputs, models=[options.encoder])
    choices, accuracy, in_order = order_accuracies(replies, book)
    return LearnResult(
        out=str(out),
        replies=len(replies),
        choices=choices,
        validation_accuracy=accuracy,
        rule_order_accuracy=in_order,
        style_sentences=sum(len(each.sentences) for each in styles.values()) if options.style else None,
        proposals=proposed,
        seconds=time.monotonic() - started,
        warnings=warnings,
    )
