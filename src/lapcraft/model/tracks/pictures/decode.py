"""Picture files as arrays, within limits."""

import io
import re
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_bytes

MAX_PIXELS = 36_000_000
MIN_SIDE = 16
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "PPM", "TIFF")
"""No other decoder is tried, whatever the file holds."""
_PLAIN_HEADER = re.compile(rb"P2(?:(?:\s|#[^\r\n]*+)++(\d++)){3}")


class Picture(NamedTuple):
    colours: NDArray[np.uint8]
    """(rows, columns, 1 or 3) grey, or red, green and blue."""
    clear: NDArray[np.bool_] | None
    """(rows, columns) the transparent pixels, if there are any."""


def decode(path: Path) -> Picture:
    """The picture the way up that a viewer shows it. Its size is checked before it is unpacked."""
    data = read_bytes(path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
            _check_size(image, path)
            if plain := _PLAIN_HEADER.match(data):
                return _plain_greys(data[plain.end() :], int(plain[1]), image.size)
            ImageOps.exif_transpose(image, in_place=True)
            return _arrays(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise _too_large(path, "far too many pixels") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: not a picture that can be read. Save it as a PNG.") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise InputError(
            f"{path}: the picture is damaged ({error}). Save or download it again."
        ) from None


def _check_size(image: Image.Image, path: Path) -> None:
    size = f"{image.width} × {image.height} pixels"
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(path, size)
    if min(image.size) < MIN_SIDE:
        raise InputError(f"{path}: only {size}, too few to hold a road. Use a larger picture.")


def _too_large(path: Path, size: str) -> InputError:
    return InputError(
        f"{path}: {size}; the limit is {MAX_PIXELS // 10**6} million. Crop or shrink it."
    )


def _plain_greys(text: bytes, white: int, size: tuple[int, int]) -> Picture:
    """The body of an ASCII PGM, which Pillow would read a pixel at a time."""
    values = np.fromstring(re.sub(rb"#[^\r\n]*", b"", text), np.int32, sep=" ")
    columns, rows = size
    if len(values) < rows * columns:
        raise ValueError("it ends early")
    greys = (values[: rows * columns].clip(0, white) * 255 + white // 2) // white
    return Picture(greys.astype(np.uint8).reshape(rows, columns, 1), None)


def _arrays(image: Image.Image) -> Picture:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255, not scale them.
        deep = np.nan_to_num(np.asarray(image, dtype=np.float32))
        white = next((top for top in (1, 255) if deep.max() <= top), 65535)
        return Picture(
            (deep * (255 / white)).round().clip(0, 255).astype(np.uint8)[..., None], None
        )
    clear = None
    grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        image = image.convert("RGBA")
        clear = np.asarray(image.getchannel("A")) < 128
    colours = np.atleast_3d(np.asarray(image.convert("L" if grey else "RGB")))
    return Picture(colours, clear if clear is not None and clear.any() else None)
