"""Tells the results that queryworth wrote, by their folder's manifest or by their own marks.

Tables are also told by their headers, in `vendors/unread.py`, however they were saved again.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from queryworth.errors import InputError
from queryworth.sources import limits
from queryworth.sources.formats import match_header
from queryworth.sources.vendors.unread import OWN_TABLES

# Lists what we wrote, as {"version", "kind", "files": {name: [digests]}}.
MANIFEST = ".queryworth.json"
# How the folders begin in which files wait to be swapped in.
SCRATCH = ".queryworth-"
# The folder of a plan's briefs.
BRIEFS = "briefs"
# Kinds that are written in order to be read.
_INPUTS = ("demo", "pull")
_FOOTER = b"<footer>Made with queryworth.</footer>"
_STORED = re.compile(rb'"format"\s*:\s*"queryworth \w+"')
_SUMMARY = "Extra clicks, low (1 in 10 is lower)"
_END_BYTES = 4096


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def listed_digests(path: Path) -> list[str]:
    """What the file held when it was written, if its folder's manifest lists it as a result."""
    kind, files = _listing(path.parent / MANIFEST)
    return [] if kind.startswith(_INPUTS) else files.get(path.name, [])


def is_brief(name: str) -> bool:
    """A plan's briefs carry no mark, since they are pasted into other tools. They are known by folder and number."""
    return bool(re.search(rf"(?:^|[/\\]){BRIEFS}[/\\]\d{{2,}}-[\w-]+\.md$", name))


def require_whole_inputs(folder: Path, inside: Iterable[str]) -> None:
    """Refuse a pull's folder with a swap in it that has not ended. `inside` are the names of its folders."""
    waiting = (folder / name / MANIFEST for name in inside if name.startswith(SCRATCH))
    if any(_listing(file)[0].startswith(_INPUTS) for file in waiting):
        raise InputError(f"{folder} is being written, or that was cut short. Wait, or run again what wrote it.")


def _listing(manifest: Path) -> tuple[str, dict[str, list[str]]]:
    """Its kind and files. One that is missing or damaged lists nothing, and leaves it to the marks."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if manifest.is_file() and manifest.stat().st_size <= limits.MEGABYTE:
            held = json.loads(manifest.read_bytes())
            return str(held["kind"]), {name: list(digests) for name, digests in held["files"].items()}
    return "", {}


def is_marked(content: bytes, is_page: bool) -> bool:
    """A report or a saved result. Sorting a result's keys puts its mark last."""
    if is_page:
        return _FOOTER in content
    return bool(_STORED.search(content[:_END_BYTES]) or _STORED.search(content[-_END_BYTES:]))


def is_own_workbook(sheets: Iterable[list[list[str]]]) -> bool:
    """By the first rows of each sheet. A single sheet of ours may have been pasted into a workbook of the user's."""
    marks = 0
    for rows in sheets:
        if any(_SUMMARY in row for row in rows):
            return True
        marks += bool(rows and match_header(rows[0][: limits.COLUMNS], OWN_TABLES, {}))
    return marks > 1


def looks_like_output(path: Path) -> bool:
    """From the start of a file that may be too large to read whole."""
    start = b""
    with suppress(OSError), path.open("rb") as stream:
        start = stream.read(_END_BYTES)
    header = re.split("[,;]", start.partition(b"\n")[0].decode(errors="ignore"))
    return bool(
        listed_digests(path) or is_brief(str(path)) or is_marked(start, False) or match_header(header, OWN_TABLES, {})
    )
