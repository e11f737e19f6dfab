"""What the user says that headers mean, and which files each meaning is for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.remedies import Remedy
from queryworth.sources.fields import IGNORE, MEANINGS, header_key

Columns = Mapping[str, str | Mapping[str, str]]
_KNOWN = {header_key(meaning): meaning for meaning in (*MEANINGS, IGNORE)}


@dataclass
class Meanings:
    """By header key. A meaning that names no file is for the user's own tables, and leaves vendors' exports alone.

    It is `forced` on those too once none of the user's tables has proved to have its header.
    """

    columns: Columns
    forced: set[str] = field(default_factory=set)
    seen: set[tuple[str | None, str]] = field(default_factory=set)
    # Those that only a file or sheet which was not read has.
    passed_over: set[tuple[str | None, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._given: dict[tuple[str | None, str], tuple[str, str]] = {}
        for name, value in self.columns.items():
            file, own = (None, {name: value}) if isinstance(value, str) else (name, value)
            for header, meaning in own.items():
                if header_key(meaning) not in _KNOWN:
                    known = ", ".join(_KNOWN.values())
                    raise InputError(f"A column cannot mean '{shown(meaning)}'. It can mean: {known}.")
                self._given[file, header_key(header)] = header, _KNOWN[header_key(meaning)]

    def __bool__(self) -> bool:
        return bool(self._given)

    def of(self, name: str, *, is_export: bool) -> dict[str, str]:
        """For a file, a sheet or a file in a zip. Its own meanings come last, and so win."""
        found = sorted(self._for(name, is_export), key=lambda entry: entry[0] is not None)
        return {key: self._given[file, key][1] for file, key in found}

    def mark_seen(self, name: str, header: tuple[str, ...], *, is_export: bool) -> None:
        keys = set(map(header_key, header))
        self.seen.update(entry for entry in self._for(name, is_export) if entry[1] in keys)

    def pass_over(self, name: str, cells: Iterable[str]) -> None:
        keys = set(map(header_key, cells))
        self.passed_over.update(entry for entry in self._for(name, is_export=False) if entry[1] in keys)

    def force_unseen(self) -> bool:
        """Whether there was any."""
        self.forced = {key for file, key in self._given.keys() - self.seen if file is None}
        return bool(self.forced)

    def require_seen(self) -> None:
        for (file, key), (header, meaning) in self._given.items():
            if (file, key) not in self.seen | self.passed_over and meaning != IGNORE:
                which = f"No file named '{shown(file, 200)}'" if file else "No file"
                raise InputError(
                    f"{which} has a column named '{shown(header)}'.", Remedy("check its spelling", "columns")
                )

    def _for(self, name: str, is_export: bool) -> list[tuple[str | None, str]]:
        path = f"/{PurePath(name).as_posix()}/"

        def applies(file: str | None, key: str) -> bool:
            if file is None:
                return not is_export or key in self.forced
            return any(f"/{PurePath(file).as_posix().lstrip('/')}{end}" in path for end in ("/", " ["))

        return [entry for entry in self._given if applies(*entry)]
