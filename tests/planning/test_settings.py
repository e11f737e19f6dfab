import re
from datetime import date

import pytest

import queryworth as qw
from queryworth.settings import settings_text


@pytest.mark.parametrize(
    "settings",
    [
        qw.Settings(),
        qw.Settings(
            site="a.example", brand=['say "hi"', "山道"], start=date(2027, 2, 1), groups={"A\nb": ["c"]}, pages=3
        ),
    ],
)
def test_settings_come_back_from_their_file(tmp_path, settings):
    (file := tmp_path / "settings.toml").write_text(settings_text(settings), "utf-8-sig")
    assert qw.read_settings(file) == settings


def test_every_example_in_the_file_works_once_uncommented(tmp_path):
    text = re.sub(r'(?m)^# (?=\w+ = |\[|"|\]| {4})', "", settings_text(qw.Settings()))
    (file := tmp_path / "settings.toml").write_text(text, "utf-8")
    assert (qw.read_settings(file).days, qw.read_settings(file).groups) == (90, {"Boot guide": ("wide boots",)})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pagse = 3", "there is no setting `pagse`"),
        ("conversion_rate = 2", "<= 1.0 - at `conversion_rate`"),
        ("conversion_value = nan", "conversion_value"),
        ("brand = acme", "is not TOML"),
        ("version = 2", "Upgrade"),
        ("a = " + "[" * 5000, "is not TOML"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, text, cause):
    (file := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(qw.InputError, match=cause):
        qw.read_settings(file)


@pytest.mark.parametrize("wrong", [{"pages": -3}, {"brand": "acme"}, {"shared_error": float("nan")}, {"start": 5}])
def test_an_impossible_setting_is_refused_when_it_is_made(wrong):
    with pytest.raises(qw.InputError, match=f"`{next(iter(wrong))}` cannot be"):
        qw.Settings(**wrong)
