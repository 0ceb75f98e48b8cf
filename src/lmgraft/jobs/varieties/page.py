"""The report of a comparison, and its matrices as CSV."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from lmgraft.files.spreadsheet import write_spreadsheet
from lmgraft.jobs.varieties.options import CompareVarietiesResult
from lmgraft.models.smoothed import Floats
from lmgraft.report.pages import render
from lmgraft.report.plots import data_uri

REPORT = "report.html"
LONGEST_LABEL = 24  # characters


def write_matrices(result: CompareVarietiesResult, folder: Path) -> None:
    for name in ("perplexity", "pld", "plr"):
        rows = zip(result.varieties, getattr(result, name), strict=True)
        cells = ([variety, *(f"{value:.4f}" for value in row)] for variety, row in rows)
        write_spreadsheet(folder / f"{name}.csv", [[name, *result.varieties], *cells])


def write_page(result: CompareVarietiesResult, points: Sequence[Floats], folder: Path) -> None:
    labels = [name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…" for name in result.varieties]
    # A name stays text: no $ begins a formula, and the browser's fonts draw any script.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        tree, places = _tree(np.array(result.pld), labels), _map(points, labels)
    logs = {name: np.log(getattr(result, name)) for name in ("perplexity", "pld", "plr")}
    shades = {name: (each - each.min()) / max(np.ptp(each), 1e-9) for name, each in logs.items()}
    shades["plr"] = logs["plr"] / max(np.abs(logs["plr"]).max(), 0.1)
    page = render(__package__, "varieties.html", result=result, shades=shades, tree=tree, map=places)
    (folder / REPORT).write_text(page, encoding="utf-8")


def _tree(pld: Floats, labels: list[str]) -> str:
    """Of what a pair's distance exceeds their own perplexities by, or a varied corpus would be far from all."""
    own = np.diag(pld)
    excess = (pld / ((own[:, None] + own) / 2) - 1).clip(min=0)
    figure = Figure(figsize=(7.5, 1 + 0.28 * len(labels)), layout="constrained")
    axes = figure.subplots()
    links = hierarchy.linkage(100 * squareform(excess, checks=False), "average")
    hierarchy.dendrogram(
        links, ax=axes, labels=labels, orientation="right", leaf_font_size=10, link_color_func=lambda _: "#1b6e4a"
    )
    axes.set(xlabel="PLD above the two varieties' own perplexity, in percent")
    axes.spines[["top", "right", "left"]].set_visible(False)
    return data_uri(figure)


def _map(points: Sequence[Floats], labels: list[str]) -> str:
    figure = Figure(figsize=(7.5, 5), layout="constrained")
    axes = figure.subplots()
    dots = [
        axes.scatter(
            own[:, 0], own[:, 1], s=14, alpha=0.65, linewidths=0, color=f"C{at % 10}", marker="o^sD"[at // 10 % 4]
        )
        for at, own in enumerate(points)
    ]
    figure.legend(dots[:20], labels[:20], loc="outside right upper", frameon=False, markerscale=1.8)
    axes.set(xticks=[], yticks=[])
    return data_uri(figure)
