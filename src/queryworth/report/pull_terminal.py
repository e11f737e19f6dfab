"""A pull's price and outcome in the terminal."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from queryworth.report.figures import Spelling, fixed, number, spelled
from queryworth.report.terminal import say, show_checks, show_table
from queryworth.sources.services.order import Order
from queryworth.sources.services.result import Pull, Quote


def show_quote(order: Order, quote: Quote) -> None:
    pages = f", language {order.language}, {order.device}, first {order.pages} of Google's pages" if order.depth else ""
    say(f"Keywords: {len(order.keywords):,}. Market {order.market.code}{pages}.")
    columns: dict[str, Spelling] = {"item": "Item", "wanted": ("Wanted", number), "to_buy": ("To buy", number)}
    if quote.cost.dollars:
        columns["dollars"] = ("US dollars", fixed(4))
    if quote.cost.searches:
        columns["searches"] = ("SerpApi searches", number)
    show_table(spelled(quote.lines, columns))
    say(f"This costs at most {quote.cost}, at list prices." if quote.cost else "There is nothing to buy.", "bold")


def show_pull(pull: Pull, beside: Sequence[Path] = ()) -> None:
    """`beside` are the files that the plan should have too."""
    files = pl.DataFrame({"file": [str(pull.folder / name) for name in pull.rows], "rows": list(pull.rows.values())})
    say()
    show_table(spelled(files, {"file": "File", "rows": ("Rows", number)}))
    show_checks(pull.checks, passed=True)
    if pull.spent:
        say(f"Spent {pull.spent}.")
    say(f"\nNext: queryworth plan {' '.join(map(str, (pull.folder.parent, *beside)))}", "bold")
