"""The text of a scanned or photographed page, by RapidOCR, whose models come in its package."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL.Image import Image

from lmgraft.errors import InputError, require_extra

LONGEST_SIDE = 1_800  # pixels at which a page is read


def page_pictures(name: str, pdf: bytes, pages: Sequence[int]) -> Iterator[Image]:
    if not pages:
        return
    _require_ocr(name)
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(pdf) as document:
            for at in pages:
                yield document[at].render(scale=LONGEST_SIDE / max(document[at].get_size())).to_pil()
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{name} is a damaged or locked PDF; open it yourself.") from error


def recognised(name: str, page: Image) -> str:
    """Pieces of text at one height make one line, so that a form's label keeps its value."""
    _require_ocr(name)
    page = page.convert("RGB")
    page.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    try:
        found = _engine()(page)
    except Exception as error:  # it has errors of its own for a picture that it cannot scale
        raise InputError(f"{name} is a scan that could not be read; open it yourself.") from error
    lines: list[list[tuple[float, str]]] = []
    bottom = -np.inf
    pieces = zip(found.boxes, found.txts, strict=True) if getattr(found, "txts", None) else ()
    for box, text in sorted(pieces, key=lambda piece: piece[0][:, 1].mean()):
        if box[:, 1].mean() > bottom:
            lines.append([])
            bottom = box[:, 1].max()
        lines[-1].append((box[:, 0].min(), text))
    return "\n".join(" ".join(text for _, text in sorted(line)) for line in lines)


def _require_ocr(name: str) -> None:
    try:
        for package in ("rapidocr", "onnxruntime", "pypdfium2"):
            require_extra(package, extra="ocr")
    except InputError as error:
        raise InputError(f"{name} looks like a scan, and {error}") from error


@cache
def _engine() -> Any:
    import torch
    from rapidocr import RapidOCR

    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": torch.get_num_threads()}
    return RapidOCR(params={"Global.log_level": "critical", **threads})
