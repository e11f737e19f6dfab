import base64

import pytest

import queryworth as qw
from queryworth.logos import embedded
from queryworth.settings import settings_text

SVG = b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>'


@pytest.mark.parametrize(
    ("image", "kind"), [(b"\x89PNG\r\n\x1a\n...", "png"), (b"\xff\xd8\xff\xe0...", "jpeg"), (SVG, "svg+xml")]
)
def test_a_logo_is_known_by_its_content(tmp_path, image, kind):
    (tmp_path / "logo.gif").write_bytes(image)
    address = embedded(str(tmp_path / "logo.gif"))
    assert address == f"data:image/{kind};base64,{base64.b64encode(image).decode()}" == embedded(address)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "no file"),
        (b"", "not a PNG"),
        (b"<html><svg/></html>", "not a PNG"),
        (b"\xff\xd8\xff" + bytes(10**6), "over 1 MB"),
    ],
    ids=["missing", "empty", "page", "large"],
)
def test_a_logo_that_cannot_be_shown_is_refused(tmp_path, image, cause):
    if image is not None:
        (tmp_path / "logo.png").write_bytes(image)
    with pytest.raises(qw.InputError, match=cause):
        embedded(str(tmp_path / "logo.png"))


def test_a_plan_holds_the_logo_beside_its_settings_file_and_not_the_path(tmp_path):
    (tmp_path / "mark.svg").write_bytes(SVG)
    words = 'Dear "Jo",\n\nBoots first.'
    (tmp_path / "q.toml").write_text(settings_text(qw.Settings(logo="mark.svg", commentary=words)))
    data = qw.Data(keywords={"keyword": ["wool socks"], "volume": [880]})
    kept = qw.plan(data, settings=qw.read_settings(tmp_path / "q.toml")).settings
    assert (kept.logo, kept.commentary) == (embedded(str(tmp_path / "mark.svg")), words)
    (tmp_path / "q.toml").write_text(settings_text(kept))
    assert qw.read_settings(tmp_path / "q.toml") == kept
