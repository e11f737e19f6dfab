"""A study's estimates and best keywords, in the terminal."""

from queryworth.report import study_tables as tables
from queryworth.report.terminal import say, show_checks, show_table
from queryworth.study.result import Study

_KEYWORDS_SHOWN = 10


def show_study(study: Study) -> None:
    say(f"Study of {study.subject}: {study.fit.rows:,} rows, log-likelihood {study.log_likelihood:,.2f}", "bold")
    show_table(tables.estimates(study), f"Estimates ({study.fit.standard_errors} standard errors)")
    show_table(tables.keywords(study, _KEYWORDS_SHOWN, brief=True), "Top keywords")
    say()
    show_checks(study.checks)
    for change in study.changes:
        say(f"changed: {change}")
