"""The report page and the model card of a transfer."""

from collections.abc import Mapping, Sequence
from typing import Any

from lmgraft.files.manifest import public_name
from lmgraft.jobs.grafting.outcome import Training, TransferResult, compared
from lmgraft.jobs.grafting.report.card import card_metadata
from lmgraft.jobs.grafting.report.verdict import account, shown
from lmgraft.report.pages import render
from lmgraft.report.plots import data_uri


def report_page(result: TransferResult, *, samples: bool = False) -> str:
    """One HTML file that needs no other. It is published with the model, and only `samples` quote the corpus."""
    return _render("report.html", result, samples=samples, curve=result.training and learning_curve(result.training))


def model_card(result: TransferResult, languages: Sequence[str], source_card: Mapping[str, Any]) -> str:
    """`source_card` is the metadata of the source model's card."""
    return _render("card.md", result, metadata=card_metadata(result, languages, source_card))


def learning_curve(training: Training) -> str:
    from matplotlib.figure import Figure  # a second to import, which a run without a report is spared

    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    axes = figure.subplots()
    seconds, bits = zip(*((point.seconds, point.bits_per_byte) for point in training.curve), strict=True)
    axes.plot(seconds, bits, marker="o", color="#1b6e4a", label="During training")
    axes.axhline(training.untouched_bits_per_byte, color="#777777", linestyle="--", label="Untouched")
    axes.set(xlabel="Seconds since the start", ylabel="Validation bits per byte", xlim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return data_uri(figure)


def _render(template: str, result: TransferResult, **more: object) -> str:
    files = result.corpus.files if result.corpus else [result.words.vectors] if result.words else []
    values = {"result": result, "account": account(result), "models": compared(result), "files": files}
    return render(__package__, template, source=public_name(result.model), shown=shown, **values, **more)
