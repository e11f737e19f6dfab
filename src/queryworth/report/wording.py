"""Remedies in the words of the command, and of a report whose reader has no options to set."""

import re

from queryworth.remedies import Remedy

# The library's calls, and the commands that do the same.
COMMANDS = {
    "count_searches": "segments",
    "pull_search_console": "pull",
    "read": "inspect",
    "read_settings": "settings",
    "review": "review",
}
# An option's flag is its name with hyphens, except for these.
FLAGS = {
    "columns": "column",
    "conversion_value": "value",
    "folder": "out",
    "keyword_covariates": "keyword_covariate",
    "sites": "site",
    "titles": "title",
}


def in_command(remedy: Remedy) -> str:
    option, example = str(remedy.option), remedy.example
    if option in COMMANDS:
        return f"{remedy.action} with `queryworth {COMMANDS[option]}`"
    if isinstance(example, dict):
        example = "=".join(*example.items())
    value = "" if example is None else f" {example}" if re.fullmatch(r"[\w.-]+", str(example)) else f' "{example}"'
    return f"{remedy.action} with --{FLAGS.get(option, option).replace('_', '-')}{value}"


def in_report(remedy: Remedy) -> str:
    return remedy.action
