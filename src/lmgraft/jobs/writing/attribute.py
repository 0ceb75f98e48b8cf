"""`lmgraft attribute train`: a classifier on a frozen model's hidden states, to steer it with."""

import random
import time
from collections import Counter
from dataclasses import asdict, dataclass
from os import fspath
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text
from lmgraft.errors import InputError
from lmgraft.files.manifest import write_manifest
from lmgraft.files.model_folder import require_model_folder
from lmgraft.files.output import check_output, staged_output
from lmgraft.files.tables import column_key, label_key
from lmgraft.options import (
    Argument,
    Model,
    Option,
    Out,
    Overwrite,
    PathName,
    TextField,
    TrustRemoteCode,
)
from lmgraft.text.corpus import read_corpus
from lmgraft.training.options import TrainingOptions

app = Commands("Make a classifier to steer a model with.")

KIND = "attribute train"
FEWEST_TEXTS, MOST_LABELS, MOST_TEXTS = 20, 100, 50_000


@dataclass(frozen=True, kw_only=True)
class TrainAttributeOptions(TrainingOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class TrainAttributeResult:
    out: str
    labels: list[str]
    texts: int  # that were read
    validation_accuracy: float
    majority_accuracy: float  # of always giving the commonest label
    seconds: float


def train_attribute(
    model: Model,
    labelled: Annotated[PathName, Argument("LABELLED", "A table or JSONL of texts and labels.")],
    *,
    out: Out,
    options: TrainAttributeOptions | None = None,
    text_field: TextField = None,
    label_field: Annotated[str | None, Option("The column of labels. Default: label.")] = None,
    overwrite: Overwrite = False,
    trust_remote_code: TrustRemoteCode = False,
    progress: bool = False,
) -> TrainAttributeResult:
    """`labelled` is a table or JSONL with a text and a label in each record."""
    started, options, out = time.monotonic(), options or TrainAttributeOptions(), Path(out)
    require_model_folder(name := fspath(model))
    examples = _read_labelled(Path(labelled), text_field, label_field)
    check_output(out, overwrite=overwrite, inputs=[Path(labelled), Path(name)])
    examples = random.Random(options.seed).sample(examples, min(len(examples), MOST_TEXTS))
    labels = sorted({label for _, label in examples})

    from lmgraft.decoding.steering.classifier import save_classifier
    from lmgraft.decoding.steering.fitting import fit_classifier
    from lmgraft.models.loading import load_pretrained
    from lmgraft.training.progress import running

    with running(options, started, progress) as run, staged_output(out, overwrite=overwrite) as stage:
        loaded = load_pretrained(name, device=run.device, trust_remote_code=trust_remote_code)
        numbers = [labels.index(label) for _, label in examples]
        classifier, read, accuracy = fit_classifier(loaded, [text for text, _ in examples], numbers, run)
        save_classifier(classifier, stage.folder)
        settings = {"model": name, "text_field": text_field, "label_field": label_field, **asdict(options)}
        stage.untrained = run.starved.is_set()
        write_manifest(stage.folder, kind=KIND, options=settings, inputs=[Path(labelled)], models=[name], labels=labels)
    return TrainAttributeResult(
        out=str(out),
        labels=labels,
        texts=read,
        validation_accuracy=accuracy,
        majority_accuracy=max(Counter(numbers).values()) / len(numbers),
        seconds=run.seconds_used,
    )


def _read_labelled(path: Path, text_field: TextField, label_field: str | None) -> list[tuple[str, str]]:
    records = list(read_corpus(path, text_field=text_field))
    columns = list(dict.fromkeys(column for record in records for column in record.fields))
    found = [column for column in columns if column_key(column) == column_key(label_field or "label")]
    if not (found := found or (columns if len(columns) == 1 and label_field is None else [])):
        way = f"choose one of {', '.join(columns[:20])} with --label-field" if columns else "give a table or JSONL"
        raise InputError(f"{path} has no column {label_field or 'label'!r} beside the text; {way}.")
    values = (next((each.fields[name] for name in found if each.fields.get(name) is not None), "") for each in records)
    labels = [label_key(str(value)) for value in values]
    examples = [(" ".join(each.text.split()), label) for each, label in zip(records, labels, strict=True) if label]
    if not 2 <= (count := len({label for _, label in examples})) <= MOST_LABELS:
        raise InputError(f"{path} has {count:,} labels, and there must be 2 to {MOST_LABELS}; see --label-field.")
    if len(examples) < FEWEST_TEXTS:
        raise InputError(f"{path} has {len(examples)} labelled texts; a classifier needs at least {FEWEST_TEXTS}.")
    return examples


@app.printer_of(train_attribute, "train", tracked=True)
def _print_result(result: TrainAttributeResult) -> None:
    """Fit a classifier on a frozen model's hidden states, for `generate --toward DIR:LABEL`.

    \b
    Example:
      lmgraft attribute train distilbert/distilgpt2 reviews.tsv --out sentiment
    """
    print_text(f"Saved {result.out}, from {result.texts:,} texts. Labels: {', '.join(result.labels)}.")
    print_text(
        f"Accuracy on those held out: {result.validation_accuracy:.1%}; "
        f"the commonest label has {result.majority_accuracy:.1%}."
    )
