"""The body of a TEI edition."""

from functools import partial
from itertools import islice

from lmgraft.jobs.preparing.documents import Parts
from lmgraft.jobs.preparing.formats.trees import (
    ASIDE,
    BLOCK,
    INLINE,
    JOIN,
    MEND,
    SPACE,
    Apart,
    Around,
    Element,
    Role,
    name_of,
    tree_parts,
)

_ASIDES = "teiHeader front back note figure del rdg desc interp interpGrp spanGrp standOff facsimile index fs witDetail"
_BLOCKS = "p l head ab item u cell speaker div trailer label opener closer salute signed"
_ROLES: dict[str, Role] = {
    **dict.fromkeys(_ASIDES.split(), ASIDE),
    **dict.fromkeys(_BLOCKS.split(), BLOCK),
    **dict.fromkeys(("s", "space"), SPACE),
    "fw": Apart("boilerplate"),
}
_LESSER = ("sic", "abbr", "reg", "am")  # of a choice, beside corr, expan and orig


def tei_parts(root: Element) -> Parts:
    return tree_parts(root, partial(_role, root.find(".//*[@join]") is not None))


def _role(has_joins: bool, name: str, element: Element) -> Role:
    """In a text of tokens, `join` says where there is no space, and the white space between them means nothing."""
    if name in ("w", "pc") and name_of(element.getparent()) != "w":
        join = element.get("join", "")
        follows_a_word = name == "w" and (last := element.getprevious()) is not None and name_of(last) in ("w", "pc")
        before = JOIN if join in ("left", "both") else " " * (has_joins or (follows_a_word and not _is_spaced(element)))
        return Around(before, JOIN * (join in ("right", "both")))
    if name in ("lb", "pb", "cb"):
        return Around(MEND if element.get("break") == "no" else " " * (name == "lb"))
    if name == "choice":
        element.text = None  # white space that only indents
        for each in element:
            each.tail = None
    elif name in _LESSER and name_of(choice := element.getparent()) == "choice":
        return ASIDE if any(name_of(each) not in _LESSER for each in choice) or element is not choice[-1] else INLINE
    return _ROLES.get(name, INLINE)


def _is_spaced(word: Element) -> bool:
    """Whether its sentence spells out its spaces."""
    return any((each.tail or "") or name_of(each) == "c" for each in islice(word.getparent(), 20))
