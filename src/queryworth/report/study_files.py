"""The files that a study is written as."""

from queryworth.report import study_charts, study_tables
from queryworth.report.csv_text import csv_bytes
from queryworth.report.html import render
from queryworth.report.saved import Output
from queryworth.study.effects import OUTCOMES
from queryworth.study.result import Study


def _files(study: Study) -> dict[str, bytes]:
    figures = {outcome: study_charts.comparison(study, outcome) for outcome in OUTCOMES}
    tables = {
        "keywords": study.keywords,
        "coefficients": study.fit.coefficients,
        "errors": study.fit.errors,
        "summary": study.summary,
        "relevance-summary": study.relevance_summary.drop_nulls("mean"),
        "results-pages": study.results_pages,
        "marginal-effects": study.marginal_effects,
        "comparison": study.comparison,
        "claims": study.claims,
        "rows": study.rows,
    }
    page = render(
        "study.html",
        study=study,
        tables=study_tables,
        effects=study_charts.marginal_effects(study),
        **figures,
    )
    return {"report.html": page} | {f"{name}.csv": csv_bytes(table) for name, table in tables.items() if table.height}


OUTPUT = Output("study", 1, Study, _files)
