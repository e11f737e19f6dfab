"""`write` and `load`, for every kind of result."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from queryworth.errors import InputError
from queryworth.report.folder import replace_files
from queryworth.report.saved import Output

# Result class -> its kind, and the module in this package whose OUTPUT describes it. Imported on first use.
KINDS = {
    "Study": ("study", "study_files"),
    "SegmentFit": ("segments", "segments_files"),
    "Backtest": ("backtest", "backtest_files"),
    "TitleComparison": ("titles", "titles_files"),
    "Plan": ("plan", "plan_files"),
    "Review": ("review", "review_files"),
}


def write(result: object, folder: str | PathLike[str]) -> list[Path]:
    """Write a result's report, tables and saved form into `folder`. Returns the files."""
    if type(result).__name__ not in KINDS:
        raise InputError(f"A {type(result).__name__} cannot be written. These can: {', '.join(KINDS)}.")
    output = _output(KINDS[type(result).__name__][1])
    files = {**output.files(result), f"{output.kind}.json": output.encode(result)}
    replace_files(Path(folder), output.kind, files)
    return [Path(folder, name) for name in files]


def load(path: str | PathLike[str], kind: str | None = None) -> Any:
    """The result that `write` stored, from its folder or its JSON file. With `kind`, such as "plan", only that."""
    path, wanted = Path(path), {name: module for name, module in KINDS.values() if kind in (name, None)}
    for name, module in wanted.items():
        file = path if path.name == f"{name}.json" else path / f"{name}.json"
        if file.is_file():
            return _output(module).decode(file)
    names = ", ".join(f"{name}.json" for name in wanted)
    raise InputError(f"{path} holds no saved result ({names}). Give a folder that queryworth wrote.")


def _output(module: str) -> Output[Any]:
    output: Output[Any] = import_module(f"queryworth.report.{module}").OUTPUT
    return output
