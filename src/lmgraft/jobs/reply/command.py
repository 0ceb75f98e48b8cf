"""`lmgraft reply`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Arithmetic,
    Device,
    Json,
    Minutes,
    Overwrite,
    Seed,
    Steps,
    Track,
    TrustRemoteCode,
    figure,
    print_json,
    print_table,
    print_text,
    print_warnings,
)
from lmgraft.errors import InputError
from lmgraft.jobs.reply.options import DraftMailboxResult, DraftOptions, DraftResult, LearnOptions

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Draft an underwriter's replies. Nothing is sent.")

Me = Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Yours, or @your.domain. Repeatable.")]
Learned = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of `reply learn`.")]
Writer = Annotated[str, typer.Option(help="The causal model that writes.")]
Template = Annotated[bool, typer.Option("--template", help="Use the rules' own wording, and no model to write.")]
Entailment = Annotated[str, typer.Option(metavar="MODEL", help="It judges the rules.")]
Encoder = Annotated[str, typer.Option(metavar="MODEL", help="It gives sentence vectors.")]
Answerer = Annotated[str, typer.Option(metavar="MODEL", help="It finds what the thread supplies.")]


@app.command(no_args_is_help=True)
def clean(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=".eml, .msg, mbox, pasted text, or a folder.")],
    keep_signature: Annotated[bool, typer.Option("--keep-signature", help="Remove only quotes.")] = False,
    as_json: Json = False,
) -> None:
    """Show a message without its headers, quotes, signature and disclaimer.

    \b
    Example:
      lmgraft reply clean reply/message.eml
    """
    from lmgraft.jobs.reply.clean import SEPARATOR, cleaned_texts

    if as_json:
        print_json(lmgraft.clean_mail(file, keep_signature=keep_signature))
        return
    for number, text in enumerate(cleaned_texts(file, keep_signature)):
        print_text(SEPARATOR.lstrip() * (number > 0) + text)


@app.command(no_args_is_help=True)
def draft(
    thread: Annotated[list[Path], typer.Argument(metavar="THREAD", help="Its messages, or with --each a mailbox.")],
    rules: Annotated[Path, typer.Option(help="The company's rules, in YAML.")],
    profile: Annotated[Path | None, typer.Option(help="The client's: JSON, YAML or a CSV row.")] = None,
    attach: Annotated[list[Path] | None, typer.Option(help="A further form, photo or document. Repeatable.")] = None,
    out: Annotated[Path | None, typer.Option(help="The .eml file to write, or with --each a folder.")] = None,
    each: Annotated[bool, typer.Option("--each", help="Draft for every thread that awaits a reply.")] = False,
    profiles: Annotated[Path | None, typer.Option(help="With --each: a table of clients.")] = None,
    match: Annotated[str | None, typer.Option(metavar="FIELD", help="Its column to look for in a thread.")] = None,
    me: Me = None,
    learned: Learned = None,
    model: Writer = DraftOptions.model,
    template: Template = DraftOptions.template,
    entailment: Entailment = DraftOptions.entailment,
    encoder: Encoder = DraftOptions.encoder,
    answerer: Answerer = DraftOptions.answerer,
    seed: Seed = DraftOptions.seed,
    device: Device = DraftOptions.device,
    overwrite: Overwrite = False,
    trust_remote_code: TrustRemoteCode = False,
    as_json: Json = False,
) -> None:
    """Draft a reply that asks for what is still missing.

    \b
    Examples:
      lmgraft reply draft reply/message.eml --rules reply/rules.yaml --profile reply/profile.yaml --out draft.eml
      lmgraft reply draft reply/mail.mbox --each --rules reply/rules.yaml --me @example.org \\
        --profiles reply/clients.csv --match policy --out drafts
    """
    options = DraftOptions(
        model=model,
        template=template,
        entailment=entailment,
        encoder=encoder,
        answerer=answerer,
        seed=seed,
        device=device,
    )
    if each:
        for flag, given in (("--profile", profile), ("--attach", attach), ("--overwrite", overwrite)):
            if given:
                raise InputError(f"{flag} is for one thread; leave it out with --each.")
        if not (out and me):
            raise InputError(f"--each needs {'--me, your address' if out else '--out, a folder for the drafts'}.")
        found = lmgraft.draft_mailbox(
            thread,
            rules=rules,
            me=me,
            out=out,
            profiles=profiles,
            match=match,
            learned=learned,
            options=options,
            trust_remote_code=trust_remote_code,
            progress=True,
        )
        (print_json if as_json else _print_mailbox)(found)
        return
    if profiles or match:
        raise InputError("--profiles and --match are for a mailbox; add --each, or give one client with --profile.")
    result = lmgraft.draft_reply(
        thread,
        rules=rules,
        profile=profile,
        attach=attach or (),
        me=me or (),
        learned=learned,
        out=out,
        options=options,
        overwrite=overwrite,
        trust_remote_code=trust_remote_code,
    )
    (print_json if as_json else _print_draft)(result)


def _print_draft(result: DraftResult) -> None:
    print_text(result.text)
    notes = [
        *(
            f"Asked for {each.id}, worded by the {each.written_by}. {each.reason} [{each.evidence}]"
            for each in result.details
        ),
        *(f"Not asked for {each.id}, as it came: {each.evidence}" for each in result.supplied),
        *(f"No rule answers: {question}" for question in result.questions),
        *(f"Check: {note}" for note in result.check),
    ]
    if notes:
        print_text("\n--- Notes for you, which are not part of the draft\n" + "\n".join(notes))


def _print_mailbox(result: DraftMailboxResult) -> None:
    print_warnings(result.failed)
    print_text(
        f"Drafts: {len(result.drafts):,}, of which {sum(each.doubtful for each in result.drafts):,} with a doubtful "
        f"client and {sum(bool(each.draft.questions) for each in result.drafts):,} with questions for you to answer. "
        f"Skipped: {result.answered:,} answered or automatic, {result.already_drafted:,} drafted before, "
        f"{len(result.failed):,} unreadable.\nReview them in {result.review}."
    )


@app.command(no_args_is_help=True)
def check_rules(
    rules: Annotated[Path, typer.Argument(metavar="RULES", help="The company's rules, in YAML.")],
    entailment: Entailment = DraftOptions.entailment,
    encoder: Encoder = DraftOptions.encoder,
    device: Device = DraftOptions.device,
    as_json: Json = False,
) -> None:
    """Check a rules file, and try its examples. Exits with 1 if one fails.

    \b
    Example:
      lmgraft reply check-rules reply/rules.yaml
    """
    result = lmgraft.check_rules(rules, options=DraftOptions(entailment=entailment, encoder=encoder, device=device))
    if as_json:
        print_json(result)
    else:
        for each in result.examples:
            verdict = "ok   " if each.fired == each.expected else "WRONG"
            print_text(f"{verdict} {each.rule} {'fires' if each.fired else 'does not fire'} on: {each.sentence}")
        print_text(f"Rules: {result.rules}. Examples: {len(result.examples)}, of which {result.failures} failed.")
        print_warnings(f"rule {rule} has no examples" for rule in result.untried)
    raise typer.Exit(1 if result.failures else 0)


@app.command(no_args_is_help=True)
def learn(
    mailbox: Annotated[list[Path], typer.Argument(metavar="MAILBOX", help="Mail, or folders of labelled dialogues.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    rules: Annotated[Path | None, typer.Option(help="The company's rules, in YAML.")] = None,
    me: Me = None,
    style: Annotated[bool, typer.Option("--style", help="Also learn the house style.")] = LearnOptions.style,
    model: Writer = LearnOptions.model,
    encoder: Encoder = LearnOptions.encoder,
    minutes: Minutes = LearnOptions.minutes,
    steps: Steps = LearnOptions.steps,
    seed: Seed = LearnOptions.seed,
    device: Device = LearnOptions.device,
    precision: Arithmetic = LearnOptions.precision,
    overwrite: Overwrite = False,
    trust_remote_code: TrustRemoteCode = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Learn from sent replies in which order to ask, and in which words.

    \b
    Example:
      lmgraft reply learn reply/mail.mbox --rules reply/rules.yaml --me @example.org --style --out house
    """
    options = LearnOptions(
        style=style,
        model=model,
        encoder=encoder,
        minutes=minutes,
        steps=steps,
        seed=seed,
        device=device,
        precision=precision,
    )
    result = lmgraft.track(lmgraft.learn_replies, track)(
        mailbox,
        out=out,
        rules=rules,
        me=me or (),
        options=options,
        overwrite=overwrite,
        trust_remote_code=trust_remote_code,
        progress=True,
    )
    if as_json:
        print_json(result)
        return
    print_warnings(result.warnings)
    print_text(
        f"Learnt from {result.choices:,} choices. On held-out threads the planner picks the next item "
        f"{result.validation_accuracy:.0%} of the time, and the rules' order {result.rule_order_accuracy:.0%}."
    )
    if result.style_sentences:
        print_text(f"The house style is from {result.style_sentences:,} sentences.")
    print_text(f"Draft with --learned {result.out}.")


