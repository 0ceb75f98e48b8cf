"""What an attachment is: a form, a document, a photo, a decoration, or something that a person must open."""

import io
import logging
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

import numpy as np
import pypdf
from PIL.Image import Image, Resampling

from lmgraft.errors import InputError
from lmgraft.files.images import read_image
from lmgraft.files.lines import read_lines
from lmgraft.jobs.reply.mail.message import Attachment
from lmgraft.text.words import terms

MOST_PAGES, MOST_SCANNED_PAGES, LONGEST_TEXT, MOST_FIELDS = 20, 3, 20_000, 5_000  # that are read; text in characters
FEWEST_WORDS = 5  # of a page that counts as read
SMALLEST_PHOTO, SMALLEST_INLINE_PHOTO = 120, 300  # pixels on the shorter side
FLAT = 0.8  # the share of a picture that its few commonest colours cover, in a drawing or a page
OCR_SECONDS = 60

_REQUIRED, _RADIO, _PUSH_BUTTON, _READ_ONLY = 1 << 1, 1 << 15, 1 << 16, 1  # a PDF field's flags
_DECORATION = re.compile(r"(?i)logo|banner|icon|badge|avatar")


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


def open_attachment(attachment: Attachment) -> Received:
    name, content = attachment.name, attachment.content
    try:
        if attachment.problem:
            raise InputError(f"{name}: {attachment.problem}")
        if b"%PDF-" in content[:1024]:
            return _pdf(name, content)
        if (image := read_image(name, content)) is not None:
            return _picture(attachment, image)
        if Path(name).suffix.lower() in (".txt", ".csv", ".md"):
            return Received(name=name, kind="document", text=_plain_text(name, content))
        raise InputError(f"{name} is no PDF, text or picture that can be read here; open it yourself.")
    except InputError as error:
        return Received(name=name, kind="unread", text=str(error))


def _plain_text(name: str, content: bytes) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "text")).write_bytes(content)
        try:
            return normalize("NFC", "".join(islice(read_lines(path), LONGEST_TEXT))[:LONGEST_TEXT])
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from error


def _pdf(name: str, content: bytes) -> Received:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every flaw that it works around
    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        found = islice((reader.get_fields() or {}).items(), MOST_FIELDS)
        fields = {key: each for key, raw in found if (each := _field(raw))}
        pages = reader.pages[:MOST_PAGES]
        text = "\n".join(page.extract_text() for page in pages)
        scanned = not fields and len(terms(text)) < FEWEST_WORDS
        pictures = [each.data for page in pages[: MOST_SCANNED_PAGES * scanned] for each in page.images[:2]]
        title = str(reader.metadata.title or "") if reader.metadata else ""
    except Exception as error:  # a damaged PDF fails in any way at all
        raise InputError(f"{name} is a damaged or locked PDF; open it yourself.") from error
    if scanned:
        text = _recognised(name, [image for data in pictures if data and (image := read_image(name, data))])
    return Received(name=name, kind="document", text=_text(f"{title}\n{text}")[:LONGEST_TEXT], fields=fields)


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
    return normalize("NFKC", raw.encode(errors="replace").decode()).strip()


def _picture(attachment: Attachment, image: Image) -> Received:
    name, short, long = attachment.name, min(image.size), max(image.size)
    pixels = np.asarray(image.resize((96, 96), Resampling.NEAREST)).reshape(-1, 3) // 32
    _, counts = np.unique(pixels, axis=0, return_counts=True)
    flat = np.sort(counts)[-3:].sum() > FLAT * len(pixels)
    small = short < (SMALLEST_INLINE_PHOTO if attachment.inline or flat else SMALLEST_PHOTO)
    if small or _DECORATION.search(name) or (attachment.inline and long > 2.5 * short):
        return Received(name=name, kind="decoration")
    if flat:
        return Received(name=name, kind="document", text=_recognised(name, [image]))
    image.thumbnail((512, 512))
    return Received(name=name, kind="photo", photo=image)


def _recognised(name: str, pages: list[Image]) -> str:
    if not (tesseract := shutil.which("tesseract")):
        raise InputError(f"{name} looks like a scan, and Tesseract is not installed; open it yourself.")
    texts = []
    for page in pages:
        page.save(pixels := io.BytesIO(), "PPM")
        try:
            done = subprocess.run(
                [tesseract, "stdin", "stdout"], input=pixels.getvalue(), capture_output=True, timeout=OCR_SECONDS
            )
        except subprocess.TimeoutExpired:
            break
        texts.append(done.stdout.decode(errors="replace"))
    if len(terms(text := "\n".join(texts))) < FEWEST_WORDS:
        raise InputError(f"{name} has no text that could be read, and is no clear photo; open it yourself.")
    return _text(text)
