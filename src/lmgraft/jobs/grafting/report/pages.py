"""The report page and the model card of a transfer."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from lmgraft.files.manifest import public_name, read_manifest
from lmgraft.jobs.grafting.outcome import TRANSLATORS, Measure, Training, TransferResult, compared
from lmgraft.jobs.grafting.report.verdict import account, shown, shown_size
from lmgraft.report.pages import render
from lmgraft.report.plots import data_uri
from lmgraft.text.languages import UNNAMED


def report_page(result: TransferResult, *, samples: bool = False) -> str:
    """One HTML file that needs no other. It is published with the model, and only `samples` quote the corpus."""
    return _render("report.html", result, samples=samples, curve=result.training and learning_curve(result.training))


def model_card(result: TransferResult, languages: Sequence[str], base_card: Mapping[str, Any]) -> str:
    """`base_card` is the metadata of the base model's card. The hub has one key for ISO 639 codes, and one for tags."""
    from_hub, earlier = not Path(result.model).exists(), _lineage(result.model, base_card)
    licence = {key: base_card[key] for key in ("license", "license_name", "license_link") if key in base_card}
    if not str(licence.get("license_link", "https://")).startswith(("http://", "https://")):
        link = licence.pop("license_link")  # a file beside the base model, which this folder lacks
        licence |= {"license_link": f"https://huggingface.co/{result.model}/blob/main/{link}"} if from_hub else {}
    measures = [each for aspect in result.report.scorecard for each in aspect.measures] if result.report else []
    metadata = ModelCardData(
        language=list(dict.fromkeys(re.split("[-_]", tag)[0].lower() for tag in languages if tag != UNNAMED)) or None,
        language_bcp47=[tag.replace("_", "-") for tag in languages if not tag.isalpha()] or None,
        base_model=_plain(result.model) if from_hub else base_card.get("base_model") if earlier else None,
        lineage=[*earlier, _plain(public_name(result.model))],
        library_name="transformers",
        pipeline_tag="text-generation",
        tags=["lmgraft"],
        model_name=_plain(Path(result.out).resolve().name),
        eval_results=[_entry(each) for each in measures if each.task != "characters_per_second"] or None,
        **licence,
    )
    named = str(licence.get("license_name") or licence.get("license") or "")
    return _render("card.md", result, metadata=metadata.to_yaml(), earlier=earlier, licence=named)


def _lineage(model: str, card: Mapping[str, Any]) -> list[str]:
    """What an earlier result of lmgraft's was made from, the first base model first."""
    manifest = (read_manifest(Path(model)) if Path(model).is_dir() else None) or {}
    named = card.get("lineage") or card.get("base_model") if "lmgraft" in str(card.get("tags")) else None
    named = named or [each["name"] for each in manifest.get("models", [])[:1]]
    return [_plain(str(name)) for name in (named if isinstance(named, list) else [named])]


def _entry(measure: Measure) -> EvalResult:
    name = _plain(Path(measure.file).name)
    return EvalResult(
        task_type="text-generation",
        dataset_type=re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "text",
        dataset_name=name,
        metric_type=measure.task,
        metric_name=_plain(measure.label),
        metric_value=round(float(measure.transferred.score), 4),
    )


def _plain(name: str) -> str:
    """A viewer that knows no front matter would take it for Markdown."""
    return " ".join(re.sub(r"[<>\[\]`*|#&!]", " ", name).split())


def learning_curve(training: Training) -> str:
    from matplotlib.figure import Figure  # a second to import, which a run without a report is spared

    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    axes = figure.subplots()
    seconds, bits = zip(*((point.seconds, point.bits_per_byte) for point in training.curve), strict=True)
    axes.plot(seconds, bits, marker="o", color="#1b6e4a", label="During training")
    axes.axhline(training.untouched_bits_per_byte, color="#777777", linestyle="--", label="Base model")
    axes.set(xlabel="Seconds since the start", ylabel="Validation bits per byte", xlim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return data_uri(figure)


def _render(template: str, result: TransferResult, **more: object) -> str:
    files = result.corpus.files if result.corpus else [result.words.vectors] if result.words else []
    values = {"result": result, "account": account(result), "models": compared(result), "files": files}
    more |= {"translators": TRANSLATORS}
    return render(__package__, template, base=public_name(result.model), shown=shown, size=shown_size, **values, **more)
