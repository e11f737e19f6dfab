"""The files of a plan's folder."""

import polars as pl

from queryworth.planning.result import Plan
from queryworth.report.csv_text import csv_bytes
from queryworth.report.plan_tables import DECIMALS
from queryworth.report.saved import Output


def _files(plan: Plan) -> dict[str, bytes]:
    # Loading a plan needs neither the charts nor the workbook.
    from queryworth.report.brief_files import brief_files
    from queryworth.report.brief_words import worded_briefs
    from queryworth.report.client_report import client_page
    from queryworth.report.plan_ads import negatives_file
    from queryworth.report.plan_report import plan_page
    from queryworth.report.plan_workbook import plan_workbook

    briefs = worded_briefs(plan)
    return {
        "report.html": plan_page(plan, briefs),
        "client.html": client_page(plan, briefs),
        "plan.xlsx": plan_workbook(plan, briefs),
        "keywords.csv": _csv(plan.keywords),
        "pages.csv": _csv(plan.pages),
        **brief_files(plan, briefs),
        **negatives_file(plan),
    }


def _csv(table: pl.DataFrame) -> bytes:
    return csv_bytes(table.with_columns(pl.col(pl.Float64).round(DECIMALS)))


OUTPUT = Output("plan", 1, Plan, _files)
