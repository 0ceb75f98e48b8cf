"""A transfer's result in the terminal. The verdict comes last, where it is seen."""

from pathlib import Path

from lmgraft.console.printing import print_table, print_text
from lmgraft.jobs.grafting.outcome import TRANSLATORS, Report, TransferResult, compared
from lmgraft.jobs.grafting.report.verdict import account, shown, shown_size

LONGEST_REPLY = 200  # characters


def print_result(result: TransferResult) -> None:
    for label, sentence in account(result):
        print_text(f"{label}: {sentence}")
    if not (report := result.report):
        print_text(f"\nSaved in {result.out}")
        return
    _print_samples(report)
    _print_texts(report, compared(result))
    _print_scorecard(report)
    _print_translations(report)
    print_text(f"\nSaved in {result.out}; the report is {Path(result.out, 'report.html')}\n")
    if report.advice:
        print_text(report.advice.text)
    print_text(report.verdict)


def _print_samples(report: Report) -> None:
    print_text()
    for sample in () if report.translations else report.samples:
        print_text("Sample: " + " ".join(sample.transferred.split()))
    for replies in report.replies:
        first = replies.samples[0]
        print_text()
        for label, text in (("Asked", first.prompt), ("Before", first.untouched), ("After", first.transferred)):
            print_text(f"{label}: {' '.join(text.split())[:LONGEST_REPLY]}{'...' * (len(text) > LONGEST_REPLY)}")


def _print_translations(report: Report) -> None:
    for each in report.translations:
        print_text(f"\nUnseen sentences into {each.into}, unpicked:")
        for example in each.examples:
            print_text("  {text}\n    -> {translation}".format(**example))
    if rows := [
        [f"Into {each.into}", *(f"{100 * each.chrf[key]:.1f}" for key in TRANSLATORS), str(each.sentences)]
        for each in report.translations
    ]:
        print_text()
        print_table(["chrF", *TRANSLATORS.values(), "Sentences"], rows)


def _print_texts(report: Report, models: dict[str, str]) -> None:
    if not report.tests:
        return
    print_text()
    rows = (
        [Path(test.text).name, *(f"{test.bits_per_byte[key]:.3f}" for key in models), f"{test.overlap:.1%}"]
        for test in report.tests
    )
    print_table(["Bits per byte", *models.values(), "Overlap"], rows)
    print_text()
    for test in report.tests:
        print_text(f"{Path(test.text).name}: {test.verdict}")


def _print_scorecard(report: Report) -> None:
    rows = []
    for aspect in report.scorecard:
        rows.append([aspect.title, "", "", "", (aspect.mark or "unmeasured").upper()])
        for each in aspect.measures:
            figures = shown(each, each.untouched.score), shown(each, each.transferred.score)
            rows.append([f"  {each.label}", *figures, shown_size(each), each.mark])
    print_text()
    print_table(["Scorecard", "Base", "Transferred", "Size", ""], rows)
    print_text()
    for aspect in filter(lambda aspect: aspect.note, report.scorecard):
        print_text(f"{aspect.title}: {aspect.note}")
