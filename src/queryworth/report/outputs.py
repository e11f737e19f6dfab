"""`write` and `load`, for every kind of result."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from queryworth.errors import InputError
from queryworth.report.folder import replace_files, require_replaceable
from queryworth.report.saved import Output
from queryworth.report.swap import recover

# Result class -> its kind, which the OUTPUT in `<kind>_files.py` describes. That is imported on first use.
KINDS = {
    "Study": "study",
    "SegmentFit": "segments",
    "Backtest": "backtest",
    "Forecast": "forecast",
    "TitleComparison": "titles",
    "Plan": "plan",
    "Review": "review",
    "Impact": "impact",
    "Design": "design",
}
# What each kind may write beside its report and its saved form. Here, so that asking loads no model.
_FURTHER_FILES = {
    "study": """keywords.csv coefficients.csv errors.csv summary.csv relevance-summary.csv results-pages.csv
        marginal-effects.csv comparison.csv claims.csv rows.csv""",
    "segments": """keywords.csv segments.csv parameters.csv mix-by-popularity.csv popularity-effects.csv
        click-distribution.csv errors.csv comparison.csv log-clicks.csv log-dual-clicks.csv log-statistics.csv
        log-sponsored-quartiles.csv log-correlations.csv draws.json draws.npz""",
    "backtest": "scores.csv",
    "forecast": "site.csv pages.csv keywords.csv past.csv",
    "titles": "titles.csv rivals.csv verdicts.csv",
    "plan": "briefs.html client.html plan.xlsx keywords.csv pages.csv negative-keywords.csv",
    "review": "pages.csv",
    "impact": "groups.csv rows.csv timeline.csv",
    "design": "changes.csv",
}


def write(result: object, folder: str | PathLike[str]) -> list[Path]:
    """Write a result's report, tables and saved form: all of them or none, and never over a file of yours.

    Parameters
    ----------
    result
        A plan, forecast, review, impact, design, backtest, comparison of titles, study or segment fit.
    folder
        It is made if need be. An earlier result of the same kind in it is replaced.

    Returns
    -------
    list of Path
        The files.

    Examples
    --------
    >>> plan = qw.plan(qw.Data(keywords={"keyword": ["wool socks"], "volume": [880]}))
    >>> [file.name for file in qw.write(plan, "socks") if file.suffix == ".html"]
    ['report.html', 'client.html', 'briefs.html']
    """
    if type(result).__name__ not in KINDS:
        raise InputError(f"A {type(result).__name__} cannot be written. These can: {', '.join(KINDS)}.")
    output = _output(KINDS[type(result).__name__])
    files = {**output.files(result), f"{output.kind}.json": output.encode(result)}
    replace_files(Path(folder), output.kind, files)
    return [Path(folder, name) for name in files]


def load(path: str | PathLike[str], kind: str | None = None) -> Any:
    """Open a result that `write` stored, in this release or an earlier one.

    Parameters
    ----------
    path
        Its folder, or its JSON file.
    kind
        Open only a "plan", "forecast", "review", "impact", "design", "backtest", "titles", "study" or "segments".

    Returns
    -------
    object
        The result, with its exact values.

    Examples
    --------
    >>> plan = qw.plan(qw.Data(keywords={"keyword": ["wool socks"], "volume": [880]}))
    >>> files = qw.write(plan, "socks")
    >>> qw.load("socks").keywords.equals(plan.keywords)
    True
    """
    path, wanted = Path(path), [name for name in KINDS.values() if kind in (name, None)]
    for name in wanted:
        file = path if path.name == f"{name}.json" else path / f"{name}.json"
        try:
            recover(file.parent)
            if file.is_file():
                return _output(name).decode(file)
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    names = ", ".join(f"{name}.json" for name in wanted)
    raise InputError(f"{path} holds no saved result ({names}). Give a folder that queryworth wrote.")


def file_names(kind: str) -> list[str]:
    return ["report.html", f"{kind}.json", *_FURTHER_FILES[kind].split()]


def require_writable(folder: Path, kind: str) -> None:
    """Refuse now, before long work, a folder that `write` would refuse after it."""
    require_replaceable(folder, kind, file_names(kind))


def _output(kind: str) -> Output[Any]:
    output: Output[Any] = import_module(f"queryworth.report.{kind}_files").OUTPUT
    return output
