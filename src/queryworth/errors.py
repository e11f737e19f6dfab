"""The one error that users are meant to see."""


class InputError(ValueError):
    """The input cannot be used. The message names the file, row or column, and the remedy."""
