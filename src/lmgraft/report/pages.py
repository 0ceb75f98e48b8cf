"""The report page and the model card of a transfer. Whatever came from the user is escaped in both."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from lmgraft.report.outcome import TransferResult, compared
from lmgraft.report.plots import learning_curve
from lmgraft.report.verdict import account


def report_page(result: TransferResult) -> str:
    """One HTML file that needs no other."""
    return _render("report.html", result, curve=result.training and learning_curve(result.training))


def model_card(result: TransferResult) -> str:
    return _render("card.md", result, from_hub=not Path(result.model).exists())


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("lmgraft.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"markdown": _as_markdown_text, "name": lambda path: Path(path).name}
    return environment.get_template(template).render(values)


def _render(template: str, result: TransferResult, **more: object) -> str:
    files = result.corpus.files if result.corpus else [result.words.vectors] if result.words else []
    return render(template, result=result, account=account(result), models=compared(result), files=files, **more)


def _as_markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&!~$\r\n]", lambda match: f"&#{ord(match[0])};", text)
