"""What one message may cost. Anyone can send mail, so none of it is trusted to be small."""

MAX_MESSAGE_BYTES = 64_000_000
MAX_MESSAGE_LINES = 1_500_000  # a message of the largest size has 830,000 lines of base64
MAX_ATTACHMENT_BYTES = 25_000_000
MAX_BODY_CHARACTERS = 1_000_000
MAX_BODY_LINES = 50_000
MAX_PARTS = 500
MAX_MIME_DEPTH = 30
MAX_HTML_DEPTH = 1_000  # each reply in a thread adds a few levels
MAX_HTML_TAGS = 200_000
# What lies beyond these is cut off, not refused.
MAX_HEADER_CHARACTERS = 4_000
MAX_LIST_HEADER_CHARACTERS = 100_000  # To, Cc and References
MAX_REFERENCES = 100


class Unreadable(Exception):
    """The cause and the way out, worded to follow the name of a message."""


def at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise Unreadable(f"has more than {limit:,} {what}; save its text and its attachments as files of their own.")
