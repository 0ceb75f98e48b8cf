"""Web pages. Resiliparse finds the main content by the markup alone, with no stop words."""

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

_SKIP = ["rt", "sup.reference", "a.footnote-ref", "[role=doc-noteref]"]  # readings and footnote marks in a line


def page_lines(page: str) -> tuple[list[str], list[str]]:
    """The main content, and the menus and other boilerplate around it."""
    tree = HTMLTree.parse(page)
    everything = _lines(tree, main_content=False)
    main = _lines(tree, main_content=True)
    chosen = set(main)
    return main, [line for line in everything if line not in chosen]


def chapter_lines(chapter: str) -> list[str]:
    return _lines(HTMLTree.parse(chapter), main_content=False)


def _lines(tree: HTMLTree, *, main_content: bool) -> list[str]:
    text = extract_plain_text(tree, main_content=main_content, list_bullets=False, alt_texts=False, skip_elements=_SKIP)
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]
