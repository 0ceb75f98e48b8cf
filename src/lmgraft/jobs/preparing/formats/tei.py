"""The body of a TEI edition, without its header, notes and page furniture."""

import re

from lxml import etree

from lmgraft.errors import InputError

_ASIDES = ("teiHeader", "front", "back", "note", "fw", "figure", "del", "rdg", "sic", "abbr", "reg")
_BLOCKS = ("p", "l", "head", "ab", "item", "u", "cell", "speaker", "div", "trailer", "label")
_END, _JOIN = "\ue000", "\ue001"  # private characters, which outlast the folding of white space


def tei_lines(name: str, content: bytes) -> list[str]:
    root = etree.fromstring(
        content, etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities="internal")
    )
    if etree.QName(root).localname.lower() not in ("tei", "tei.2", "teicorpus"):
        raise InputError(f"{name} is XML of an unknown kind; save its text as TEI, HTML or plain text.")
    for aside in root.iter(*(f"{{*}}{tag}" for tag in _ASIDES)):
        tag = etree.QName(aside).localname
        if tag not in ("sic", "abbr", "reg") or etree.QName(aside.getparent()).localname == "choice":
            aside.tag = "aside"
    etree.strip_elements(root, "aside", with_tail=False)
    for block in root.iter(*(f"{{*}}{tag}" for tag in _BLOCKS)):
        block.text, block.tail = _END + (block.text or ""), _END + (block.tail or "")
    for end in root.iter("{*}lb", "{*}pb"):
        end.text = _JOIN if end.get("break") == "no" else " " * (etree.QName(end).localname == "lb")
    return re.sub(f"-? ?{_JOIN} ?", "", " ".join("".join(root.itertext()).split())).split(_END)
