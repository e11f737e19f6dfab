"""The user's choices and the plan's assumptions, and the TOML file that keeps them."""

import re
import textwrap
from collections.abc import Iterator
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from queryworth import answers
from queryworth.errors import InputError
from queryworth.logos import EMBEDDED
from queryworth.prose import shown
from queryworth.remedies import Remedy

FORMAT_VERSION = 1
_LARGEST_FILE = 5_000_000
# The settings that name a file or folder, from the settings file's own.
PATHS = ("segments", "logo")

Share = Annotated[float, Meta(ge=0, le=1)]
Amount = Annotated[float, Meta(ge=0, le=1e12)]
Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Months = Annotated[int, Meta(ge=1, le=60)]
Texts = tuple[str, ...]
Name = Annotated[str, Meta(max_length=200)]
Prose = Annotated[str, Meta(max_length=20_000)]


def _about(description: str, example: object = None) -> Meta:
    return Meta(description=description, examples=None if example is None else [example])


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Everything that a plan takes besides data. An impossible value raises `InputError` at once.

    Each keyword is a line of the settings file. The manual's reference gives their meanings and defaults.

    Examples
    --------
    >>> qw.Settings(brand=["Acme"], pages=10, budget_hours=80).brand
    ('Acme',)
    >>> qw.Settings(pages=-3)
    Traceback (most recent call last):
    queryworth.errors.InputError: The setting `pages` cannot be -3: Expected `int` >= 1.
    """

    site: Annotated[str | None, _about("The site's domain. Left out, it is taken from the files.", "example.com")] = (
        None
    )
    days: Annotated[Count | None, _about("Days that an export covers, where it does not say.", 90)] = None
    brand: Annotated[Texts, _about("The site's own names. Searches with one of them are never an opportunity.")] = ()
    propose_brand: Annotated[bool, _about("Also take brand terms from the domain and the click pattern.")] = True
    not_brand: Annotated[Texts, _about("Terms that were proposed as the site's names, and are not.")] = ()
    exclude: Annotated[Texts, _about("Keywords to leave out. A * stands for any text, as in 'free *'.")] = ()
    include: Annotated[Texts, _about("Keywords to plan even if they look like a name or off topic. * works too.")] = ()
    groups: Annotated[
        dict[str, Texts],
        _about("Fixed groups: a page's URL, or a new page's name, and its keywords.", {"Boot guide": ["wide boots"]}),
    ] = {}
    apart: Annotated[
        tuple[tuple[str, str], ...], _about("Pairs of keywords that need different pages, as [['boots', 'boot care']].")
    ] = ()

    pages: Annotated[Count | None, _about("Most pages to work on. Without this or a budget, up to 20.", 20)] = None
    budget_hours: Annotated[Amount | None, _about("Most hours to spend.", 120)] = None
    hours_to_create: Annotated[Amount, _about("Hours to create a page.")] = 12
    hours_to_improve: Annotated[Amount, _about("Hours to improve a page's content and links.")] = 6
    hours_to_check: Annotated[Amount, _about("Hours to find which page serves a search, before improving it.")] = 0.25
    hours_to_merge: Annotated[Amount, _about("Hours to merge competing pages and improve the one that stays.")] = 8
    hours_to_retitle: Annotated[Amount, _about("Hours to give a page a better title.")] = 1
    pages_per_month: Annotated[Count, _about("Pages finished each month, best first.")] = 5
    start: Annotated[date | None, _about("When work starts. Left out, just after the data ends.", date(2027, 1, 1))] = (
        None
    )

    conversion_rate: Annotated[Share | None, _about("Conversions per click. Left out, that of the ads.", 0.02)] = None
    conversion_value: Annotated[Amount | None, _about("What one conversion is worth.", 50)] = None
    currency: Annotated[str | None, _about("The currency of these amounts. Left out, that of the files.", "USD")] = None
    margin: Annotated[Share | None, _about("The share of revenue that is profit. Left out, all counts.", 0.4)] = None
    fee: Annotated[Amount | None, _about("A one-off price for the whole plan, or a retainer's total.", 5000)] = None
    hourly_rate: Annotated[Amount | None, _about("The price of an hour's work, on top of any fee.", 80)] = None
    segments: Annotated[str | None, _about("The folder of a saved segment fit.", "queryworth-segments")] = None

    agency: Annotated[Name | None, _about("Who made the plan, named in the client's edition.", "Acme Search")] = None
    logo: Annotated[str | None, _about("Its logo: the path of a PNG, JPEG or SVG of up to 1 MB.", "logo.png")] = None
    commentary: Annotated[
        Prose | None,
        _about("Your own words to the client. An empty line starts a paragraph.", "We suggest starting with boots."),
    ] = None

    rank_method: Annotated[Literal["auto", "paper"], _about("The rank model: 'auto', or the paper's equation.")] = (
        "auto"
    )
    chance_of_no_movement: Annotated[Share, _about("Where the data cannot tell: chance that work moves nothing.")] = 0.2
    position_factor: Annotated[
        Annotated[float, Meta(gt=0, le=1)], _about("Otherwise the position is typically multiplied by this.")
    ] = 0.8
    position_factor_spread: Annotated[
        Annotated[float, Meta(ge=0, le=2)],
        _about("How much that factor varies. At 0.6, it is mostly between half and double its typical value."),
    ] = 0.6
    fitted_effect_spread: Annotated[
        Annotated[float, Meta(ge=0, le=2)],
        _about("Where it can: how much one page's response to work differs from the average, as a share of it."),
    ] = 1.5
    chance_new_page_ranks: Annotated[Share, _about("Chance that a new page reaches the top 100 at all.")] = 0.5
    added_page_authority: Annotated[
        Annotated[float, Meta(ge=0, le=100)], _about("Points of page authority that improving a page adds.")
    ] = 10
    gain_factor: Annotated[
        Annotated[float, Meta(gt=0, le=3)],
        _about("What this site's own reviews found, as a share of the gains forecast."),
    ] = 1
    shared_error: Annotated[Share, _about("How far pages succeed or fail together: 0 not at all, 1 wholly.")] = 0.3
    ramp_months_existing: Annotated[Months, _about("Months until a changed page has its full gain.")] = 3
    ramp_months_new: Annotated[Months, _about("Months until a new page has its full gain.")] = 6
    loss_to_ai_overview: Annotated[Share, _about("Share of organic clicks lost under an AI Overview.")] = 0.35
    loss_to_featured_snippet: Annotated[Share, _about("Share lost under a featured snippet.")] = 0.15
    loss_to_local_pack: Annotated[Share, _about("Share lost under a local pack.")] = 0.2
    loss_to_shopping: Annotated[Share, _about("Share lost under shopping results.")] = 0.1
    informational_conversion: Annotated[
        Share, _about("How well searches for information convert, as a share of the usual rate.")
    ] = 0.25
    incrementality_at_first: Annotated[
        Share, _about("Share of ad clicks that are extra when the site ranks first.")
    ] = 0.5
    incrementality_at_2_to_4: Annotated[Share, _about("Share that are extra when it ranks 2 to 4.")] = 0.82
    incrementality_at_5_to_10: Annotated[Share, _about("Share that are extra when it ranks 5 to 10.")] = 0.96

    def __post_init__(self) -> None:
        for field in msgspec.structs.fields(self):
            value = getattr(self, field.name)
            try:
                msgspec.structs.force_setattr(self, field.name, msgspec.convert(msgspec.to_builtins(value), field.type))
            except (msgspec.ValidationError, TypeError) as error:
                raise InputError(f"The setting `{field.name}` cannot be {shown(repr(value))}: {error}.") from None
        # "a, b" is two terms, however it came. A comma between digits is part of a number.
        terms = (term.strip() for typed in self.brand for term in re.split(r"(?<!\d)[,，、]|[,，、](?!\d)", typed))
        msgspec.structs.force_setattr(self, "brand", tuple(dict.fromkeys(filter(None, terms))))


def with_values(settings: Settings, values: dict[str, Any]) -> Settings:
    return Settings(**msgspec.structs.asdict(settings) | values)


def descriptions() -> Iterator[tuple[str, str, object]]:
    """Each setting's name, meaning and, where it has no default, an example."""
    for field in msgspec.structs.fields(Settings):
        about = field.type.__metadata__[-1]
        yield field.name, about.description, about.examples[0] if about.examples else None


