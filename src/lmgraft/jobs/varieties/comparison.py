"""Comparing varieties, and writing the folder of the comparison."""

import re
from dataclasses import replace
from pathlib import Path
from statistics import median_high
from unicodedata import normalize

from lmgraft.jobs.varieties.distances import Passages, bootstrap, perplexities, pld, plr, score_by_ngrams, training_text
from lmgraft.jobs.varieties.inputs import Varieties
from lmgraft.jobs.varieties.options import CompareVarietiesOptions, CompareVarietiesResult
from lmgraft.jobs.varieties.passages import deal, size
from lmgraft.jobs.varieties.portraits import MAPPED, map_points, profiles, statistics
from lmgraft.jobs.varieties.recurrent import Trained, score_by_lstms
from lmgraft.models.blueprint import write_blueprint
from lmgraft.models.saved import save_neural
from lmgraft.training.run import Run

LITTLE_TEXT = 20_000  # characters
LITTLE_SHARE = 0.25  # of the median variety's text


def compare(
    varieties: Varieties,
    options: CompareVarietiesOptions,
    run: Run,
    *,
    out: Path | None,
    folder: Path | None,
    report: bool,
) -> CompareVarietiesResult:
    """`folder` is filled, and becomes `out`."""
    run.announce("Setting text aside")
    varieties = _in_lower_case(varieties)
    passages, repeats = deal(varieties, run.seed)
    trained_on, warnings = training_text(passages, 0, equal=options.equal), list(varieties.warnings)
    warnings += _size_warnings(varieties, passages, trained_on, equal=options.equal)
    states, models = None, list[Trained]()
    if options.model == "lstm":
        scored, states, models = score_by_lstms(passages, varieties.names, options.fields, run, equal=options.equal)
        if not models[0].steps and options.steps != 0:
            warnings.append("No time was left for training, so the figures mean nothing; raise --minutes.")
    else:
        run.announce("Counting and scoring")
        scored = score_by_ngrams(passages, options.order, equal=options.equal)
    perplexity = perplexities(scored)
    result = CompareVarietiesResult(
        varieties=varieties.names,
        perplexity=perplexity.tolist(),
        pld=pld(perplexity).tolist(),
        plr=plr(perplexity).tolist(),
        intervals=bootstrap(scored, run.seed),
        statistics=statistics(varieties, passages, repeats, trained_on, scored),
        model=options.model,
        conditions=options.fields,
        out=None if out is None else str(out),
        seconds=run.seconds_used,
        warnings=warnings,
    )
    if folder:
        from lmgraft.jobs.varieties.page import write_matrices, write_page  # matplotlib takes a second to import

        write_matrices(result, folder)
        for name, each in zip(folder_names(varieties.names), models, strict=False):
            (place := folder / "models" / name).mkdir(parents=True)
            save_neural(each.model, place)
            write_blueprint(each.blueprint, place)
        if report:
            run.announce("Drawing the report")
            mapped = [each.passages if states else each.passages[: 2 * MAPPED] for each in scored]
            write_page(result, map_points(mapped, states or list(map(profiles, mapped))), folder)
    return result


def _size_warnings(varieties: Varieties, passages: Passages, trained_on: Passages, *, equal: bool) -> list[str]:
    sizes = list(map(size, passages))
    name, trained = varieties.names[least := sizes.index(min(sizes))], size(trained_on[least])
    cuts_all = equal and trained < LITTLE_SHARE * median_high(map(size, training_text(passages, 0, equal=False)))
    if trained >= LITTLE_TEXT and not cuts_all:
        return []
    ways = [varieties.leaving_out(name)] * (len(sizes) > 2) + ["add --no-equal"] if cuts_all else ["give it more text"]
    who = "every model" if equal else "its model"
    return [f"{name} is so small that {who} has only {trained:,} characters; {', or '.join(ways)}."]


def _in_lower_case(varieties: Varieties) -> Varieties:
    """By way of capitals, so that ß and ı come out alike whichever case they were typed in."""
    documents = [
        [replace(each, text=normalize("NFC", each.text.upper().lower())) for each in own] for own in varieties.documents
    ]
    return replace(varieties, documents=documents)


def folder_names(names: list[str]) -> list[str]:
    """Safe on any file system, and distinct."""
    safe = [re.sub(r"[^\w-]+", "_", name)[:60] for name in names]
    return safe if len({name.casefold() for name in safe}) == len(safe) else [f"{n}-{s}" for n, s in enumerate(safe, 1)]
