"""What an installation has, which a checkout with the developers' tools would hide."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Each comes with a declared dependency, or with the extra `spark`.
BROUGHT_ALONG = {"starlette", "oauthlib", "urllib3", "llvmlite", "pyspark", "py4j"}


def plain(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imported_names():
    for file in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


def test_the_source_imports_only_what_is_installed_with_it():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    # One with a marker is absent from some installations.
    declared = {plain(requirement) for requirement in project["dependencies"] if ";" not in requirement}
    imported = {name.partition(".")[0] for name in imported_names()}
    libraries, providers = imported - sys.stdlib_module_names - BROUGHT_ALONG - {"queryworth"}, packages_distributions()
    assert "polars" in libraries
    assert not {name for name in libraries if not declared & set(map(plain, providers.get(name, ())))}
