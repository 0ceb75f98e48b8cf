"""Sign-offs and signatures. A line goes only if it looks like part of one: standing below "Thanks," is not enough."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import takewhile

from lmgraft.jobs.reply.mail.headers import ADDRESS
from lmgraft.jobs.reply.mail.quote_headers import is_rule

_MAX_LINES = 30
_MAX_LINE_CHARACTERS = 300

_THANKS = (
    r"(?:many )?thanks(?: (?:again|a lot|so much|in advance))?|thank you(?: (?:again|very much|so much|in advance))?"
    r"|thx|merci(?: beaucoup| d['’]avance)?|(?:vielen )?danke?|(?:muchas )?gracias|grazie|obrigad[oa]|bedankt|tack?"
    r"|kiitos|dziękuję|děkuji|спасибо|谢谢|감사합니다|best|yours"
)
_FAREWELLS = (
    r"(?:(?:with )?(?:best|kind|kindest|warm|warmest|many) )?regards|(?:best|warm) wishes|all the best|cheers|warmly"
    r"|(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?|respectfully|cordially|take care|rgds|br"
    r"|have a (?:good|great|nice) (?:day|weekend)|(?:bien |très )?(?:cordialement|amicalement)|bien à vous|cdlt"
    r"|(?:meilleures |sincères )?salutations(?: distinguées)?|bonne (?:journée|soirée|réception)|au plaisir"
    r"|(?:mit )?(?:(?:freundliche|beste|herzliche|viele|liebe|schöne)[nmr]? )?gr(?:ü|ue?)(?:ß|ss)(?:en?)?|mfg|lg|vg"
    r"|(?:un |cordiales )?saludos?(?: cordial(?:es)?)?|atentamente|cordialmente|(?:cordiali |distinti )?saluti"
    r"|atenciosamente|(?:com os melhores )?cumprimentos|abraços?|(?:met )?(?:(?:vriendelijke|hartelijke) )?groet(?:en)?"
    r"|(?:med )?(?:(?:venlig|vennlig|vänliga?) )?(?:hilsen|hälsning(?:ar)?)|mvh|(?:ystävällisin )?terveisin"
    r"|pozdrawiam|z poważaniem|s pozdravem|üdvözlettel|saygılarımla|cu stimă|с уважением|з повагою|με εκτίμηση"
    r"|此致|敬礼|祝好|敬具"
)
_PHRASE = f"(?:{_FAREWELLS}|{_THANKS})"
_SIGN_OFF = re.compile(rf"{_PHRASE}(?:(?: and | & | und | et | ?/ ?|, ){_PHRASE})?(?!\w)", re.IGNORECASE)
_ONLY_THANKS = re.compile(rf"(?:{_THANKS})[^\w,]*", re.IGNORECASE)
_GREETING = re.compile(r"(?:hi|hello|hey|dear|good \w+|bonjour|hallo|hola|ciao)\b[\w .]{0,30}[,:!]?", re.IGNORECASE)
_DELIMITER = re.compile(r"--|__|—+|–+")
_POINTS_DOWN = re.compile(r":\s*$|\b(?:below|follow(?:s|ing)|ci-dessous|suivante?s?|unten|folgende?n?|abajo)\b", re.I)

_SENT_FROM = re.compile(
    r"(?:sent (?:from|with|via|using)|get|envoyé (?:de|depuis|à partir de|avec)|obtenir|télécharger"
    r"|von(?=.* gesendet)|enviado (?:desde|do|de)|obtener|inviato da|verzonden (?:vanaf|met|vanuit)|verstuurd vanaf"
    r"|sendt fra|skickat från|gesendet (?:von|mit)|lähetetty|wysłane z|odesláno z|отправлено (?:с|из))"
    r" (?P<mine>(?:my|mon|meinem|mi|meu|mijn|min|mojego|mého|моего) )?",
    re.IGNORECASE,
)
_DEVICE = re.compile(
    r"i(?:phone|pad|os)\w*|android|blackberry|samsung|galaxy|outlook|g?mail|yahoo|windows|(?:smart|cell)?phone|mobile"
    r"|device|tablet|wireless|network|app|gesendet|appareil|teléfono",
    re.IGNORECASE,
)
_EXCUSE = re.compile(r"\W+(?:so )?(?:please )?(?:excuse|pardon|forgive) (?:\w+ ){0,3}(?:typos|brevity)\W*$", re.I)

_LINK = re.compile(
    r"(?:https?://|www\.|mailto:|tel:|(?<!\S)@)\S+|\b[\w-]{2,60}\.(?:com|org|net|ca|io|fr|de|co\.uk)\b\S*"
)
_PICTURE = re.compile(r"\[(?:cid:|image\b|https?:|logo|signature)[^\]]*\]", re.IGNORECASE)
_PHONE = re.compile(r"(?<![\w$€£.,-])(?!\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4})\+?\(?\d(?:[ ().-]{0,2}\d){6,14}")
_CONTACT_LABEL = re.compile(
    r"\b(?:t[eé]l(?:[eé]?(?:phone|fon|fono|copieur|c))?|ph(?:one)?|fax|cell(?:ulaire)?|mob(?:ile?)?|direct(?: line)?"
    r"|office|main|toll[ -]free|e-?mail|courriel|web(?:site)?|ext|poste|skype|linkedin|twitter|pronouns|mailto"
    r"|тел|[a-z])\b\.? ?:?",
    re.IGNORECASE,
)
_JOB = re.compile(
    r"\b(?:broker|agent|underwriter|manager|director|president|executive|assistant|advis[eo]r|specialist"
    r"|representative|consultant|associate|analyst|producer|partner|ceo|csr|courti[eè]re?|conseill[eè]re?|makler(?:in)?)\b",
    re.IGNORECASE,
)
_LINKING = {"of", "and", "at", "for", "de", "du", "des", "la", "le", "et", "en", "van", "von", "der", "und", "für", "y"}
_LINKING |= {"di", "da", "del", "pour", "rue", "inc", "ltd", "senior", "account", "insurance", "floor", "bureau"}
# Capitals hide these in a sentence that is shouted or as short as a name.
_SPEECH = re.compile(
    r"\b(?:is|are|was|were|has|have|had|not|no(?!\.? ?\d)|yes|none|since|please|attached|see|also|we|it|btw|fyi|urgent"
    r"|vacant|n\.?b|p\.? ?p?\.? ?s|note|est|pas|oui|non|ist|nicht|nein)\b|^\s*(?:[-*•–] |\d+[.)] )|[$€£%?？。]",
    re.IGNORECASE,
)
_DAY = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w{0,6}\.? \d|\b\d{4}-\d\d-\d\d\b|\b\d\d?/\d\d?/\d\d", re.I
)
_WORD = re.compile(r"(?<![\w'’-])[^\W\d_][\w'’-]*+")


class _Line(Enum):
    BLANK = auto()
    NAME = auto()  # also a title, a company or a street
    CONTACT = auto()
    FRAGMENT = auto()  # a few small words, which could be anyone's
    SPEECH = auto()


def without_signatures(lines: Sequence[str], *, said: bool) -> list[str]:
    """`said` is whether the author has written anything above these lines."""
    kept: list[str] = []
    at, points_down = 0, False
    while at < len(lines):
        line = lines[at].strip()
        end = at
        if 0 < len(line) <= _MAX_LINE_CHARACTERS:
            if _is_sent_from(line) or _PICTURE.fullmatch(line):
                end = at + 1
            elif said:
                end = _signature_end(lines, at, points_down)
        if end > at:
            at = end
            while at < len(lines) and not lines[at].strip() and not (kept and kept[-1].strip()):
                at += 1
            continue
        kept.append(lines[at].rstrip())
        said = said or bool(line and not _GREETING.fullmatch(line))
        points_down = points_down or _POINTS_DOWN.search(line) is not None
        at += 1
    return kept


def _signature_end(lines: Sequence[str], at: int, points_down: bool) -> int:
    """The line after a signature that begins at this one, or this one."""
    line = lines[at].strip(" \t*")
    if is_rule(lines[at]) and any(each.rstrip().endswith(" mailing list") for each in lines[at + 1 : at + 2]):
        return at + 2 + sum(1 for _ in takewhile(lambda each: _kind(each) is _Line.CONTACT, lines[at + 2 : at + 6]))
    if _DELIMITER.fullmatch(line):
        # A program ends its delimiter with a space; one typed under "Drivers:" opens a list.
        if lines[at] != "-- " and at and lines[at - 1].rstrip().endswith((":", "?")):
            return at
        end = _block_end(lines, at + 1, points_down)
        return end if end > at + 1 else at
    if sign_off := _SIGN_OFF.match(line):
        rest = line[sign_off.end() :]
        if _WORD.search(rest) or _has_number(rest):
            named = rest.startswith(",") and _is_name(rest[1:])
            return _block_end(lines, at + 1, points_down) if named else at
        end = _block_end(lines, at + 1, points_down)
        if end > at + 1:
            return end
        closes = not any(each.strip() and not _is_sent_from(each.strip()) for each in lines[at + 1 : at + _MAX_LINES])
        return at + 1 if closes and not _ONLY_THANKS.fullmatch(line) else at
    # With no sign-off, a signature is a name with a job and a way to reach its bearer, and nothing below it.
    if at and not lines[at - 1].strip() and not points_down and len(line) < 60 and _is_name(line.partition(",")[0]):
        end = _block_end(lines, at, points_down)
        block = lines[at:end]
        last = not any(map(_SIGN_OFF.match, block)) and not "".join(lines[end : end + _MAX_LINES]).strip()
        if last and _JOB.search("\n".join(block[:3])) and _Line.CONTACT in map(_kind, block):
            return end
    return at


def _block_end(lines: Sequence[str], start: int, points_down: bool) -> int:
    """Takes whole paragraphs of names and contacts. After "the address is below", only the first is the author's."""
    at, end, limit = start, start, min(len(lines), start + _MAX_LINES)
    while at < limit:
        kinds = list(takewhile(lambda kind: kind is not _Line.BLANK, map(_kind, lines[at:limit])))
        if not kinds:
            at += 1
            continue
        first = end == start
        named = first and _is_name(lines[at])
        if named:
            kinds[0] = _Line.NAME
        elif first and (kinds[0] is _Line.FRAGMENT or (kinds[0] is _Line.NAME and _has_number(lines[at]))):
            break
        plain = list(takewhile(lambda kind: kind is not _Line.SPEECH, kinds))
        reach = max((index + 1 for index, kind in enumerate(plain) if kind is _Line.CONTACT), default=0)
        if len(plain) < len(kinds) or _Line.FRAGMENT in plain[reach:]:
            # The author may go on right below the name.
            return at + reach if reach and (first or not points_down) else at + 1 if named else end
        paragraph = "\n".join(lines[at : at + len(kinds)])
        if not first and points_down and not (reach and _JOB.search(paragraph)):
            break
        if not first and not reach and _has_number(paragraph):  # such as "Built 1975"
            break
        at = end = at + len(kinds)
    return end


