"""The From, Sent, To and Subject lines that mail programs write into text, in the reader's language."""

import re
from collections.abc import Sequence

from lmgraft.jobs.reply.mail.headers import ADDRESS

_LABELS = {
    "from": "from|de|von|van|da|fra|från|frá|od|lähettäjä|feladó|kimden|gönderen|de la|dari|từ|от|от кого|від|από|من"
    "|מאת|发件人|寄件者|差出人|送信元|보낸 사람|보낸사람",
    "date": "date|sent|received|envoyé|envoyé le|message du|gesendet|datum|verzonden|inviato|data|enviado|enviado el"
    "|enviada|enviada em|enviados|fecha|sendt|dato|skickat|lähetetty|päivämäärä|wysłano|wysłane|odesláno|odoslané"
    "|elküldve|küldve|dátum|gönderildi|tarih|trimis|dikirim|đã gửi|отправлено|дата|надіслано|στάλθηκε|ημερομηνία"
    "|تاريخ الإرسال|נשלח|发送时间|日期|时间|寄件日期|送信日時|日時|日付|보낸 날짜|날짜",
    "to": "to|à|a|pour|an|aan|para|til|till|do|komu|vastaanottaja|címzett|kime|către|kepada|đến|кому|προς|إلى|אל"
    "|收件人|收件者|宛先|받는 사람|받는사람",
    "subject": "subject|objet|sujet|betreff|onderwerp|oggetto|asunto|assunto|emne|ämne|aihe|temat|předmět|predmet|tárgy"
    "|konu|subiect|subjek|chủ đề|тема|θέμα|الموضوع|נושא|主题|主旨|件名|제목",
    "reply-to": "reply-to|reply to|répondre à|antwort an|antwoord aan|responder a|rispondi a",
    "cc": "cc",
    "other": "bcc|cci|cco|kopie|copie à|kopia|kopi|kopio|dw|копия|抄送|副本|참조|importance|priority|wichtigkeit"
    "|organization|organisation|attachments|attachment|pièces jointes|anlagen",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split("|")}
_LABELLED = re.compile(r"[\s*]{0,20}+([^:：*]{1,24}+)\*{0,2}[:：]\*{0,2}")
_MAX_LINES = 40


def header_block(lines: Sequence[str], start: int) -> tuple[dict[str, str], int]:
    """The values by kind (from, date, to, cc, subject, reply-to), and the line after the block."""
    values: dict[str, str] = {}
    end, last, limit = start, "", min(len(lines), start + _MAX_LINES)
    for at in range(start, limit):
        line = lines[at]
        kind, value = _labelled(line)
        if kind and (kind == "other" or kind not in values):
            if at > end and "subject" in values:
                break  # the body may open with "Date: 3 May"
            values[kind], last = value, kind
        elif kind or not values:
            break
        elif not line.strip():
            if at > end:
                break
            continue  # text made from HTML has a blank line between headers
        elif at == end and _goes_on(last, line, lines[at + 1 : at + 2]):
            values[last] += " " + line.strip()
        else:
            break
        end = at + 1
    return values, end


def is_mail_header(values: dict[str, str]) -> bool:
    """A period of cover, a move and a change of address have a From and a To as well."""
    if "from" not in values:
        return False
    addressed = any(ADDRESS.search(values.get(kind, "")) for kind in ("from", "to"))
    if "subject" in values:
        return addressed or (("date" in values or "to" in values) and not re.search(r"\d", values["from"]))
    timed = re.search(r"\d[:h]\d\d|\s\d\d?\.\d\d(?![.\d])", values.get("date", "")) is not None
    return timed and (addressed or list(values)[:3] == ["from", "date", "to"])


def _labelled(line: str) -> tuple[str, str]:
    found = _LABELLED.match(line)
    kind = _KINDS.get(found[1].strip().lower(), "") if found else ""
    return kind, line[found.end() :].strip() if found and kind else ""


def _goes_on(kind: str, line: str, following: Sequence[str]) -> bool:
    """Whether a line is the wrapped end of a list of people."""
    if kind in ("subject", "date"):
        return False
    before_header = any(_labelled(each)[0] for each in following)
    return before_header or (ADDRESS.search(line) is not None and line.rstrip().endswith((">", "]", ";", ",", "<")))
