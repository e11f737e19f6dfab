"""Swaps a folder's files for new ones, so that whatever interrupts it, even a kill, can be undone.

New files and their manifest wait in a scratch folder, and earlier files are moved into it. The manifest goes in last:
while it still waits, the swap has not happened.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from queryworth.errors import InputError
from queryworth.sources.own_output import MANIFEST, SCRATCH, digest

_EARLIER, _LOCK = ".earlier", ".lock"
_PATIENCE_SECONDS = 30


def swap(folder: Path, files: Mapping[str, bytes], manifest: bytes, earlier: Collection[str]) -> None:
    """Put `files` and their `manifest` in place of the `earlier` ones."""
    scratch = Path(tempfile.mkdtemp(dir=folder, prefix=SCRATCH))
    try:
        # The system frees the lock of a killed process, which tells its scratch folder from one in use.
        with FileLock(scratch / _LOCK):
            (scratch / _EARLIER).mkdir()
            for name, content in {**files, f"{MANIFEST}.new": manifest}.items():
                _made_room(scratch / name).write_bytes(content)
            (scratch / f"{MANIFEST}.new").replace(scratch / MANIFEST)
            for name in earlier:
                (folder / name).replace(_made_room(scratch / _EARLIER / name))
            for name in (*files, MANIFEST):
                (scratch / name).replace(_made_room(folder / name))
            _drop_empty(folder, earlier)
    finally:
        _settle(scratch)


def recover(folder: Path) -> None:
    """Leave the folder as the last finished swap did. One that is under way is waited for."""
    for scratch in folder.glob(f"{SCRATCH}*"):
        if scratch.is_dir() and not scratch.is_symlink():
            _settle(scratch)


def _settle(scratch: Path) -> None:
    try:
        with FileLock(scratch / _LOCK, timeout=_PATIENCE_SECONDS):
            if (scratch / MANIFEST).exists():
                _undo(scratch)
    except Timeout:
        raise InputError(f"Another queryworth is writing to {scratch.parent}. Wait for it to end.") from None
    shutil.rmtree(scratch, ignore_errors=True)


def _undo(scratch: Path) -> None:
    """Safe to cut short and repeat. A file that the user has since changed or added stays."""
    folder = scratch.parent
    listed = json.loads((scratch / MANIFEST).read_bytes())["files"]
    for name, digests in listed.items():
        has_moved = is_inside(name) and not (scratch / name).exists() and (folder / name).is_file()
        if has_moved and digest((folder / name).read_bytes()) in digests:
            (folder / name).replace(scratch / name)
    for file in sorted(filter(Path.is_file, (scratch / _EARLIER).rglob("*"))):
        if not (place := folder / file.relative_to(scratch / _EARLIER)).exists():
            file.replace(_made_room(place))
    _drop_empty(folder, listed)
    (scratch / MANIFEST).unlink()


def is_inside(name: str) -> bool:
    """Whether a manifest's name is of a file in its folder, or in a folder of that one."""
    return re.fullmatch(r"(?:\w+/)?[^/\\:]+", name) is not None and not name.endswith("..")


def _made_room(file: Path) -> Path:
    file.parent.mkdir(exist_ok=True)
    return file


def _drop_empty(folder: Path, names: Collection[str]) -> None:
    for inner in {Path(name).parent for name in names if is_inside(name)} - {Path()}:
        with suppress(OSError):
            (folder / inner).rmdir()
