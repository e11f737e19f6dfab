"""An agency's logo, as text that a stored plan and a page can hold."""

import base64
import binascii
from pathlib import Path
from xml.etree import ElementTree

from queryworth.errors import InputError
from queryworth.prose import shown

EMBEDDED = "data:"
_LARGEST = 1_000_000
_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}


def embedded(logo: str) -> str:
    """The `data:` address of the image at this path. One that is given as such an address is checked alike."""
    name = "The logo" if logo.startswith(EMBEDDED) else f"The logo {shown(Path(logo).name)}"
    image = _decoded(logo) if logo.startswith(EMBEDDED) else _read(Path(logo))
    if len(image) > _LARGEST:
        raise InputError(f"{name} is over {_LARGEST // 10**6} MB. Save it smaller: 600 pixels across are enough.")
    if not (kind := _media_type(image)):
        raise InputError(f"{name} is not a PNG, JPEG or SVG image. Save it as one of those.")
    return f"{EMBEDDED}{kind};base64,{base64.b64encode(image).decode()}"


def _read(file: Path) -> bytes:
    try:
        if not file.is_file():
            raise InputError(f"There is no file {file}, which the setting `logo` names.")
        with file.open("rb") as opened:
            return opened.read(_LARGEST + 1)
    except OSError as error:
        raise InputError(f"Cannot read the logo {file}: {error.strerror}.") from error


def _decoded(address: str) -> bytes:
    try:
        return base64.b64decode(address.partition(";base64,")[2].encode())
    except binascii.Error:
        return b""


def _media_type(image: bytes) -> str | None:
    """By the content, as a file's ending is often wrong."""
    for signature, kind in _SIGNATURES.items():
        if image.startswith(signature):
            return kind
    try:
        # A browser draws nothing of an SVG that is ill-formed or lacks its namespace.
        return "image/svg+xml" if ElementTree.fromstring(image).tag == "{http://www.w3.org/2000/svg}svg" else None
    except (ElementTree.ParseError, LookupError, ValueError):
        return None
