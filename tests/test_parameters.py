"""The numbers that decide a plan each say where they came from."""

import ast
import re
from pathlib import Path

import pytest

import queryworth as qw

SOURCE = Path(qw.__file__).parent


@pytest.mark.parametrize(
    "package", ["keywords", "gains", "planning", "ranks", "clicks", "evaluation/impact", "segments/log", "briefs"]
)
def test_each_number_has_its_origin(package):
    text = (SOURCE / package / "parameters.py").read_text("utf-8")
    lines = [line.strip() for line in text.splitlines()]
    numbers = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Assign)]
    assert numbers
    for number in numbers:
        paragraph = "\n".join(lines[: number.lineno]).rpartition("\n\n")[2]
        comment = re.findall(r"(?m)(?:^# (?!---).*\n)+", paragraph)[-1]
        assert re.match("# (Judged|Measured on|Cited from)", comment), lines[number.lineno - 1]
