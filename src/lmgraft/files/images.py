"""From the bytes of a picture to its pixels."""

import io
import warnings

from PIL import Image, ImageOps, UnidentifiedImageError

from lmgraft.errors import InputError

MOST_PIXELS = 120_000_000
LONGEST_SIDE = 3_000  # pixels that are kept; enough to read a scanned page
FORMATS = ["JPEG", "PNG", "GIF", "TIFF", "WEBP", "BMP", "AVIF"]  # and none that Pillow hands to another program


def read_image(name: str, content: bytes, page: int = 0) -> Image.Image | None:
    """Upright and in RGB, or None if this is no picture of a known format. Only a TIFF has further pages."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if page:
                if image.format != "TIFF" or page >= getattr(image, "n_frames", 1):
                    return None
                image.seek(page)
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError as error:
        raise InputError(f"{name} has over {MOST_PIXELS:,} pixels; scale it down.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{name} is a damaged picture; get it again.") from error
