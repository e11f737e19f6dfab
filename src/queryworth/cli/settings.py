"""`queryworth settings`, and the settings of the commands that take some."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from queryworth.errors import InputError

if TYPE_CHECKING:
    from queryworth.settings import Settings

SETTINGS_FILE = Path("queryworth.toml")


def settings(file: Path = SETTINGS_FILE, /) -> None:
    """Write a settings file that explains every choice and assumption, to edit and keep across runs."""
    from queryworth.report.terminal import say
    from queryworth.settings import Settings, settings_text

    try:
        with file.open("x", encoding="utf-8") as opened:
            opened.write(settings_text(Settings()))
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Give another name.") from error
    say(f"Wrote {file}. Edit it, then run `queryworth plan` here, or anywhere with --settings.")


def chosen_settings(file: Path | None, brand: list[str] | None, **options: Any) -> "Settings":
    """Those of the file named, or else of this folder's. Options override them, and brand terms add to them."""
    from queryworth.report.terminal import say
    from queryworth.settings import Settings, read_settings, with_values

    kept = Settings()
    if file or SETTINGS_FILE.exists():
        say(f"Using the settings in {file or SETTINGS_FILE}.", "dim")
        kept = read_settings(file or SETTINGS_FILE)
    given = {name: value for name, value in options.items() if value is not None}
    given["brand"] = (*kept.brand, *(brand or ()))
    return with_values(kept, given)
