"""A YAML or JSON file that a person wrote. Every value stays text, so that `no` and `007` are what was typed."""

import json
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any
from unicodedata import normalize

import yaml

from lmgraft.errors import InputError
from lmgraft.files.lines import format_suffix, read_lines

LARGEST, DEEPEST, MOST_VALUES = 1_000_000, 20, 200_000  # characters, levels, and values with aliases spelt out

_NULL = "tag:yaml.org,2002:null"
# Text pasted from a web page or Word has no-break spaces, which YAML does not take for an indent or after a key.
_LEAD = re.compile(r"^[ \xa0-]*+(?:[\w ]++:\xa0)?", re.MULTILINE)
_NUMBER_SIGN = re.compile(r" #(?:[^\s#]| \d)")  # as in "form #3", which nobody means as a comment


def read_structured(path: Path) -> Any:
    """Dicts, lists and strings. Null is the empty string."""
    lines, size = [], 0
    for line in read_lines(path):
        if (size := size + len(line)) > LARGEST:
            raise InputError(f"{path} holds over {LARGEST:,} characters; shorten it.")
        lines.append(line)
    text, numbers = "".join(lines), count()

    def mapping(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if not isinstance(key, str) or key in found:
                raise InputError(f"{path}: the key {str(key)[:40]!r} comes twice or is not text; fix it.")
            found[key] = value
        return found

    def plain(node: Any, depth: int) -> Any:
        if depth > DEEPEST or next(numbers) > MOST_VALUES:
            raise RecursionError
        match node:
            case dict():
                return mapping((plain(key, depth), plain(value, depth + 1)) for key, value in node.items())
            case yaml.MappingNode(value=pairs):
                return mapping((plain(key, depth + 1), plain(value, depth + 1)) for key, value in pairs)
            case [*items] | yaml.SequenceNode(value=items):
                return [plain(item, depth + 1) for item in items]
            case yaml.ScalarNode(tag=tag, value=value, style=style, end_mark=end):
                if not style and _NUMBER_SIGN.match(text, end.index):
                    raise InputError(
                        f"{path}, line {end.line + 1}: # starts a comment, which cuts the text off; "
                        "put quotes around the text, or two spaces before a comment."
                    )
                return "" if tag == _NULL else plain(value, depth)
        return "" if node is None else normalize("NFC", str(node).encode(errors="replace").decode()).strip()

    try:
        if format_suffix(path) == ".json":
            return plain(json.loads(text, object_pairs_hook=mapping, parse_int=str, parse_float=str), 0)
        text = _LEAD.sub(lambda lead: lead[0].replace("\xa0", " "), text)
        return plain(yaml.compose(text, yaml.SafeLoader), 0)
    except RecursionError as error:
        raise InputError(f"{path} has over {DEEPEST} levels or {MOST_VALUES:,} values; flatten it.") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: the JSON is broken ({error.msg}); fix it.") from error
    except yaml.YAMLError as error:
        where = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(
            f"{path}{where}: the YAML is broken ({getattr(error, 'problem', 'a character is not allowed')}); "
            "indent with spaces, and put quotes around text that holds a colon or #."
        ) from error
