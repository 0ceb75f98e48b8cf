"""RTF files. striprtf leaves out notes, page heads and text boxes, so each is moved to the end for it."""

import re

import regex

from lmgraft.jobs.preparing.documents import Parts, Reason

_GROUP = regex.compile(
    r"\\[\\{}](*SKIP)(*FAIL)|\{\s*(?:\\\*\s*)?\\(footnote|annotation|header[lrf]?|footer[lrf]?|shptxt)\b ?"
    r"((?:[^{}\\]++|\\.|\{(?2)\})*+)\}",
    regex.DOTALL,
)
_FOR_OLD_PROGRAMS = regex.compile(r"\{\s*(?:\\\*\s*)?\\shprslt\b((?:[^{}\\]++|\\.|\{(?1)\})*+)\}", regex.DOTALL)
_CELL = re.compile(r"(\\\\)|\\(?:nest)?cell\b")  # the library would put a bar after it
_NEXT = "\ufdd0"  # a noncharacter


def rtf_parts(content: bytes) -> Parts:
    from striprtf.striprtf import rtf_to_text

    source = _FOR_OLD_PROGRAMS.sub("", content.decode("latin-1"))
    source = _CELL.sub(lambda found: found[1] or "\\par", source)
    source = re.sub(r"(fldinst[^}]{0,300}?)HYPERLINK", r"\1", source)  # or the address would be spelt out
    source = re.sub("[\x80-\xff]", lambda found: f"\\'{ord(found[0]):x}", source)  # in the document's code page
    groups = [found.groups() for found in _GROUP.finditer(source)]
    body = _GROUP.sub("{}", source).rpartition("}")[0]
    source = body + "".join(f"{_NEXT}{{{group}}}" for _, group in groups) + "}"
    text = rtf_to_text(source, errors="replace")
    main, *others = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split(_NEXT)  # UTF-16 units
    parts = Parts([main])
    for (kind, _), other in zip(groups, others, strict=True):
        reason: Reason = "boilerplate" if kind.startswith(("header", "footer")) else "aside"
        parts.add(Parts([other]), None if kind == "shptxt" else reason)
    return parts
