"""Notices that a company's server adds to every message."""

import re
from itertools import groupby, pairwise

# One of these may be the author's; two kinds in a paragraph are a lawyer's.
_LEGAL = {
    "secret": r"confiden[tcz]i|privileged|vertraulich|vertrouwelijk|riservat|fortrolig|konfidentiell|poufn|sigilos"
    r"|конфиденциальн",
    "addressee": r"intended\s(?:recipient|addressee|(?:solely|only|exclusively)\sfor|for\sthe\s(?:sole\s|exclusive\s)?"
    r"(?:use|addressee|named|recipient))|named\s(?:addressee|recipient)|sole\suse\sof|destinata[ir]|adressat"
    r"|geadresseerde|(?:richtige|beabsichtigte|vorgesehene)n?\sempfänger|адресат",
    "error": r"received?\sthis\s[^.]{0,40}?(?:in\serror|by\smistake)|reçu\s[^.]{0,40}?par\serreur|irrtümlich"
    r"|recibido\s[^.]{0,40}?por\serror|per\serrore|por\sengano|abusievelijk|по\sошибке",
    "notify": r"(?:notify|contact|inform|advise)\s(?:the\s(?:sender|system\smanager)|us\simmediately)|l['’]expéditeur"
    r"|den\sabsender|al\sremitente|il\smittente|o\sremetente|de\safzender|delete\s(?:this\s(?:e-?mail|message)|it\sfrom)"
    r"|destroy\sall\scopies",
    "forbidden": r"(?:strictly|is)\sprohibited|unauthori[sz]ed\s(?:use|review|disclosure|copying|access|distribution)"
    r"|dissemina|strictement\sinterdit|nicht\sgestattet|unbefugte\sweitergabe|prohibid[ao]|vietat[ao]|proibid[ao]",
    "liability": r"accepts?\sno\s(?:liability|responsibility)|views\s(?:or\sopinions\s)?(?:expressed|presented)"
    r"|(?:for|of|contain)\s(?:computer\s)?viruses",
}
_SUFFICIENT = (
    r"(?:consider|think\s(?:of|about))\sthe\senvironment\sbefore|pensez\sà\sl['’]environnement"
    r"|this\s(?:e-?mail|message)\s(?:originated|came)\sfrom\soutside\s(?:of\s)?(?:the|your|our)\s(?:organi|compan)"
    r"|do\snot\sclick\s(?:on\s)?(?:any\s)?links\sor\sopen|(?:checked|scanned)\sfor\sviruses"
    r"|coverage\s(?:cannot|can\snot|may\snot)\sbe\s(?:bound|placed)[^.]{0,80}?(?:via|by|through)\s[^.]{0,30}?(?:mail|fax)"
    r"|you\s(?:received|are\sreceiving)\sthis\s(?:message|e-?mail)\sbecause|to\sunsubscribe\sfrom\sthis"
)
_ITSELF = (
    r"this\s(?:e-?mail|message|communication|transmission|electronic)|the\s(?:information|contents?)\s(?:contained"
    r"|transmitted|in\sthis|of\sthis)|ce\s(?:message|courriel|courrier|mail)|diese\s(?:e-?mail|nachricht)"
    r"|este\s(?:mensaje|correo|e-?mail)|esta\smensagem|quest[oa]\s(?:messaggio|e-?mail|comunicazione)"
    r"|d(?:it|eze)\s(?:bericht|e-?mail)|denn[ae]\s(?:e-?mail|e-?post)|ta\swiadomość|(?:это|данное)\sсообщение"
)
_KINDS = {**_LEGAL, "sufficient": _SUFFICIENT, "itself": _ITSELF}
_CUE = re.compile(r"\b(?:" + "|".join(f"(?P<{kind}>{cue})" for kind, cue in _KINDS.items()) + ")")
_HEADING = re.compile(
    r"\W{0,40}(?:(?:legal |e-?mail )?disclaimer|(?:confidentiality|privacy|legal) (?:notice|note|statement|warning)"
    r"|confidentiality|avis de confidentialité|aviso legal|vertraulichkeitshinweis)\W{0,40}",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)")
_FILLER = re.compile(
    r"^\s*+(?:thank you|thanks|merci|grazie)\b.{0,25}$|disclos|recipient|sender|prohibit|unlawful|virus"
)


def without_disclaimers(lines: list[str]) -> list[str]:
    kept: list[str] = []
    after_notice = False
    for is_text, group in groupby(lines, key=lambda line: bool(line.strip())):
        paragraph = list(group)
        if not is_text:
            kept += paragraph if kept and kept[-1].strip() else []
            continue
        rest = _without_notice("\n".join(paragraph), after_notice)
        if after_notice := rest is not None:
            while kept and (not kept[-1].strip() or _HEADING.fullmatch(kept[-1])):
                kept.pop()
            paragraph = [line for line in (rest or "").split("\n") if line.strip() and not _HEADING.fullmatch(line)]
            kept += [""] if kept else []
        kept += paragraph
    return kept


def _without_notice(text: str, after_notice: bool) -> str | None:
    """None for a paragraph that is no notice. A notice can follow the author's last sentence with no blank line."""
    if len(text) < 40:
        return None
    lowered = text.replace("İ", "I").lower()  # the one letter that grows, which would shift every position
    kinds = {cue.lastgroup for cue in _CUE.finditer(lowered)}
    needed = (1 if after_notice else 2) + ("itself" not in kinds)
    if "sufficient" not in kinds and len(kinds - {"itself"}) < needed:
        return None
    kept, begun = [], False
    for start, end in pairwise([0, *(stop.end() for stop in _SENTENCE_END.finditer(text)), len(text)]):
        cues = list(_CUE.finditer(lowered, start, end))
        if any(cue.lastgroup != "itself" for cue in cues):
            if not begun:  # a signature has no full stop to part it from the notice
                kept.append(text[start : text.rfind("\n", start, cues[0].start()) + 1])
            begun = True
        elif not (begun and (cues or _FILLER.search(lowered[start:end]))):
            kept.append(text[start:end])
    return "".join(kept).strip(" ")
