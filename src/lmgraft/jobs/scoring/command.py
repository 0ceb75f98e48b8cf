"""`lmgraft evaluate`."""

from pathlib import Path

from lmgraft.console.commands import Commands
from lmgraft.console.printing import figure, print_table, print_text
from lmgraft.jobs.scoring.evaluate import EvaluateResult, ModelScore, TaskScore, evaluate

MOST_KINDS = 15  # of minimal pairs, in the table; the JSON has all

app = Commands()


@app.printer_of(evaluate, tracked=True)
def print_scores(result: EvaluateResult) -> None:
    """Score models on texts, in bits per byte, and on grammar, meaning and chat.

    \b
    Examples, after that of `transfer`:
      lmgraft evaluate distilbert/distilgpt2 da-model --text da.test.txt
      lmgraft evaluate distilbert/distilgpt2 da-model --pairs da.pairs.tsv --parallel en-da.test.tsv
    """
    scores = result.results
    if result.text:
        _print_texts(scores)
    if len(scores[0].tasks) > 1 or not result.text:
        print_text("\n" * bool(result.text), end="")
        _print_tasks(scores)
    elif ties := [each.model for each in scores if each.tasks[0].versus_first == "tie"]:
        print_text(f"\nWithin noise of {scores[0].model}, a tie: {', '.join(ties)}.")
    if any(each.pseudo_bits_per_byte for each in scores):
        print_text("\nA masked model sees both sides of each token, so its figure compares only with another's.")


def _print_texts(scores: list[ModelScore]) -> None:
    columns = {
        "Model": [score.model for score in scores],
        "Bits per byte": [figure(score.bits_per_byte, ".4f") for score in scores],
        "Pseudo-bits per byte": [figure(score.pseudo_bits_per_byte, ".4f") for score in scores],
        "Perplexity per token": [_perplexity(score.perplexity_per_token) for score in scores],
        "per word": [_perplexity(score.perplexity_per_word) for score in scores],
        "Tokens": [figure(score.tokens, ",") for score in scores],
        "Tokens per word": [figure(score.tokens_per_word, ".2f") for score in scores],
        "Unknown": [figure(score.unknown_rate, ".2%") for score in scores],
        "GB to transfer": [figure((need := score.transfer_memory_bytes) and need / 1e9, ".1f") for score in scores],
    }
    filled = {name: cells for name, cells in columns.items() if set(cells) != {"-"}}
    print_table(list(filled), zip(*filled.values(), strict=True))


def _print_tasks(scores: list[ModelScore]) -> None:
    rows, files = [], {task.file for task in scores[0].tasks}
    short = len({Path(file).name for file in files}) == len(files)
    for cells in zip(*(score.tasks for score in scores), strict=True):
        task = next((cell for cell in cells if cell.score is not None), cells[0])
        label = f"{task.task} {Path(task.file).name if short else task.file}"
        rows.append([label, f"{task.size:,}", figure(task.chance, ".3f"), *map(_cell, cells)])
        kinds = {kind: own for cell in cells for kind, own in cell.kinds.items()}
        for kind, own in kinds.items() if len(kinds) <= MOST_KINDS else ():
            rows.append([f"  {kind}", f"{own['size']:,}", "", *(_kind(cell, kind) for cell in cells)])
    print_table(["Task", "Size", "Chance", *(score.model for score in scores)], rows)
    marks = " Better, tie and worse are beside the first model, by a paired bootstrap." * (len(scores) > 1)
    print_text(f"\nIn brackets: 95% intervals.{marks}")
    for task in (task for task in scores[-1].tasks if task.examples):
        print_text(f"\nUnpicked, of {task.task} by {scores[-1].model} (chance is the score of copying):")
        for each in task.examples:
            print_text("  {text}\n    -> {translation}\n    reference: {reference}".format(**each))


def _cell(task: TaskScore) -> str:
    if task.score is None:
        return "-"
    return f"{task.versus_first or ''} {task.score:.3f} [{task.low:.3f}, {task.high:.3f}]".lstrip()


def _kind(task: TaskScore, kind: str) -> str:
    return "{score:.3f} [{low:.3f}, {high:.3f}]".format(**task.kinds[kind]) if kind in task.kinds else "-"


def _perplexity(value: float | None) -> str:
    return "-" if value is None else f"{value:,.1f}" if value < 1e7 else f"{value:.2e}"
