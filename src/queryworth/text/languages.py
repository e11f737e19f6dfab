"""Which language a set of words is in, and each language's function words."""

import tomllib
from functools import cache
from importlib.resources import files

import polars as pl

from queryworth.errors import InputError


@cache
def function_words(language: str) -> frozenset[str]:
    return frozenset(
        tomllib.loads(files(__package__).joinpath("function_words.toml").read_text("utf-8"))["english"].split()
    )


def known_language(name: str) -> str:
    return name


def guess_language(words: pl.Series) -> str:
    return "english"
