"""What a folder's pulls have received so far, kept as each reply arrives so that none is asked for twice."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

import msgspec

from queryworth.errors import InputError
from queryworth.remedies import Remedy

T = TypeVar("T")

# Hidden, so that `read` passes over it.
NAME = ".replies.sqlite"
SETTINGS = "settings"
_ELSEWHERE = Remedy("choose another folder", "out")
_VERSION = 1
_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Gap(msgspec.Struct, frozen=True):
    """Why the last request for something gave nothing.

    A `final` gap may have been charged, or would only come again, so it is not asked for unless the user says so.
    """

    reason: str
    final: bool = False


class Journal:
    """For each kind of thing and its key: the last good value, and the gap left by any later request."""

    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database, self._folder, self._lock = database, folder, threading.Lock()

    def values(self, kind: str, shape: type[T]) -> dict[str, T]:
        return self._column("value", kind, shape)

    def keys(self, kind: str) -> set[str]:
        """Those with a value."""
        query = "SELECT key FROM replies WHERE kind = ? AND value IS NOT NULL"
        with self._lock:
            return {key for (key,) in self._database.execute(query, [kind])}

    def gaps(self, kind: str) -> dict[str, Gap]:
        return self._column("gap", kind, Gap)

    def record(self, kind: str, found: Mapping[str, object] = _NOTHING, gaps: Mapping[str, Gap] = _NOTHING) -> None:
        """All of it or none."""
        encode = msgspec.msgpack.encode
        with self._lock, self._database:
            self._database.executemany(
                "INSERT INTO replies VALUES (?, ?, ?, ?) "
                "ON CONFLICT (kind, key) DO UPDATE SET value = coalesce(excluded.value, value), gap = excluded.gap",
                [(kind, key, encode(value), None) for key, value in found.items()]
                + [(kind, key, None, encode(gap)) for key, gap in gaps.items()],
            )

    def forget(self, kind: str, keys: Iterable[str]) -> None:
        with self._lock, self._database:
            self._database.executemany("DELETE FROM replies WHERE kind = ? AND key = ?", [(kind, key) for key in keys])

    def require_same(self, settings: Mapping[str, str], kinds: Iterable[str]) -> None:
        """Refuse to mix the replies of these kinds with those of another site, market or device."""
        kept, has_replies = self.values(SETTINGS, str), any(map(self.keys, kinds))
        for name, value in settings.items():
            if has_replies and kept.get(name, value) != value:
                raise InputError(f"{self._folder} holds a pull whose {name} is {kept[name]}, not {value}.", _ELSEWHERE)
        self.record(SETTINGS, settings)

    def _column(self, column: str, kind: str, shape: type[T]) -> dict[str, T]:
        decoder = msgspec.msgpack.Decoder(shape)
        query = f"SELECT key, {column} FROM replies WHERE kind = ? AND {column} IS NOT NULL ORDER BY key"
        with self._lock:
            return {key: decoder.decode(value) for key, value in self._database.execute(query, [kind])}


@contextmanager
def open_journal(folder: Path, create: bool = True) -> Iterator[Journal]:
    """Held by one pull at a time. Without `create`, a missing journal is an empty one that leaves no trace."""
    file = folder / NAME
    try:
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        place = file if create or file.exists() else ":memory:"
        with closing(sqlite3.connect(place, timeout=0, check_same_thread=False)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if database.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
                raise InputError(f"{file} was written by a later queryworth.", Remedy("upgrade"), _ELSEWHERE)
            database.executescript(
                "CREATE TABLE IF NOT EXISTS replies (kind TEXT, key TEXT, value BLOB, gap BLOB, "
                f"PRIMARY KEY (kind, key)); PRAGMA user_version = {_VERSION}"
            )
            yield Journal(database, folder)
    except (sqlite3.Error, msgspec.DecodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise InputError(f"Another pull is writing to {folder}. Wait for it to end.") from None
        raise InputError(f"Cannot use {file}: {error}.", _ELSEWHERE) from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.", _ELSEWHERE) from None
