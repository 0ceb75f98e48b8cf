"""`reply learn`."""

import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from lmgraft.errors import InputError
from lmgraft.files.manifest import write_manifest
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output import check_output, staged_output
from lmgraft.jobs.reply.clean import require_reply_extra
from lmgraft.jobs.reply.learned import KIND, PLANNER, STYLE
from lmgraft.jobs.reply.options import LearnOptions, LearnResult, Me
from lmgraft.jobs.reply.rules_file import read_rules
from lmgraft.jobs.reply.thread import addresses
from lmgraft.options import (
    Argument,
    Option,
    Out,
    Overwrite,
    PathName,
    TrustRemoteCode,
)
from lmgraft.text.corpus import Paths, each_path

FEWEST_THREADS, FEWEST_SENTENCES = 5, 10


def learn_replies(
    mailbox: Annotated[Paths, Argument("MAILBOX", "Mail, or folders of labelled dialogues.")],
    *,
    out: Out,
    rules: Annotated[PathName | None, Option("The company's rules, in YAML.")] = None,
    me: Me = (),
    options: LearnOptions | None = None,
    overwrite: Overwrite = False,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> LearnResult:
    """Learn in which order the team raises items, from its mail or from folders of Schema-Guided Dialogue."""
    started, options, out = time.monotonic(), options or LearnOptions(), Path(out)
    require_reply_extra()
    paths, ours, warnings = list(map(Path, each_path(mailbox))), addresses(me), list[str]()
    labelled = bool(paths) and all((path / "schema.json").is_file() for path in paths)
    if labelled and options.style:
        raise InputError("--style is learnt from mail, and these are dialogues; leave it out.")
    if not labelled and not (rules and ours):
        raise InputError("learning from mail needs --rules and --me, to tell what your own replies ask for.")
    needs = read_rules(Path(rules)).every_need() if rules else []
    for name in (options.model, options.encoder):
        require_model_folder(name)
    check_output(out, overwrite=overwrite, inputs=paths)

    import torch
    from safetensors.torch import save_file

    from lmgraft.jobs.reply.choices import from_dialogues, from_threads
    from lmgraft.jobs.reply.encoders import SentenceEncoder
    from lmgraft.jobs.reply.learning import fit_planner, fit_style
    from lmgraft.jobs.reply.mail.threads import read_threads
    from lmgraft.models.loading import load_pretrained
    from lmgraft.training.progress import running

    threads = read_threads(paths, lambda error: warnings.append(f"Skipped: {error}"))
    examples = from_dialogues(paths) if labelled else from_threads(threads, needs, ours)
    if (count := len({choice.group for choice in examples.choices})) < FEWEST_THREADS:
        raise InputError(
            f"{count} threads have a reply that asks for two or more items, and learning needs {FEWEST_THREADS}; "
            "give more mail, and check --me and --rules."
        )
    if options.style and len(examples.sentences) < FEWEST_SENTENCES:
        raise InputError(
            f"{len(examples.sentences)} sentences ask for one item and name no one, and --style needs "
            f"{FEWEST_SENTENCES}; give more mail."
        )
    with running(options, started, progress) as run, staged_output(out, overwrite=overwrite) as stage:
        # The planner is so small that it stays on the processor.
        small = replace(run.share(0.3 if options.style else 1), device=torch.device("cpu"), precision=torch.float32)
        encoder = SentenceEncoder(options.encoder, run.device)
        planner, accuracy, in_order = fit_planner(examples.choices, encoder, replace(small, steps=run.steps))
        save_file(planner.state_dict(), stage.folder / PLANNER)
        words = None
        if options.style:
            model = load_pretrained(options.model, device=run.device, trust_remote_code=trust_remote_code)
            words = fit_style(model, examples.sentences, stage.folder / STYLE, run)
        inputs = [path for path in [*paths, *map(Path, filter(None, [rules]))] if path.is_file()]
        models = [options.encoder, options.model if options.style else None]
        stage.untrained = run.starved.is_set()
        write_manifest(
            stage.folder, kind=KIND, options=asdict(options), inputs=inputs, models=models, house_leads=words
        )
    return LearnResult(
        out=str(out),
        choices=len(examples.choices),
        validation_accuracy=accuracy,
        rule_order_accuracy=in_order,
        style_sentences=len(examples.sentences) if options.style else None,
        seconds=run.seconds_used,
        warnings=warnings,
    )
