"""`lmgraft analogies`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Arithmetic,
    Device,
    Json,
    Model,
    Overwrite,
    Seed,
    Steps,
    Track,
    figure,
    listed,
    print_json,
    print_table,
    print_text,
    print_warnings,
)
from lmgraft.jobs.grounding.options import (
    EvaluateAnalogiesOptions,
    ExtractAnalogiesOptions,
    GroundOptions,
    Loss,
    Negatives,
    Part,
    Wording,
)

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Test an encoder on Wikidata's analogies, and teach them to it."
)

Languages = Annotated[str, typer.Option(help="Codes parted by commas. Default: all those of the data.")]
COLUMNS = {
    "P@1": "p_at_1",
    "Filtered": "filtered_p_at_1",
    "P@10": "p_at_10",
    "MRR": "mrr",
    "Translated": "translated_p_at_1",
    "Overlap": "overlap_p_at_1",
    "Common": "most_common_p_at_1",
    "Subject": "subject_p_at_1",
    "S. filtered": "subject_filtered_p_at_1",
}


@app.command(no_args_is_help=True)
def extract(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A Wikidata JSON dump, or a JSONL file of facts.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    languages: Annotated[str, typer.Option(help="An entity needs a label in each.")] = ",".join(
        ExtractAnalogiesOptions.languages
    ),
    properties: Annotated[
        str, typer.Option(help="Ids such as P17,P36. Default: all of a facts file, and T-REx's 41 of a dump.")
    ] = "",
    pairs: Annotated[int, typer.Option(help="The most that are kept of a property.")] = ExtractAnalogiesOptions.pairs,
    seed: Seed = ExtractAnalogiesOptions.seed,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Gather pairs of entities that share a property, and split them for training, validation and testing.

    \b
    Example:
      lmgraft analogies extract facts.jsonl --languages da,de,en --out analogies
    """
    options = ExtractAnalogiesOptions(
        languages=listed(languages.lower()), properties=listed(properties.upper()), pairs=pairs, seed=seed
    )
    result = lmgraft.extract_analogies(source, out=out, options=options, overwrite=overwrite, progress=True)
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    print_text(f"{result.entities:,} entities and {result.properties} properties in {', '.join(result.languages)}.")
    print_text("Pairs: " + ", ".join(f"{count:,} {part}" for part, count in result.pairs.items()) + ".")
    if result.same_as_english is not None:
        print_text(f"{result.same_as_english:.0%} of the other languages' labels are the English one.")
    print_text(f"Saved in {result.out}")


@app.command(no_args_is_help=True)
def evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A hub name, a folder, or a file of word vectors.")],
    data: Annotated[Path, typer.Argument(metavar="DIR", help="What `extract` wrote, or a file of word analogies.")],
    languages: Languages = "",
    entities: Annotated[
        Wording | None, typer.Option(case_sensitive=False, help="Default: as the model was grounded, or else bare.")
    ] = EvaluateAnalogiesOptions.entities,
    part: Annotated[Part, typer.Option(case_sensitive=False, help="To score.")] = EvaluateAnalogiesOptions.part,
    examples: Annotated[int, typer.Option(help="Analogies for each pair.")] = EvaluateAnalogiesOptions.examples,
    ungrounded: Annotated[
        str | None, typer.Option(help="The model for distances. Default: the one that MODEL was grounded from.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the report, with its plot and each property.")] = None,
    seed: Seed = EvaluateAnalogiesOptions.seed,
    device: Device = EvaluateAnalogiesOptions.device,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Score the offset trick, beside two baselines that know nothing.

    \b
    Examples, after those of `analogies extract` and `vectors train`:
      lmgraft analogies evaluate google-bert/bert-base-multilingual-cased analogies --out before
      lmgraft analogies evaluate da.vec da.analogies.txt
    """
    options = EvaluateAnalogiesOptions(
        languages=listed(languages.lower()), entities=entities, part=part, examples=examples, seed=seed, device=device
    )
    result = lmgraft.evaluate_analogies(
        model, data, out=out, ungrounded=ungrounded, options=options, overwrite=overwrite, progress=True
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    groups = result.languages if data.is_dir() else result.properties
    rows = [("All", result), *groups.items(), *((f"{name} pairs", row) for name, row in result.distances.items())]
    print_table(
        [f"{result.analogies:,} analogies", *COLUMNS],
        ([name, *(figure(getattr(row, key), ".3f") for key in COLUMNS.values())] for name, row in rows),
    )
    print_text(f"\nThe object is sought among {result.candidates:,} candidates; Subject is P@1 the other way round.")
    print_text("Filtered passes over other right answers. Translated: both labels differ from the English ones.")
    print_text("Baselines: Overlap takes the label spelt most like the subject, Common the most common object.")
    if data.is_dir():
        print_text(f"\nDo distant pairs suffer most in small languages? {result.hypothesis.verdict}")
    if result.report:
        print_text(f"Report: {result.report}")


@app.command(no_args_is_help=True)
def ground(
    model: Model,
    data: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `analogies extract` wrote.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    loss: Annotated[Loss, typer.Option(case_sensitive=False, help="softmax learns most.")] = GroundOptions.loss,
    negatives: Annotated[
        Negatives, typer.Option(case_sensitive=False, help="Of the contrastive loss: any, or of the answer's type.")
    ] = GroundOptions.negatives,
    entities: Annotated[
        Wording, typer.Option(case_sensitive=False, help="What follows an entity's label.")
    ] = GroundOptions.entities,
    languages: Languages = "",
    layers: Annotated[
        int | None, typer.Option(help="How many of the top layers learn. Default: a third.")
    ] = GroundOptions.layers,
    learning_rate: Annotated[float, typer.Option(help="At its peak.")] = GroundOptions.learning_rate,
    minutes: Annotated[
        float | None, typer.Option(help="Wall time up to the saved model. Default: three passes at most.")
    ] = GroundOptions.minutes,
    steps: Steps = GroundOptions.steps,
    seed: Seed = GroundOptions.seed,
    device: Device = GroundOptions.device,
    precision: Arithmetic = GroundOptions.precision,
    overwrite: Overwrite = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Train an encoder on the analogies. The result loads with AutoModel and with sentence-transformers.

    \b
    Example, after that of `analogies extract`:
      lmgraft analogies ground google-bert/bert-base-multilingual-cased analogies --minutes 2 --out grounded
    """
    options = GroundOptions(
        loss=loss,
        negatives=negatives,
        entities=entities,
        languages=listed(languages.lower()),
        layers=layers,
        learning_rate=learning_rate,
        minutes=minutes,
        steps=steps,
        seed=seed,
        device=device,
        precision=precision,
    )
    result = lmgraft.track(lmgraft.ground, track)(
        model, data, out=out, options=options, overwrite=overwrite, progress=True
    )
    print_warnings(result.warnings)
    if as_json:
        print_json(result)
        return
    print_text(f"Trained on {result.analogies:,} analogies: {result.steps:,} steps, {result.seconds:.0f} s.")
    rows = {"Before": result.before, "Saved": result.after}
    print_table(
        ["Validation sample", "P@1", "MRR", "Mean cosine"],
        ([name, f"{row.p_at_1:.3f}", f"{row.mrr:.3f}", f"{row.similarity:.3f}"] for name, row in rows.items()),
    )
    print_text(f"Saved in {result.out}")
