"""Masking mail addresses and phone numbers."""

import re
from collections import defaultdict
from functools import cache

import regex

from lmgraft.text.words import UNSPACED

MAIL, PHONE = "[email]", "[phone]"

# An address is in one script, which shows where it ends in a text that puts no space round it.
_LATIN, _OTHER = r"[\p{Latin}\u0300-\u036f\d]", rf"[[\w--\p{{Latin}}]--[{UNSPACED}_]]"
_AT = r"[@＠]| ?[(\[{] ?(?:[aä]t|@|snabel-?a|arroba|arobase|собака) ?[)\]}] ?|\(a\)| @ | at (?=[\w-]+ dot )"
_DOT = r"(?:\.| ?[(\[{] ?(?:dot|\.|punkt|punktum|piste|point|punto|точка) ?[)\]}] ?| dot )"
_NAME = "|".join(rf"(?<!{letter}){letter}(?:[{letter}_%+'’-]|{_DOT}){{0,63}}" for letter in (_LATIN, _OTHER))
_HOST = rf"(?:[{_LATIN}{_OTHER}-]{{1,63}}{_DOT}){{1,8}}?(?:\p{{Latin}}{{2,}}|[{_OTHER}--\d]{{2,}})"
_MAIL = regex.compile(rf"(?:{_NAME})(?:{_AT}){_HOST}(?:[.-][a-z\d]+(?-i:(?<![A-Z][a-z]+)))*+", regex.I | regex.V1)
_BRACKETED_AT = re.compile(r"[(\[{] ?(?:[aä]t?|snabel-?a|arroba|arobase|собака) ?[)\]}]", re.I)

_DIGITS = re.compile(r"\d(?:[ \xa0\u202f()./‑–-]{0,3}\d){6}")
_NUMBER = regex.compile(
    r"(?<![\d+]|\d[.,:])\(?\+?\d+(?:(?:[ \xa0\u202f]?[()][ \xa0\u202f-]?|[ \xa0\u202f./‑–-]|\ [/–-]\ )\d+)*+(?![,:]\d)"
)
_SEVERAL = re.compile(r"((?<=\d{6})(?: ?/ ?| - | )(?=\d{6})| / (?=.{8})| (?=\(\d{3}\)|\d{3}-\d{3}-)|(?<=\d{3}-\d{4}) )")
_YEAR, _DAY, _TIME = r"(?:1\d|20)\d\d", r"(?:[0-2]?\d|3[01])", r"(?:\d\.|(?:[01]\d|2[0-4])\.?)[0-5]\d"
_FIGURES = re.compile(  # dates, years, hours, decimals, addresses of computers, round figures, ranges and ISBNs
    rf"\(?(?:{_DAY}([./ -]){_DAY}\1{_YEAR}\b.*|{_DAY}([./-]){_DAY}\2\d\d(?:[ )–-].*)?|{_YEAR}([./-]){_DAY}\3{_DAY}\b.*"
    rf"|{_YEAR}(?:\W+(?:{_YEAR}|\d\d?\b))+|{_TIME} ?[–-] ?{_TIME}(?:\W+{_TIME})*|\d+\.\d+|0\.\d{3}.*"
    r"|(?:[12]?\d?\d\.){3}[12]?\d?\d|(?:[1-9]\d*0\W+){2,}\d+0|[1-9]\d*(?:–| [–-] |0-(?=\d+0$))\d+"
    r"|97[89][ -]?\d.{9,}|\d+([ -])\d+\4\d+\4\d)"
)
_THOUSANDS = re.compile(r"\+?[1-9]\d{0,2}(?:[ \xa0\u202f.]\d{3})+")
_CURRENCY = r"\p{Sc}|\b(?:kr|kron\w*|euro\w*|dollar\w*|руб\w*|(?-i:[A-Z]{2}[DKRPFSY]))\b"
_MEASURED = regex.compile(rf" ?(?:{_CURRENCY}|%|km|m²)", regex.I)
_LABELLED = regex.compile(rf"(?r)(?:{_CURRENCY}|\b(?:IS[BS]N|doi|IBAN)[\d:. -]*|[a-z\d][=_#-]|//\S+) ?$", regex.I)
_ANNOUNCED = regex.compile(  # by a word for telephone or call
    r"(?r)(?:\b(?:t[eé]l|tlf|tfn|tlph|ph|puh|tf|fax|faks|mob|gsm|sms|cell?|call|ring|simu|sími|тел|моб)\b"
    r"|t[eé]l[eé](?:f|ph)[oó]|phone|m[oó][bv]il|puhelin|whatsapp|телефон|звон|هاتف|تلفن|טלפון|फ़?ोन|मोबाइल|ফোন|โทร"
    r"|电话|電話|手机|전화|ስልክ|[☎📞📱])[^\d\n]{0,16}$",
    regex.I,
)


