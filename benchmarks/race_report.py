"""The tables of race.py, from whichever rows are finished."""

from itertools import groupby

BITS = ["Corpus's kind", "News", "English"]
SHARES = ["Pairs", "BLiMP", "Translations", "Topics"]


def cell(name: str, scores: dict) -> str:
    if name not in scores:
        return ""
    score, low, high = scores[name]
    return f"{score:.3f}" if name in BITS else f"{100 * score:.1f} ± {50 * (high - low):.1f}"


def table(rows: dict[str, dict]) -> list[str]:
    lines = ["| Method | " + " | ".join(BITS + SHARES) + " | Tokens | Time |", "|---" * (len(BITS + SHARES) + 3) + "|"]
    for name, row in rows.items():
        if "scores" in row and not name.endswith("-meaning"):
            scores = row["scores"] | rows.get(f"{name}-meaning", {}).get("scores", {})
            tokens = f"{row['tokens'] // 1000}k" if "tokens" in row else ""
            seconds = f"{row['seconds']:.0f} s" if "seconds" in row else ""
            lines.append(
                "| " + " | ".join([name, *(cell(each, scores) for each in BITS + SHARES), tokens, seconds]) + " |"
            )
    if row := rows.get("ours-writing"):
        speeds = f"{row['ours']:.0f} against {row['source']:.0f}"
        lines.append(f"\nCharacters written a second: {speeds}, {row['ours'] / row['source']:.2f} times the source's.")
    if row := rows.get("ours-step"):
        lines.append(f"\nMatrix products take {row['share']:.0%} of a step in {row['precision']}.")
    return lines


def tables(results: dict[str, dict]) -> str:
    lines = []
    for race, names in groupby(results, key=lambda name: name.rpartition("/")[0]):
        lines += [f"\n## {race}\n", *table({name.rpartition("/")[2]: results[name] for name in names})]
    return "\n".join(lines)
