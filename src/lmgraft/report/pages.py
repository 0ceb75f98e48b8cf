"""A job's templates, filled in within the shared page frame. Whatever came from the user is escaped."""

import re
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape


def render(package: str, template: str, /, **values: object) -> str:
    """`template` is a file in the package's folder `templates`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("lmgraft.report")]),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"markdown": _as_markdown_text, "name": lambda path: Path(path).name}
    return environment.get_template(template).render(values)


def _as_markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&!~$\r\n]", lambda match: f"&#{ord(match[0])};", text)