def masked(text: str) -> tuple[str, int]:
    """With the number of mail addresses and phone numbers."""
    if not (_DIGITS.search(text) or _may_hold_mail(text)):
        return text, 0
    lines = [_masked_line(line) for line in text.split("\n")]
    changed = "\n".join(lines)
    return changed, sum(changed.count(mask) - text.count(mask) for mask in (MAIL, PHONE))


def _may_hold_mail(text: str) -> bool:
    is_bracketed = ("(" in text or "[" in text or "{" in text) and bool(_BRACKETED_AT.search(text))
    return is_bracketed or "@" in text or "＠" in text or " dot " in text


def _masked_line(line: str) -> str:
    line = _MAIL.sub(MAIL, line) if _may_hold_mail(line) else line
    return _NUMBER.sub(_masked_number, line) if _DIGITS.search(line) else line


def _masked_number(found: "regex.Match[str]") -> str:
    if len(found[0]) < 7:
        return found[0]
    before, after = found.string[max(found.start() - 60, 0) : found.start()], found.string[found.end() :][:12]
    opening = "(" * (found[0][0] == "(" and found[0].count("(") > found[0].count(")"))
    number = found[0].removeprefix(opening)
    if _is_phone(number, before, after):
        return opening + PHONE
    parts = _SEVERAL.split(number)
    return opening + "".join(PHONE if len(parts) > 1 and _is_phone(part, before, after) else part for part in parts)


def _is_phone(number: str, before: str, after: str) -> bool:
    """The country is not known, so a number without one must be announced, or be written as some country writes it."""
    groups = re.findall(r"\d+", number)
    digits = "".join(str(int(digit)) for digit in "".join(groups)[:20])
    if not 7 <= len(digits) <= 17 or _MEASURED.match(after) or _LABELLED.search(before):
        return False
    is_round = bool(_THOUSANDS.fullmatch(number))
    if "+" in number or (digits.startswith("00") and len(digits) > 10):
        return _is_international(digits.removeprefix("00"), must_exist=is_round and not _ANNOUNCED.search(before))
    if _ANNOUNCED.search(before):
        return len(digits) <= 13 and not (_FIGURES.fullmatch(number) and len(groups) > 2)
    if is_round or _FIGURES.fullmatch(number) or re.search("[A-Za-z]", before[-1:] + after[:1]):
        return False
    if digits[0] == "0":  # a trunk prefix
        return (8 if len(groups) > 1 else 9) <= len(digits) <= 13
    return 8 <= len(digits) <= 11 and "/" not in number and _is_national(digits, tuple(map(len, groups)))


def _is_international(digits: str, *, must_exist: bool) -> bool:
    import phonenumbers

    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_valid_number(number) or (not must_exist and phonenumbers.is_possible_number(number))


def _is_national(digits: str, grouping: tuple[int, ...]) -> bool:
    """Three groups or more show a phone number by themselves. With fewer, such a number must also exist."""
    import phonenumbers

    if len(grouping) > 2:
        return grouping in _groupings() or (digits[0] in "18" and grouping[0] == 1 and grouping[1:] in _groupings())
    if (len(grouping) == 1 and len(digits) < 10) or digits.endswith("000"):
        return False
    regions = _groupings().get(grouping, ()) if len(grouping) == 2 else ("US", "IN", "CN", "BR", "MX", "IT")
    return any(phonenumbers.is_valid_number(phonenumbers.parse(digits, region)) for region in regions)


@cache
def _groupings() -> dict[tuple[int, ...], list[str]]:
    """The countries that write their numbers in groups of such lengths."""
    import phonenumbers

    found = defaultdict(list)
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for kind in (phonenumbers.PhoneNumberType.FIXED_LINE, phonenumbers.PhoneNumberType.MOBILE):
            if example := phonenumbers.example_number_for_type(region, kind):
                written = phonenumbers.format_number(example, phonenumbers.PhoneNumberFormat.NATIONAL)
                groups = re.findall(r"\d+", written)
                if groups[0][0] != "0" or region == "IN":  # India leaves the zero out too
                    found[tuple(len(group.lstrip("0") if group is groups[0] else group) for group in groups)].append(
                        region
                    )
    return {(3, 2, 3): ["NO"], **found}  # as mobile numbers were long written there
