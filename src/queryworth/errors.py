"""The one error that users are meant to see."""

from numbers import Integral


class InputError(ValueError):
    """The input cannot be used. The message names the file, row or column, and the remedy."""


def require_whole(name: str, value: object, least: int, most: float = float("inf")) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= most:
        limits = f"from {least} to {most}" if most < float("inf") else f"of {least} or more"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}.")
