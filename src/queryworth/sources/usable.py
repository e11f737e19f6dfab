"""`read` for a front end that keeps going: a file that is refused is set aside, and the rest are read."""

from collections.abc import Mapping
from dataclasses import dataclass

from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.progress import Progress, silent
from queryworth.remedies import Wording, in_python
from queryworth.sources.read import read


@dataclass(frozen=True)
class Usable:
    """`refused` has the reason for each file set aside. Without `data`, `problem` says what is wrong with the rest."""

    data: Data | None
    refused: dict[str, str]
    problem: str | None = None

    def required(self) -> Data:
        if self.data is None:
            raise InputError(self.problem or "\n".join(self.refused.values()) or "Add at least one file.")
        return self.data


def read_usable(
    files: Mapping[str, Mapping[str, str]],
    encoding: str | None = None,
    market: str | None = None,
    progress: Progress = silent,
    wording: Wording = in_python,
) -> Usable:
    """`files` has each file's path, and what its headers mean."""
    refused: dict[str, str] = {}
    while left := [name for name in files if name not in refused]:
        columns = {name: files[name] for name in left}
        try:
            return Usable(read(*left, columns=columns, encoding=encoding, market=market, progress=progress), refused)
        except InputError as error:
            if (name := _at_fault(error.problem, left)) is None:
                return Usable(None, refused, error.worded(wording))
            # Where no file has a usable row, the message has a line for each.
            lines = [line for line in error.worded(wording).splitlines() if _at_fault(line, left) in (name, None)]
            refused[name] = "\n".join(lines)
    return Usable(None, refused)


def _at_fault(message: str, names: list[str]) -> str | None:
    """A refusal of one file opens with its name. One about several together, such as their markets, does not."""
    opening = message.removeprefix("Nothing in ").removeprefix("Cannot open ")
    return max(
        (name for name in names if opening.startswith(tuple(name + mark for mark in " ,:/"))), key=len, default=None
    )