def read_settings(path: str | PathLike[str]) -> Settings:
    """Read a settings file.

    Parameters
    ----------
    path
        A TOML file in UTF-8. A setting that it leaves out has its default. Answers to a plan's questions are added.

    Returns
    -------
    Settings

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("queryworth.toml").write_text("pages = 10")
    >>> qw.read_settings("queryworth.toml").pages
    10
    """
    file = Path(path)
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{file} is over {_LARGEST_FILE // 10**6} MB, so it is not a settings file.")
        values = msgspec.toml.decode(file.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {file}: {error.strerror}.") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}.") from error
    if (version := values.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(f"{file} has version {version!r}; this queryworth reads {FORMAT_VERSION}. Upgrade to open it.")
    for name in PATHS:
        if isinstance(place := values.get(name), str) and place and not place.startswith(EMBEDDED):
            values[name] = str(file.parent / place)
    try:
        given = answers.taken_from(values)
        settings = msgspec.convert(values, Settings)
        for answer in given:
            settings = with_values(settings, answers.added(settings, answer))
        return settings
    except msgspec.ValidationError as error:
        cause = str(error).replace("Object contains unknown field", "there is no setting").replace("`$.", "`")
        raise InputError(f"{file}: {cause}.", Remedy("see every setting", "read_settings")) from error


def settings_text(settings: Settings) -> str:
    """The TOML file of these settings, with each one explained. Those left out appear as commented examples."""
    values, tables = [f"version = {FORMAT_VERSION}\n"], list[str]()
    for name, meaning, example in descriptions():
        value = getattr(settings, name)
        unset = value is None or value == {}
        line = msgspec.toml.encode({name: example if unset else value}).decode()
        # TOML takes every line after a table's header as part of it, so tables come last.
        section = tables if isinstance(value, dict) else values
        section.append(f"# {meaning}\n" + (textwrap.indent(line, "# ") if unset else line))
    return "\n".join(values + tables)
