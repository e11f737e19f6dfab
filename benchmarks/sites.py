"""A simulated site whose pages, text, links, keywords and history all grow together. Its words are a market's."""

import zipfile
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

import markets
import numpy as np
import polars as pl

KEYWORDS_A_PAGE, MONTHS, DAYS = 10, 16, 480
FIRST, CHANGED = date(2025, 1, 1), date(2026, 1, 15)
_SECTIONS, _WORDS_A_SECTION, _MENU_LINKS = 20, 75, 40


def write(folder: Path, pages: int, seed: int = 0) -> Path:
    """A folder for each job, with its files in `exports`."""
    rng = np.random.default_rng(seed)
    tables = markets.simulate(pages * KEYWORDS_A_PAGE, markets.Shape(keywords_per_topic=KEYWORDS_A_PAGE), seed)
    urls, keywords = tables["pages"]["url"], tables["keywords"]
    # As users have them: rankings for half of the keywords, so that the rest need matching, and a few results pages.
    ranked = tables["rankings"].gather_every(2)
    largest = keywords.top_k(pages, by=["volume", "keyword"])
    files = {
        "plan/exports/keywords.csv": keywords,
        "plan/exports/traffic.csv": tables["traffic"],
        "plan/exports/rankings.csv": ranked,
        "plan/exports/results.csv": tables["results"].join(largest, on="keyword", how="semi", maintain_order="left"),
        "forecast/exports/months.csv": _months(tables["rankings"], rng),
        "impact/exports/days.csv": _days(urls, rng),
        "impact/changes.csv": urls.gather_every(10).to_frame().with_columns(date=CHANGED, group=pl.lit("titles")),
    }
    for job in ("files", "plan", "forecast", "impact"):
        (folder / job / "exports").mkdir(parents=True)
    for name, table in files.items():
        table.write_csv(folder / name)
    _save_pages(saved := folder / "files/exports/site.zip", tables, rng)
    (folder / "plan/exports/site.zip").hardlink_to(saved)
    return folder


def _save_pages(file: Path, tables: dict[str, pl.DataFrame], rng: np.random.Generator) -> None:
    """Each has about 30 kB, 1,500 words and 60 links, and says some of its own keywords and some of others'."""
    pages, keywords = tables["pages"]["url", "title"].rows(), tables["rankings"]["keyword"].to_list()
    own = tables["rankings"]["url", "keyword"].rows_by_key("url")
    # Drawn from running text, so that words keep their frequencies.
    words = tables["results"]["title"].str.split(" ").explode(empty_as_null=False).to_numpy()

    def link(number: int) -> str:
        url, title = pages[number]
        return f'<a href="{urlsplit(url).path}">{" ".join(title.split()[:2])}</a>'

    def section(said: list[str]) -> str:
        sentences = words[rng.integers(len(words), size=(5, _WORDS_A_SECTION // 5))]
        prose = " ".join(" ".join(sentence).capitalize() + "." for sentence in sentences)
        mention = said[rng.integers(len(said))] if rng.random() < 0.3 else keywords[rng.integers(len(keywords))]
        heading = " ".join(words[rng.integers(len(words), size=3)])
        return f"<section><h2>{heading}</h2><p>{prose} {mention}. {link(rng.integers(len(pages)))}</p></section>"

    menu = "".join(f"<li>{link(number)}</li>" for number in range(min(_MENU_LINKS, len(pages))))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as saved:
        for url, title in pages:
            said = [keyword for (keyword,) in own.get(url, [(title,)])]
            saved.writestr(
                f"{unquote(urlsplit(url).path[1:])}.html",
                f'<html lang="de"><meta charset="utf-8"><title>{title}</title><link rel="canonical" href="{url}">'
                f"<script>{'track();' * 1_500}</script><nav><ul>{menu}</ul></nav>"
                f"<main><h1>{title}</h1>{''.join(section(said) for _ in range(_SECTIONS))}</main>",
            )


def _months(rankings: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    starts = pl.date_range(FIRST, FIRST + timedelta(31 * (MONTHS - 1)), "1mo", eager=True)
    periods = starts.to_frame("start").with_columns(end=pl.col("start").dt.month_end())
    return _history(rankings["keyword", "url"], periods, 300, rng)


def _days(urls: pl.Series, rng: np.random.Generator) -> pl.DataFrame:
    return _history(
        urls.to_frame(), pl.date_range(FIRST, FIRST + timedelta(DAYS - 1), eager=True).to_frame("date"), 100, rng
    )


def _history(rows: pl.DataFrame, periods: pl.DataFrame, usual: float, rng: np.random.Generator) -> pl.DataFrame:
    """Each row drifts from a level of its own, and all share a wave. `usual` is the median of impressions."""
    shape = rows.height, periods.height
    drift = rng.normal(0, 0.4 / np.sqrt(periods.height), shape).cumsum(1) + 0.2 * np.sin(np.linspace(0, 8, shape[1]))
    shown = rng.poisson(usual * np.exp(rng.normal(0, 1.3, (rows.height, 1)) + drift)).ravel()
    position = (1 + rng.lognormal(1.7, 0.9, (rows.height, 1)) * rng.lognormal(0, 0.1, shape)).ravel()
    figures = {"clicks": rng.binomial(shown, 0.3 / position), "impressions": shown, "position": position.round(2)}
    return rows.join(periods, how="cross", maintain_order="left_right").with_columns(**figures).filter(shown > 0)
