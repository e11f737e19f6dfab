"""What a reader would see, on paper and on a screen."""

import shutil
import subprocess

import pytest


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *map(str, arguments)], check=True, capture_output=True, timeout=120).stdout.decode()


def pages_of(pdf):
    return [" ".join(text.split()) for text in run("pdftotext", "-layout", pdf, "-").split("\f")[:-1]]


def too_wide(page):
    """The start of whatever scrolls sideways, or is cut."""
    return page.locator("html, .scroll, .tile, td.n").evaluate_all(
        "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText.slice(0, 60))"
    )
