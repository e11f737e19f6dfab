"""The apostrophe that stops a spreadsheet from running text as a formula."""

import polars as pl

# Text with apostrophes of its own before such a sign gets one more, or reading could not tell whose the first is.
_FORMULA = r"'*[=+\-@\t\r]"


def guarded(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^({_FORMULA})", "'$1")


def unguarded(text: pl.Expr) -> pl.Expr:
    """The exact reverse of `guarded`."""
    return text.str.replace(f"^'({_FORMULA})", "$1")
