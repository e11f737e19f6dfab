"""`write` and `load`, for every kind of result."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from queryworth.errors import InputError
from queryworth.report.folder import replace_files
from queryworth.report.saved import Output

# Result class -> its kind, and the module in this package whose OUTPUT describes it. Imported on first use.
_KINDS = {
    "Plan": ("plan", "plan_files"),
}


def write(result: object, folder: str | PathLike[str]) -> list[Path]:
    """Write a result's report, tables and saved form into `folder`. Returns the files."""
    if type(result).__name__ not in _KINDS:
        raise InputError(f"A {type(result).__name__} cannot be written. These can: {', '.join(_KINDS)}.")
    output = _output(_KINDS[type(result).__name__][1])
    files = {**output.files(result), f"{output.kind}.json": output.encode(result)}
    replace_files(Path(folder), output.kind, files)
    return [Path(folder, name) for name in files]


def load(path: str | PathLike[str]) -> Any:
    """The result that `write` stored, from its folder or its JSON file."""
    path = Path(path)
    for kind, module in _KINDS.values():
        file = path if path.name == f"{kind}.json" else path / f"{kind}.json"
        if file.is_file():
            return _output(module).decode(file)
    names = ", ".join(f"{kind}.json" for kind, _ in _KINDS.values())
    raise InputError(f"{path} holds no saved result ({names}). Give a folder that queryworth wrote.")


def _output(module: str) -> Output[Any]:
    output: Output[Any] = import_module(f"queryworth.report.{module}").OUTPUT
    return output
