"""A project's tabs, in the order of an analyst's work, and then the research tools."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """`tabs` has each one's address and label. The step opens on the first."""

    label: str
    tabs: dict[str, str]


SEQUENCE = (
    Step("Files", {"files": "Files"}),
    Step("Questions", {"questions": "Questions", "keywords": "Keywords", "assumptions": "Assumptions"}),
    Step("Plan", {"plan": "Plan", "client": "For the client", "forecast": "Forecast"}),
    Step("Briefs", {"briefs": "Briefs", "titles": "Titles"}),
    Step("Results", {"review": "Review", "impact": "Impact", "design": "Design"}),
)
RESEARCH = Step("Research", {"study": "Study", "segments": "Segments", "backtest": "Backtest"})
TAB_LABELS = {tab: label for step in (*SEQUENCE, RESEARCH) for tab, label in step.tabs.items()}
