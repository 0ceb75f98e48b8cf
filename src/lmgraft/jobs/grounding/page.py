"""The report of `analogies evaluate`."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from lmgraft.jobs.grounding.hypothesis import WIKIPEDIA
from lmgraft.jobs.grounding.options import EvaluateAnalogiesResult
from lmgraft.report.pages import render
from lmgraft.report.plots import data_uri


def page(result: EvaluateAnalogiesResult) -> str:
    names = sorted(WIKIPEDIA.keys() & result.hypothesis.far_p_at_1.keys(), key=WIKIPEDIA.__getitem__)
    return render(__package__, "analogies.html", result=result, plot=_plot(result, names) if names else None)


def _plot(result: EvaluateAnalogiesResult, names: list[str]) -> str:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes, sizes = figure.subplots(), [WIKIPEDIA[name] for name in names]
    near, far = ([row[name] for name in names] for row in (result.hypothesis.near_p_at_1, result.hypothesis.far_p_at_1))
    axes.vlines(sizes, near, far, color="#cccccc", zorder=1)
    axes.scatter(sizes, near, color="#1b6e4a", label="Near pairs")
    axes.scatter(sizes, [result.languages[name].p_at_1 for name in names], color="#777777", marker="_", label="All")
    axes.scatter(sizes, far, color="#d96a1f", marker="s", label="Far pairs")
    for at, name in enumerate(names):  # on alternate sides, as some sizes are nearly the same
        end, lift = (min(near[at], far[at]), -14) if at % 2 else (max(near[at], far[at]), 7)
        axes.annotate(name, (sizes[at], end), (0, lift), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Wikipedia articles in 2018, in thousands", ylabel="P@1 of the object")
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(y=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return data_uri(figure)