@app.command(no_args_is_help=True)
def evaluate(
    cases: Annotated[Path, typer.Argument(metavar="CASES", help="JSONL: thread, asks, profile, attach, rules.")],
    rules: Annotated[Path | None, typer.Option(help="For the cases that name none.")] = None,
    me: Me = None,
    learned: Learned = None,
    model: Writer = DraftOptions.model,
    template: Template = DraftOptions.template,
    entailment: Entailment = DraftOptions.entailment,
    encoder: Encoder = DraftOptions.encoder,
    answerer: Answerer = DraftOptions.answerer,
    seed: Seed = DraftOptions.seed,
    device: Device = DraftOptions.device,
    trust_remote_code: TrustRemoteCode = False,
    as_json: Json = False,
) -> None:
    """Score drafts against threads whose missing items you have listed.

    \b
    Example:
      lmgraft reply evaluate reply/cases.jsonl --rules reply/rules.yaml
    """
    options = DraftOptions(
        model=model,
        template=template,
        entailment=entailment,
        encoder=encoder,
        answerer=answerer,
        seed=seed,
        device=device,
    )
    result = lmgraft.evaluate_replies(
        cases,
        rules=rules,
        me=me or (),
        learned=learned,
        options=options,
        trust_remote_code=trust_remote_code,
        progress=True,
    )
    if as_json:
        print_json(result)
        return
    for case in result.cases:
        for kind, found in (("missed", case.missed), ("needless", case.extra), ("invented", case.invented)):
            if found:
                print_text(f"{case.id}: {kind} {', '.join(found)}")
    shares = [result.recall, result.precision, result.asks_in_text, result.model_written]
    print_table(
        ["Cases", "Recall", "Precision", "In the text", "By the model", "Invented", "Seconds each"],
        [
            [
                str(len(result.cases)),
                *(figure(x, ".1%") for x in shares),
                str(result.invented),
                f"{result.mean_seconds:.1f}",
            ]
        ],
    )
