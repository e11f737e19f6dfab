"""Files that hold no table that can be read: what each is, and what to give in its place."""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from queryworth.remedies import Remedy

ZIP = b"PK\x03\x04"
OPEN_SHEET = b"application/vnd.oasis.opendocument.spreadsheet"
_EXPORT = Remedy("export the figures as CSV or xlsx from the tool that they came from")
_COPY = Remedy("copy its table into a spreadsheet, and save that as CSV or xlsx")
_SAVE = Remedy("open it, and save it as xlsx or CSV")
_UNPACK = Remedy("unpack it first")
_TOP_BYTES = 4096


@dataclass(frozen=True)
class Kind:
    """Known by a pattern at the `start` of its bytes or by a `member` of its zip. Unopened, by its `suffixes`."""

    name: str
    remedy: Remedy
    suffixes: str = ""
    start: bytes | None = None
    member: str | None = None


def _declaring(media_type: str) -> bytes:
    """OpenDocument and EPUB files begin with their type, unpacked."""
    return rb"PK\x03\x04.{26}mimetype.{0,64}?application/" + media_type.encode()


_XML = rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<"
_OLD_OFFICE = rb"\xd0\xcf\x11\xe0"
_KINDS = (
    Kind("a PDF", _EXPORT, ".pdf", rb"\s*%PDF-\d"),
    Kind(
        "a picture",
        _EXPORT,
        ".png .jpg .jpeg .gif .webp .bmp .tif .tiff .heic .heif .avif .svg",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}.{2}\0\0|II\*\0|MM\0\*|\0\0.{2}ftyp(?:hei|mif|avif)|"
        + (_XML + rb"svg\b"),
    ),
    Kind(
        "a video or a sound recording",
        _EXPORT,
        ".mp4 .mov .webm .avi .mp3 .wav .m4a",
        rb"\0\0.{2}ftyp|\x1aE\xdf\xa3|RIFF.{4}(?:WAVE|AVI )|ID3[\x02-\x04]\0|OggS\0",
    ),
    Kind("a Word document", _COPY, ".docx .docm .doc", member="word/document.xml"),
    Kind("a text document", _COPY, ".odt .rtf .pages .epub", rb"\{\\rtf|" + _declaring(r"(?:epub|\S+?document\.text)")),
    Kind(
        "a presentation",
        _COPY,
        ".pptx .ppt .odp",
        _declaring(r"\S+?document\.(?:presentation|graphics)"),
        "ppt/presentation.xml",
    ),
    Kind(
        "a file of Apple's Numbers, Pages or Keynote",
        Remedy("export its table as CSV or for Excel"),
        ".numbers",
        member="Index/Document.iwa",
    ),
    Kind("a binary Excel workbook", _SAVE, ".xlsb", member="xl/workbook.bin"),
    Kind("a spreadsheet in XML", _SAVE, ".fods", _XML + rb"(?:Workbook|office:document)\s"),
    Kind(
        "an old Excel, Word or PowerPoint file, or has a password",
        Remedy("save its table as xlsx or CSV, without one"),
        ".xls",
        _OLD_OFFICE,
    ),
    Kind("a Power BI report", Remedy("export a table's data from it as CSV"), ".pbix", member="Report/Layout"),
    Kind(
        "a shortcut to a Google Sheet",
        Remedy("open the sheet, and download it as xlsx or CSV"),
        ".gsheet",
        rb'\{[^{}]*"doc_id"[^{}]*"resource_(?:key|id)"',
    ),
    Kind(
        "an archive of another kind than zip or gzip",
        _UNPACK,
        ".7z .rar .tar .bz2 .xz",
        rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|.{257}ustar(?:\0|  \0)",
    ),
    Kind(
        "a database", Remedy("export its table as CSV or Parquet"), ".sqlite .duckdb", rb"SQLite format 3\0|.{8}DUCK.\0"
    ),
)


def other_kind(content: bytes) -> Kind | None:
    """By its bytes, whatever the file is called."""
    top, members = content[:_TOP_BYTES], _members(content)
    return next(
        (kind for kind in _KINDS if kind.member in members or (kind.start and re.match(kind.start, top, re.DOTALL))),
        None,
    )


def kind_named(name: str) -> Kind | None:
    suffix = PurePath(name).suffix.lower()
    return next((kind for kind in _KINDS if suffix in kind.suffixes.split()), None)


def is_open_sheet(archive: zipfile.ZipFile) -> bool:
    """Whether it is an .ods file."""
    if "mimetype" not in archive.namelist():
        return False
    with archive.open("mimetype") as stream:
        return stream.read(len(OPEN_SHEET)) == OPEN_SHEET


def _members(content: bytes) -> list[str]:
    """Of a damaged zip none, which leaves it to be reported as that."""
    with suppress(zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeDecodeError):
        if content.startswith(ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                return archive.namelist()
    return []
