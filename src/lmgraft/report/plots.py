"""Plots, as data URIs that a page can hold."""

import base64
import io
from typing import TYPE_CHECKING

from lmgraft.report.outcome import Training

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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


def data_uri(figure: "Figure") -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
