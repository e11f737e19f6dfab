"""What a user should know about a fitted rank model."""

from queryworth.checks import Check
from queryworth.prose import counted
from queryworth.ranks.default import DefaultForecaster
from queryworth.ranks.pages import PAGERANK
from queryworth.ranks.parameters import ENOUGH_RANKINGS
from queryworth.ranks.positions import DEEPEST

_WORK = {"title": "a better title", "page_authority": "links to a page"}


def default_checks(forecaster: DefaultForecaster) -> tuple[Check, ...]:
    """What the forecasts rest on, how deep that reaches, and which work it can put a value on."""
    rankings, results = forecaster.rankings, forecaster.results
    if not (rankings or results):
        assumed = "so rank odds are assumed from each keyword's difficulty and length"
        finding = f"There are no rankings or results pages to learn from, {assumed}."
        advice = "Add an export of the site's positions, or results pages for its keywords."
        return (Check("Rank data", "review", finding, advice),)
    rows = sum(rankings.rows.values()) if rankings else 0
    tables = [f"{rows:,} rankings"] * bool(rankings) + ([f"{results.pages:,} results pages"] if results else [])
    finding = f"Rank odds are learned from {' and '.join(tables)}, and hold for a page that ranks at all."
    if (results and results.model) or (rankings and rankings.model and rows >= ENOUGH_RANKINGS):
        checks = [Check("Rank data", "pass", finding)]
    else:
        thin = f"{finding} That is little, so they stay close to the overall rate."
        checks = [Check("Rank data", "review", thin, "Add more keywords, or competitors' positions.")]
    unlearned = [work for predictor, work in _WORK.items() if not forecaster.effects[predictor].learned]
    if unlearned:
        finding = f"The files do not show the worth of {' or of '.join(unlearned)}."
        checks.append(Check("Worth of work", "review", finding, "Add results pages with titles and page authority."))
    return (*checks, *depth_checks(forecaster.depth))


def pagerank_checks(forecaster: DefaultForecaster) -> tuple[Check, ...]:
    """Says where internal PageRank stands in."""
    if not (pages := forecaster.extractor.pagerank.height):
        return ()
    worth = "learned from the rankings" if forecaster.effects[PAGERANK].learned else "assumed"
    finding = (
        f"For {counted(pages, 'page')} that no vendor scores, links are measured by internal PageRank. "
        f"It compares the site's pages only with each other, and its worth is {worth}."
    )
    return (Check("Internal PageRank", "pass", finding),)


def depth_checks(depth: int) -> tuple[Check, ...]:
    """Data that stops near the top cannot say how often a page gets there."""
    if depth >= DEEPEST / 2:
        return ()
    finding = f"The files show only the top {depth}. The chance of getting that far, and all deeper odds, are assumed."
    return (Check("Rank depth", "review", finding, "Add rankings or results pages that go down to position 100."),)