def _has_number(text: str) -> bool:
    return any(map(str.isdigit, _PICTURE.sub("", text)))


def _is_name(line: str) -> bool:
    words = line.strip(" \t*-–~/.").split()
    if not 0 < len(words) <= 4 or len(line) > 60 or re.search(r"[\d:!@]", line) or _SPEECH.search(" ".join(words)):
        return False
    if line.rstrip().endswith(".") and len(words[-1]) > 2:
        return False
    return _kind(line) is _Line.NAME or (len(words) == 1 and len(words[0]) <= (12 if words[0].islower() else 4))


def _kind(line: str) -> _Line:
    line = line.strip()
    if not line:
        return _Line.BLANK
    if len(line) > _MAX_LINE_CHARACTERS:
        return _Line.SPEECH
    if _is_sent_from(line) or _SIGN_OFF.fullmatch(line.rstrip(",")):
        return _Line.NAME
    rest, contacts = _PICTURE.sub(" ", line), 0
    for pattern in (ADDRESS, _LINK, _PHONE):
        rest, count = pattern.subn(" ", rest)
        contacts += count
    if contacts:
        rest = _CONTACT_LABEL.sub(" ", rest)
    # What has a label of its own is a fact, such as "Policy: 1234567".
    if _SPEECH.search(rest) or _DAY.search(rest) or re.search(r"\w ?:|^(?:policy|claim|quote)\b", rest, re.IGNORECASE):
        return _Line.SPEECH
    words = _WORD.findall(rest)
    small = [word for word in words if not word[0].isupper() and word not in _LINKING and not _JOB.fullmatch(word)]
    if len(small) > 2 or (small and line.endswith((".", "!"))) or any(len(word) > 20 for word in small):
        return _Line.SPEECH
    if line.endswith(".") and words and len(words[-1]) > 4 and not contacts:
        return _Line.SPEECH
    return _Line.FRAGMENT if small else _Line.CONTACT if contacts else _Line.NAME


def _is_sent_from(line: str) -> bool:
    """A device or a program must be named: "Sent from my client yesterday" is a sentence."""
    if len(line) > _MAX_LINE_CHARACTERS or not (opening := _SENT_FROM.match(line)):
        return False
    rest, links = _LINK.subn("", _EXCUSE.sub("", line[opening.end() :]))
    words = _WORD.findall(rest)
    devices = [word for word in words if _DEVICE.fullmatch(word)]
    if len(words) > 8 or _SPEECH.search(rest) or "," in rest:
        return False
    if not all(word[0].isupper() or word in _LINKING or word in devices or word in ("on", "the") for word in words):
        return False
    return bool(devices or (words and (opening["mine"] or (links and not line.lower().startswith("get")))))
