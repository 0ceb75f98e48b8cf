"""`lmgraft reply`. Each command has a file of its own for its function; this one prints their results."""

from lmgraft.console.commands import Commands, Variant
from lmgraft.console.printing import figure, print_table, print_text, print_warnings
from lmgraft.jobs.reply.clean import SEPARATOR, clean_mail, cleaned_texts
from lmgraft.jobs.reply.evaluate import evaluate_replies
from lmgraft.jobs.reply.learn import PROPOSED, learn_replies
from lmgraft.jobs.reply.mailbox import draft_mailbox
from lmgraft.jobs.reply.options import (
    CheckRulesResult,
    DraftMailboxResult,
    DraftResult,
    EvaluateRepliesResult,
    LearnResult,
)
from lmgraft.jobs.reply.thread import check_rules, draft_reply

app = Commands("Draft an underwriter's replies. Nothing is sent.")


@app.printer_of(clean_mail, "clean", streams=True)
def _print_cleaned(mail: str, keep_signature: bool) -> None:
    """Show a message without its headers, quotes, signature and disclaimer.

    \b
    Example:
      lmgraft reply clean reply/message.eml
    """
    for number, text in enumerate(cleaned_texts(mail, keep_signature)):
        print_text(SEPARATOR.lstrip() * (number > 0) + text)


def _print_mailbox(result: DraftMailboxResult) -> None:
    print_warnings(result.failed)
    print_warnings(f"urgent, for a person: {each.file}" for each in result.drafts if each.draft.outcome == "urgent")
    print_text(
        f"Drafts: {len(result.drafts):,}, of which {sum(each.doubtful for each in result.drafts):,} with a doubtful "
        f"client and {sum(bool(each.draft.questions) for each in result.drafts):,} with questions for you to answer. "
        f"Skipped: {result.answered:,} that await no reply, {result.already_drafted:,} drafted before, "
        f"{len(result.failed):,} unreadable.\nReview them in {result.review}."
    )


@app.printer_of(
    draft_reply,
    "draft",
    variant=Variant("each", "Draft for every thread that awaits a reply.", draft_mailbox, _print_mailbox, strict=True),
)
def _print_draft(result: DraftResult) -> None:
    """Draft a reply that answers the broker and asks for what is still missing.

    \b
    Examples:
      lmgraft reply draft reply/message.eml --rules reply/rules.yaml --profile reply/profile.yaml \\
        --knowledge reply/guide.md --out draft.eml
      lmgraft reply draft reply/mail.mbox --each --rules reply/rules.yaml --me @example.org \\
        --profiles reply/clients.csv --match policy --out drafts
    """
    print_text(result.text)
    notes = [
        *(
            f"Asked for {each.id}, worded by the {each.written_by}. {each.reason} [{each.evidence}]"
            for each in result.details
        ),
        *(f"Not asked for {each.id}, as it came: {each.evidence}" for each in result.supplied),
        *(f"Answered from {each.source}: {each.question}" for each in result.answers),
        *(f"For you to answer: {question}" for question in result.questions),
        *(f"Check: {note}" for note in result.check),
        *[f"Not dealt with: {' '.join(result.unaccounted)}"] * bool(result.unaccounted),
    ]
    if notes:
        print_text("\n--- Notes for you, which are not part of the draft\n" + "\n".join(notes))


@app.printer_of(check_rules, "check-rules", failed=lambda result: result.failures > 0)
def _print_examples(result: CheckRulesResult) -> None:
    """Check a rules file, and try its examples. Exits with 1 if one fails.

    \b
    Example:
      lmgraft reply check-rules reply/rules.yaml
    """
    for each in result.examples:
        verdict = "ok   " if each.fired == each.expected else "WRONG"
        print_text(f"{verdict} {each.rule} {'fires' if each.fired else 'does not fire'} on: {each.sentence}")
    print_text(f"Rules: {result.rules}. Examples: {len(result.examples)}, of which {result.failures} failed.")
    print_warnings(f"rule {rule} has no examples" for rule in result.untried)


@app.printer_of(learn_replies, "learn")
def _print_learning(result: LearnResult) -> None:
    """Learn from sent replies how to greet, ask and order, and propose rules.

    \b
    Example:
      lmgraft reply learn reply/mail.mbox --rules reply/rules.yaml --me @example.org --out house
    """
    print_text(f"Learnt from {result.replies:,} replies.")
    if result.choices:
        print_text(
            f"Of {result.choices:,} choices of the next ask, the order learnt from other threads foresees "
            f"{result.validation_accuracy:.0%}, and the rules' order {result.rule_order_accuracy:.0%}."
        )
    if result.style_sentences:
        print_text(f"Asks with a wording of your own: {result.style_sentences:,}.")
    for each in result.proposals:
        print_text(f"Asked in {each.threads:,} threads, and in no rule: {each.ask}")
    if result.proposals:
        print_text(f"Rules for those are proposed in {PROPOSED}; copy the ones that you accept.")
    print_text(f"Draft with --learned {result.out}.")


@app.printer_of(evaluate_replies, "evaluate")
def _print_scores(result: EvaluateRepliesResult) -> None:
    """Score drafts against threads whose missing items you have listed.

    \b
    Example:
      lmgraft reply evaluate reply/cases.jsonl --rules reply/rules.yaml
    """
    for case in result.cases:
        mistakes = {"missed": case.missed, "needless": case.extra, "invented": case.invented, "wrongly": case.misjudged}
        for kind, found in (mistakes | {"misanswered": case.misanswered, "misnamed": case.misnamed}).items():
            if found:
                print_text(f"{case.id}: {kind} {', '.join(found)}")
    shares = [result.recall, result.precision, result.answered_rightly, result.exactly_right]
    print_table(
        ["Cases", "Recall", "Precision", "Answered", "Exactly right", "Invented", "Seconds each"],
        [
            [
                str(len(result.cases)),
                *(figure(x, ".1%") for x in shares),
                str(result.invented),
                f"{result.mean_seconds:.1f}",
            ]
        ],
    )
