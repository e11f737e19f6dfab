"""A study's estimates and best keywords, in the terminal."""

from queryworth.report import study_tables as tables
from queryworth.report.terminal import say, show_checks, show_table
from queryworth.study.result import ROWS_LEFT_OUT, Study

_KEYWORDS_SHOWN = 10


def show_study(study: Study) -> None:
    say(f"Study of {study.subject}: {study.fit.rows:,} rows, log-likelihood {study.log_likelihood:,.2f}", "bold")
    if study.rows_left_out:
        say(study.rows_left_out)
    show_table(tables.estimates(study), f"Estimates ({study.fit.standard_errors} standard errors)")
    show_table(
        tables.keywords(study, _KEYWORDS_SHOWN, brief=True),
        f"Top keywords (clicks {tables.period(study)})" if "share" not in study.left_out else "Top keywords",
    )
    say()
    show_checks(check for check in study.checks if check.name != ROWS_LEFT_OUT)
    if study.uncompared:
        say(f"No broad and specific keyword were compared. {study.uncompared}")
    for change in study.changes:
        say(f"changed: {change}")
