"""The little English that drafting needs: sentences, the words that carry meaning, and the names of fields."""

import regex

from lmgraft.text.words import terms

LONGEST_SENTENCE = 600  # characters; a longer one is cut between words

FUNCTION_WORDS = frozenset(
    terms(
        "a an the this that these those its their his her our your my any all each some both of to in on at by for "
        "from with as into about and or but if so than then is are was were be been being has have had do does did "
        "will would can could may might shall should must i we you they he she it us them me him s d ll ve re m "
        "what which who whom whose when where whether how why there also too"
    )
)

_PARAGRAPH = regex.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*•–]|\d{1,2}[.)])\s)|(?<=^.{0,45})\n(?=\p{Lu})", regex.MULTILINE)
_BULLET = regex.compile(r"^(?:[-*•–]|\d{1,2}[.)])\s+")
_END = regex.compile(
    r"(?<!\b(?:(?i:mrs?|ms|dr|st|mt|approx|e\.g|i\.e|vs)|\p{Lu})\.)(?<=[.!?][\"'”’)]?) (?!\d(?<=o\. \d))"
)
_CLAUSE = regex.compile(r"(?i)(whether|if|how|who|what|when|where|which|why)\b")
_PIECE = regex.compile(rf".{{1,{LONGEST_SENTENCE}}}(?: |$)|.{{{LONGEST_SENTENCE}}}")
_QUESTION = regex.compile(
    r"\?|\b(?:please (?:advise|confirm|clarify|explain)|let (?:me|us) know (?:if|whether|what|how|when)"
    r"|(?:like|wants?|needs?) to know|(?:am|was|is|are) wondering)\b",
    regex.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    """Wrapped lines are joined, and each point of a list stands alone."""
    paragraphs = (_BULLET.sub("", " ".join(part.split())) for part in _PARAGRAPH.split(text))
    parts = (part for paragraph in paragraphs for part in _END.split(paragraph))
    return [piece.strip() for part in parts for piece in _PIECE.findall(part) if terms(piece)]


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))


def is_clause(ask: str) -> bool:
    return bool(_CLAUSE.match(ask))


def stems(text: str) -> set[str]:
    """Of the words that carry meaning, cut roughly."""
    return {
        regex.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", term)[:7] for term in terms(text) if term not in FUNCTION_WORDS
    }


def field_key(name: str) -> str:
    """The same for First_Name, first name and firstName."""
    return "".join(terms(name))


def field_words(name: str) -> str:
    """ "date of birth" for form1[0].DateOfBirth[0]."""
    last = regex.sub(r"\[\d+\]", "", name).strip(".").rpartition(".")[2]
    return " ".join(terms(regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", last))) or name


def plain_request(ask: str) -> str:
    """The rule's own wording, as a sentence."""
    return f"Please {'tell us' if is_clause(ask) else 'provide'} {ask}."
