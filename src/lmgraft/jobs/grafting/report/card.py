"""The metadata of the model card, as the Hugging Face hub reads it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from lmgraft.jobs.grafting.outcome import Measure, TransferResult

_LICENCE_KEYS = ("license", "license_name", "license_link")


def card_metadata(result: TransferResult, languages: Sequence[str], source_card: Mapping[str, Any]) -> str:
    """As YAML. The hub takes ISO 639 codes under `language`, and longer tags under a key of their own."""
    from_hub = not Path(result.model).exists()
    licence = {key: source_card[key] for key in _LICENCE_KEYS if key in source_card}
    if not str(licence.get("license_link", "https://")).startswith(("http://", "https://")):
        link = licence.pop("license_link")  # a file beside the source, which this folder lacks
        licence |= {"license_link": f"https://huggingface.co/{result.model}/blob/main/{link}"} if from_hub else {}
    measures = [each for aspect in result.report.scorecard for each in aspect.measures] if result.report else []
    return ModelCardData(
        language=list(dict.fromkeys(re.split("[-_]", tag)[0].lower() for tag in languages)) or None,
        language_bcp47=[tag.replace("_", "-") for tag in languages if not tag.isalpha()] or None,
        base_model=_plain(result.model) if from_hub else None,
        library_name="transformers",
        pipeline_tag="text-generation",
        tags=["lmgraft"],
        model_name=_plain(Path(result.out).resolve().name),
        eval_results=[_entry(each) for each in measures if each.task != "characters_per_second"] or None,
        **licence,
    ).to_yaml()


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
