"""The one error that users are meant to see."""

from numbers import Integral

from queryworth.remedies import Remedy, Wording, in_python, worded


class InputError(ValueError):
    """The input cannot be used. The message names the file, row or column, and the remedy.

    Attributes
    ----------
    problem
        What is wrong, and any advice that is the same wherever it is shown.
    remedies
        Alternatives that name an option.

    Examples
    --------
    >>> try:
    ...     qw.plan(qw.read("exports/"), site="not a site")
    ... except qw.InputError as error:
    ...     print(error.remedies[0].option)
    site
    """

    def __init__(self, problem: str, *remedies: Remedy) -> None:
        super().__init__(problem, *remedies)
        self.problem, self.remedies = problem, remedies

    def worded(self, wording: Wording) -> str:
        return f"{self.problem} {worded(self.remedies, wording)}".strip()

    def __str__(self) -> str:
        return self.worded(in_python)


def require_whole(name: str, value: object, least: int, most: float = float("inf")) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= most:
        limits = f"from {least} to {most}" if most < float("inf") else f"of {least} or more"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}.")
