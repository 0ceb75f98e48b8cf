"""What an attachment is: a form, a document, a photo, a decoration, or something that a person must open."""

import io
import logging
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

import numpy as np
import pypdf
import regex
from PIL.Image import Image, Resampling

from lmgraft.errors import InputError
from lmgraft.files.images import read_image
from lmgraft.files.lines import read_lines
from lmgraft.jobs.reply.mail.message import Attachment
from lmgraft.jobs.reply.office import office_text
from lmgraft.jobs.reply.scans import page_pictures, recognised
from lmgraft.text.words import terms

MOST_PAGES, LONGEST_TEXT, MOST_FIELDS = 20, 20_000, 5_000  # that are read; text in characters
FEWEST_WORDS, PAGE_WORDS = 5, 12  # of a page that counts as read, and of a photo that counts as a page
PAPER = 0.5  # the share of a photographed page that is pale
SMALLEST_PHOTO, SMALLEST_INLINE_PHOTO, LARGEST_DECORATION = 120, 300, 600  # pixels on the shorter side
FLAT = 0.8  # the share of a picture that its few commonest colours cover, in a drawing or a page

_REQUIRED, _RADIO, _PUSH_BUTTON, _READ_ONLY = 1 << 1, 1 << 15, 1 << 16, 1  # a PDF field's flags
_DECORATION = regex.compile(r"(?:(?i:logo)|(?<!\p{L})(?i:banner|icon|badge|avatar)|Banner|Icon)s?(?!\p{Ll})")


@dataclass(frozen=True, kw_only=True)
class Field:
    value: str
    label: str = ""  # its tooltip
    required: bool = False
    optional: bool = False  # empty is an answer, as for a tick box


@dataclass(frozen=True, kw_only=True)
class Received:
    name: str
    kind: Literal["document", "photo", "decoration", "unread"]
    text: str = ""  # or why it was not read
    fields: dict[str, Field] = field(default_factory=dict)  # of a form that can be filled in
    photo: Image | None = None
    cut: bool = False  # it goes on past the limits


def open_attachment(attachment: Attachment, pages: int = MOST_PAGES, longest: int = LONGEST_TEXT) -> Received:
    name, content = attachment.name, attachment.content
    try:
        if attachment.problem:
            raise InputError(f"{name}: {attachment.problem}")
        if b"%PDF-" in content[:1024]:
            found = _pdf(name, content, pages)
        elif (image := read_image(name, content)) is not None:
            found = _picture(attachment, image, pages)
        elif (text := office_text(name, content, longest)) is not None:
            found = Received(name=name, kind="document", text=_text(text))
        elif Path(name).suffix.lower() in (".txt", ".csv", ".md", ".markdown"):
            found = Received(name=name, kind="document", text=_plain_text(name, content, longest))
        else:
            raise InputError(f"{name} is no PDF, docx, xlsx, text or picture that can be read here; open it yourself.")
    except InputError as error:
        return Received(name=name, kind="unread", text=str(error))
    return replace(found, text=found.text[:longest], cut=found.cut or len(found.text) > longest)


def _plain_text(name: str, content: bytes, longest: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "text")).write_bytes(content)
        try:
            return normalize("NFC", "".join(islice(read_lines(path), longest + 1)))
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from error


def _pdf(name: str, content: bytes, most_pages: int) -> Received:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every flaw that it works around
    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        found = islice((reader.get_fields() or {}).items(), MOST_FIELDS)
        fields = {key: each for key, raw in found if (each := _field(raw))}
        pages, cut = reader.pages[:most_pages], len(reader.pages) > most_pages
        texts = [page.extract_text() for page in pages]
        bare = (at for at, text in enumerate(texts) if len(terms(text)) < FEWEST_WORDS)
        scanned = [at for at in bare if not fields and pages[at].images]
        title = str(reader.metadata.title or "") if reader.metadata else ""
    except Exception as error:  # a damaged PDF fails in any way at all
        raise InputError(f"{name} is a damaged or locked PDF; open it yourself.") from error
    for at, picture in zip(scanned, page_pictures(name, content, scanned), strict=True):
        texts[at] = recognised(name, picture)
    text = "\n".join(texts) if fields else _legible(name, texts)
    return Received(name=name, kind="document", text=_text(f"{title}\n{text}"), fields=fields, cut=cut)


def _field(raw: Any) -> Field | None:
    kind, flags, value = raw.get_inherited("/FT"), int(raw.get_inherited("/Ff") or 0), raw.get_inherited("/V") or ""
    is_group = any("/T" in kid.get_object() for kid in raw.kids or ())  # a kid without a name only shows the field
    if kind is None or is_group or flags & (_PUSH_BUTTON | _READ_ONLY):
        return None
    if kind == "/Sig":
        value = "signed" if value else ""
    elif kind == "/Btn":
        value = "" if value == "/Off" else str(value).removeprefix("/")
    return Field(
        value=" ".join(_text(", ".join(map(str, value)) if isinstance(value, list) else str(value)).split()),
        label=" ".join(_text(str(raw.get("/TU") or "")).split()),
        required=bool(flags & _REQUIRED),
        optional=kind == "/Btn" and not flags & _RADIO,
    )


def _text(raw: str) -> str:
    """Ligatures are spelt out, but not ½ or ², which would join the digit before them."""
    return regex.sub(r"\P{No}+", lambda part: normalize("NFKC", part[0]), raw.encode(errors="replace").decode()).strip()


def _picture(attachment: Attachment, image: Image, most_pages: int) -> Received:
    name, short, long = attachment.name, min(image.size), max(image.size)
    pixels = np.asarray(image.resize((96, 96), Resampling.NEAREST)).reshape(-1, 3) // 32
    _, counts = np.unique(pixels, axis=0, return_counts=True)
    flat = np.sort(counts)[-3:].sum() > FLAT * len(pixels)
    small = short < (SMALLEST_INLINE_PHOTO if attachment.inline or flat else SMALLEST_PHOTO)
    hinted = _DECORATION.search(name) or (attachment.inline and long > 2.5 * short)
    if small or (hinted and (flat or short < LARGEST_DECORATION)):
        return Received(name=name, kind="decoration")
    if flat:
        later = (read_image(name, attachment.content, page) for page in range(1, most_pages + 1))
        pages = chain([image], takewhile(bool, later))  # a fax is a TIFF of several
        texts = [recognised(name, page) for page in islice(pages, most_pages) if page]
        return Received(name=name, kind="document", text=_text(_legible(name, texts)), cut=any(pages))
    if (pixels.min(1) >= 4).mean() > PAPER and (np.ptp(pixels, axis=1) <= 1).mean() > FLAT:
        with suppress(InputError):  # a page that was photographed, or else a pale thing
            return Received(
                name=name, kind="document", text=_text(_legible(name, [recognised(name, image)], PAGE_WORDS))
            )
    image.thumbnail((512, 512))
    return Received(name=name, kind="photo", photo=image)


def _legible(name: str, pages: list[str], fewest: int = FEWEST_WORDS) -> str:
    if len(terms(text := "\n".join(pages))) < fewest:
        raise InputError(f"{name} has no text that could be read, and is no clear photo; open it yourself.")
    return text
