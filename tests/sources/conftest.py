import json

import pytest

import queryworth as qw


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or JSON to a file, by default under a new name."""

    def write(content, name=None):
        path = tmp_path / (name or f"file-{chr(97 + len(list(tmp_path.iterdir())))}.csv")
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict | list) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """`qw.read` of files with these contents."""
    return lambda *contents, **options: qw.read(*map(save, contents), **options)
