"""The author's own words in a body. Losing one of their sentences is worse than leaving a signature."""

from dataclasses import dataclass

from lmgraft.jobs.reply.mail.content import normalised
from lmgraft.jobs.reply.mail.disclaimers import without_disclaimers
from lmgraft.jobs.reply.mail.quotes import split_quotes, trimmed
from lmgraft.jobs.reply.mail.signatures import without_signatures


@dataclass(frozen=True, kw_only=True)
class Cleaned:
    text: str
    quoted: str  # what was quoted or forwarded, without marks and headers


def clean(body: str, *, keep_signature: bool = False) -> Cleaned:
    """With `keep_signature`, only quotes and their headers are removed."""
    passages, quoted = split_quotes(normalised(body).split("\n"))
    if not keep_signature:
        passages = [
            trimmed(without_signatures(without_disclaimers(passage), said=at > 0))
            for at, passage in enumerate(passages)
        ]
    text = "\n\n".join("\n".join(passage).rstrip() for passage in passages if passage)
    return Cleaned(text=text.strip(), quoted="\n".join(quoted).strip())
