"""Writes an output folder: all of it or none, and never over a file that is not ours."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from queryworth.errors import InputError
from queryworth.remedies import Remedy
from queryworth.report import replaced
from queryworth.report.swap import is_inside, recover, swap
from queryworth.sources.own_output import MANIFEST, digest


@contextmanager
def _writing_to(folder: Path, option: str) -> Iterator[None]:
    """Any refusal has the alternative of another folder, which the caller was given as `option`."""
    elsewhere = Remedy("choose another folder", option)
    try:
        yield
    except OSError as error:
        close = Remedy("close any program that has its files open")
        raise InputError(f"Cannot write to {folder}: {error.strerror}.", close, elsewhere) from error
    except InputError as error:
        raise InputError(error.problem, *error.remedies, elsewhere) from None


def require_replaceable(folder: Path, kind: str, names: Iterable[str], option: str = "folder") -> dict[str, list[str]]:
    """Refuse a folder where writing would fail, or lose something. Returns our files there."""
    with _writing_to(folder, option):
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, not a folder.", Remedy("move it"))
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} is read-only.", Remedy("allow writing there"))
        recover(folder)
        ours = _our_files(folder, kind)
        for name in sorted({*names, *ours}):
            file = folder / name
            if file.exists() and name not in ours:
                raise InputError(f"{file} was not written by queryworth, so it is left alone.", Remedy("move it"))
            if file.exists() and not (file.is_file() and digest(file.read_bytes()) in ours[name]):
                raise InputError(f"{file} has been edited, so it is left alone.", Remedy("rename it"))
        return ours


def replace_files(folder: Path, kind: str, files: Mapping[str, bytes], option: str = "folder") -> None:
    """Make `files` this kind's output in `folder`. On any failure the earlier output stays whole."""
    earlier = require_replaceable(folder, kind, files, option)
    with _writing_to(folder, option):
        folder.mkdir(parents=True, exist_ok=True)
        digests = {name: [digest(content)] for name, content in files.items()}
        manifest = json.dumps({"version": 1, "kind": kind, "files": digests}, sort_keys=True).encode()
        before = _manifest(folder)
        try:
            swap(folder, files, manifest, sorted(earlier))
        finally:
            if _manifest(folder) != before:
                replaced.FOLDERS.append(folder)


def _manifest(folder: Path) -> bytes | None:
    return (folder / MANIFEST).read_bytes() if (folder / MANIFEST).exists() else None


def _our_files(folder: Path, kind: str) -> dict[str, list[str]]:
    if (stored := _manifest(folder)) is None:
        return {}
    try:
        manifest = json.loads(stored)
        held, files = manifest["kind"], dict(manifest["files"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged.", Remedy("empty the folder")) from error
    present = {name: digests for name, digests in files.items() if is_inside(name) and (folder / name).exists()}
    if present and held != kind:
        raise InputError(f"{folder} holds the output of '{held}', which '{kind}' would replace.", Remedy("move it"))
    return present
