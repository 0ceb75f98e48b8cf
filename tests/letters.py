"""Mail and photos for the tests of `reply`."""

import io
from email.message import EmailMessage

import numpy as np
from PIL import Image

from lmgraft.files.samples import sample_path

BROKER, US = "broker@example.com", "underwriting@example.org"
RULES, PROFILE = sample_path("reply/rules.yaml"), sample_path("reply/profile.yaml")


def letter(text, *, number=0, thread="a", sender=BROKER, subject="Calder", files=None):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, US if sender == BROKER else BROKER, subject
    message["Message-ID"] = f"<{thread}{number}@example.com>"
    if number:
        message["In-Reply-To"] = f"<{thread}{number - 1}@example.com>"
    message.set_content(text)
    for name, content in (files or {}).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def photo(seed, *, size=(400, 300), red=False):
    pixels = np.random.default_rng(seed).integers((120 * red, 0, 0), (256, 256 - 120 * red, 256), (*size[::-1], 3))
    Image.fromarray(pixels.astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
