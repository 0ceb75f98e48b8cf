"""The tables and the plot of race.py, from whichever rows are finished."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

SHARES = {"ours-third": 1 / 3, "ours": 1}  # of the budget
PEERS = {
    "Danish": ["trainer", "mean", "focus"],
    "French": ["trainer", "mean", "focus", "wechsel"],
    "SmolLM2": ["trainer"],
}
LSTMS = ["lstm", "awd-lstm"]  # the baseline of a transfer's report, and that of `train`
Results = dict[str, dict]


def best(results: Results, race: str, names: list[str]) -> tuple[float, str]:
    return min((results[f"{race}/{name}"]["bits"][0], name) for name in names)


def against(ours: float, other: float, name: str) -> str:
    return f"{ours:.3f} against {other:.3f} ({name}): {ours / other - 1:+.1%}"


def time_to_peer(results: Results, race: str) -> str:
    bits, name = best(results, race, PEERS[race])
    runs = [results[f"{race}/{run}"] for run in SHARES]
    seconds = min((run["seconds"] for run in runs if run["bits"][0] <= bits), default=None)
    goal = f"{bits:.3f} ({name}, {results[f'{race}/{name}']['seconds']:.0f} s)"
    return f"{goal} is not reached" if seconds is None else f"{goal} within {seconds:.0f} s"


def lead(results: Results, race: str, runner: str, others: list[str]) -> str:
    return against(results[f"{race}/{runner}"]["bits"][0], *best(results, race, others))


def lead_on_lstm(results: Results, race: str, kind: str) -> str:
    ours, lstm = results[f"{race}/ours"]["bits"], results[f"{race}/{kind}"]["bits"]
    return "; ".join(map(against, ours, lstm, ["in domain", "out of domain"]))


def step(results: Results) -> str:
    row = results["Danish/step"]
    rates = f"{row['step_rate'] / 1e9:.0f} of {row['matmul_rate'] / 1e9:.0f} GFLOP/s in {row['precision']}"
    return f"{rates}: {row['step_rate'] / row['matmul_rate']:.0%}"


def writing(results: Results) -> str:
    row = results["Danish/writing"]
    return f"{row['ours']:.0f} against {row['source']:.0f}: {row['ours'] / row['source']:.2f}×"


def measures() -> list[tuple[str, str, Callable[[Results], str]]]:
    found: list[tuple[str, str, Callable[[Results], str]]] = []
    for race in ("Danish", "French"):
        found += [
            (f"{race}: time to the best peer's bpb", "≤ a third of its time", partial(time_to_peer, race=race)),
            (f"{race}: bpb at equal time", "≤ -5%", partial(lead, race=race, runner="ours", others=PEERS[race])),
            *(
                (f"{race}: bpb beside {kind}", "Both below", partial(lead_on_lstm, race=race, kind=kind))
                for kind in LSTMS
            ),
        ]
    found.append(
        ("SmolLM2-135M: bpb at equal time", "≤ -5%", partial(lead, race="SmolLM2", runner="ours", others=["trainer"]))
    )
    for race in ("100kB", "1MB"):
        measure = partial(lead, race=race, runner="auto", others=["keep", "extend", "replace"])
        found.append((f"{race}: `auto` beside the best fixed choice", "≤ +1%", measure))
    return [
        *found,
        ("Training step beside a matrix product", "≥ 70%", step),
        ("Characters written a second beside the source", "≥ 1.7×", writing),
        ("Pretrained beside a random core", "", partial(lead, race="Danish", runner="ours-third", others=["control"])),
    ]


def tables(results: Results) -> str:
    lines = ["| Row | Time | Test bpb | Other domain | Tokens | Settings |", "|---" * 6 + "|"]
    for name, row in results.items():
        if "bits" in row:
            tokens = f"{row['tokens'] // 1000}k" if "tokens" in row else ""
            settings = "{vocabulary}, {precision}".format(**row["plan"]) if "plan" in row else ""
            if "rate" in row:
                settings = "rate {rate:.1e}, {precision}, {preparation:.0f} s before the first step".format(**row)
            bits = " | ".join(f"{each:.3f}" for each in row["bits"][:2])
            lines.append(f"| {name} | {row['seconds']:.0f} s | {bits} | {tokens} | {settings} |")
    lines += ["", "| Measure | Target | Result |", "|---|---|---|"]
    for name, target, measure in measures():
        try:
            result = measure(results)
        except KeyError as missing:
            result = f"needs the row {missing}"
        lines.append(f"| {name} | {target} | {result} |")
    return "\n".join([*lines, ""])


def plot(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    races = [race for race in PEERS if any(name.startswith(f"{race}/") for name in results)] or ["Danish"]
    figure = Figure(figsize=(5.5 * len(races), 4), layout="constrained")
    lines = {"lmgraft": list(SHARES)} | {name: [name] for name in [*PEERS["French"], *LSTMS, "kneser-ney", "control"]}
    for axes, race in zip(figure.subplots(1, len(races), squeeze=False)[0], races, strict=True):
        for colour, (label, names) in enumerate(lines.items()):
            rows = [results[f"{race}/{name}"] for name in names if f"{race}/{name}" in results]
            points = [point for row in rows for point in [*row.get("curve", []), [row["seconds"], row["bits"][-1]]]]
            if points:
                axes.plot(*zip(*points, strict=True), marker="o", color=f"C{colour}", label=label)
        axes.set(
            title=race,
            xlabel="Seconds since the start",
            ylabel="Bits per byte, first 6 kB of the test text",
            xlim=(0, None),
        )
        axes.spines[["top", "right"]].set_visible(False)
    if drawn := {line.get_label(): line for axes in figure.axes for line in axes.lines}:
        figure.legend(handles=list(drawn.values()), loc="outside right center", frameon=False)
    figure.savefig(path)
