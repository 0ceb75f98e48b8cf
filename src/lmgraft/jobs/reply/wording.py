"""The little English and French that drafting needs: sentences, words that carry meaning, and names of fields."""

import regex

from lmgraft.text.words import terms

LONGEST_SENTENCE = 600  # characters; a longer one is cut between words

FUNCTION_WORDS = frozenset(
    terms(
        "a an the this that these those its their his her our your my any all each some both of to in on at by for "
        "from with as into about and or but if so than then is are was were be been being has have had do does did "
        "will would can could may might shall should must i we you they he she it us them me him s d ll ve re m "
        "what which who whom whose when where whether how why there also too "
        "le la les l un une des du de au aux à en dans sur pour par avec et ou si que qu qui quel quelle quels quelles "
        "laquelle lequel ce cet cette ces sa ses leur leurs votre vos notre nos mon ma mes est sont été être ont il "
        "elle ils elles nous vous je j se y t c"
    )
)

_TELLING = {
    "en": frozenset(
        terms(
            "the of and is are was has have to for with you your we it he she his her this that in "
            "please thanks thank hello hi dear yes regards whether how what not no my our can do does"
        )
    ),
    "fr": frozenset(
        terms(
            "le la les l un une des du de au aux à et est sont été pour avec vous votre nous il elle "
            "je ce cette que qui dans pas merci bonjour oui cordialement voici sa ses ne en aucun aucune"
        )
    ),
}

_PARAGRAPH = regex.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*•–]|\d{1,2}[.)])\s)|(?<=^.{0,45})\n(?=\p{Lu})", regex.MULTILINE)
_BULLET = regex.compile(r"^(?:[-*•–]|\d{1,2}[.)])\s+")
_END = regex.compile(
    r"(?<!\b(?:(?i:mrs?|ms|mme|dr|ste?|mt|approx|eff|incl|excl|e\.g|i\.e|vs)|\p{Lu})\.)"
    r"(?<=[.!?][\"'”’)]?) (?!\d(?<=o\. \d))"
)
_CLAUSE = regex.compile(
    r"(?i)(whether|if|how|who|what|when|where|which|why"
    r"|si|s(?=['’]il)|qui|quand|où|comment|pourquoi|combien|quel(?:le)?s?)\b"
)
_PIECE = regex.compile(rf".{{1,{LONGEST_SENTENCE}}}(?: |$)|.{{{LONGEST_SENTENCE}}}")
_QUESTION = regex.compile(
    r"\?|\b(?:please (?:advise|confirm|clarify|explain)|let (?:me|us) know (?:if|whether|what|how|when)"
    r"|(?:like|wants?|needs?) to know|(?:am|was|is|are) wondering"
    r"|(?:aimerai[st]|voudrai[st]|veut|souhaite\w*) savoir|(?:me|se) demande"
    r"|(?:merci de|veuillez) (?:me |nous )?confirmer)\b",
    regex.IGNORECASE,
)
_REQUEST = regex.compile(
    r"(?i)\b(please|pls|plz|kindly|(we|i)\b.{0,20}\b(need|require|appreciate|like|grateful|ask|request)|needed|required"
    r"|veuillez|merci d[e'’]|prière d[e'’]|svp|s.il vous plaît|besoin d|il (nous|me) (faut|faudrait|manque))\b|\?$"
)
_COURTEOUS = frozenset(
    terms(
        "hi hello hey dear good morning afternoon evening day team folks all there again thanks thank thx many much "
        "very so a lot million for the your you help reply answer quick update noted received got it that s perfect "
        "great appreciated hope re are is had have well doing nice lovely long weekend week how was things and best "
        "kind regards cheers sincerely in advance bonjour bonsoir salut merci beaucoup bien reçu noté parfait c est "
        "bonne journée soirée fin de semaine cordialement comment allez vous ça va j espère que pour votre réponse d "
        "avance à tous"
    )
)
_ADDRESSED = regex.compile(
    r"(?<=\b(?i:hi|hello|hey|dear|morning|afternoon|thanks|thank you|bonjour|merci),?) (?:M\w{0,2}\.? )?\p{Lu}\p{Ll}+"
    r"(?=[,.!]|$)|^\p{Lu}\p{Ll}+,$|(?i:(?:please )?(?:let me know|call(?: me)?) (?:if|should) you have any questions)"
)


_SHORTHAND = {
    r"d\.?o\.?b": "date of birth", "s/n": "serial number", r"lic\.?": "licence", "veh": "vehicle", "bldg": "building",
    "yrs": "years", "yr": "year", "mos": "months", "wks": "weeks", "wk": "week", "w/o": "without", "w/": "with",
    r"approx\.?": "about", r"eff\.?": "effective", r"incl\.?": "including", "insd": "insured", "amt": "amount",
    r"(?<!\d )(?-i:FT)|f/t": "full-time", "p/t": "part-time", "ppl": "people", "pls|plz": "please",
}  # fmt: skip


def in_full(text: str) -> str:
    """With a broker's shorthand written out, as the encoders know little of it."""
    text = regex.sub(r"(?i)(?<=\w) ?/ ?(?:(yr|year)|mo|month)\b", lambda per: " a year" if per[1] else " a month", text)
    for short, words in _SHORTHAND.items():
        text = regex.sub(rf"(?i)(?<![\w/@.-])(?:{short})(?![\w/@-])", words, text)
    return text


def is_courtesy(sentence: str) -> bool:
    """A greeting, thanks or good wish and nothing else. "OK" and "yes" are none, as they may accept an offer."""
    return _COURTEOUS.issuperset(terms(_ADDRESSED.sub("", sentence)))


def language_of(text: str, otherwise: str = "en") -> str:
    """By the commonest words, which tell these two apart even in a few words among names and numbers."""
    words = terms(text)
    english, french = (sum(word in telling for word in words) for telling in _TELLING.values())
    return otherwise if english == french else "en" if english > french else "fr"


def is_request(sentence: str) -> bool:
    return bool(_REQUEST.search(sentence))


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
