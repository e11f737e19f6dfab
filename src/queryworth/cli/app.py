"""The `queryworth` command. Each command's module imports the library inside its function, to keep `--help` quick."""

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from queryworth.cli.backtest import backtest
from queryworth.cli.demo import demo
from queryworth.cli.inspect import inspect
from queryworth.cli.plan import plan, settings
from queryworth.cli.pull import pull
from queryworth.cli.review import review
from queryworth.cli.segments import segments
from queryworth.cli.serve import serve
from queryworth.cli.study import study
from queryworth.cli.titles import titles
from queryworth.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130

app = App(
    name="queryworth",
    help="Which searches are worth pursuing, by SEO or by ads, and how many clicks that will bring.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.command(serve)
app.command(demo)
app.command(plan)
app.command(review)
app.command(settings)
app.command(inspect)
app.command(backtest)
app.command(titles)
app.command(study)
app.command(segments)
app.command(pull)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (InputError, CycloptsError) as error:
        print(f"queryworth: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("queryworth: stopped. Earlier output is unchanged.", file=sys.stderr)
        return INTERRUPTED
    return 0


def main() -> None:
    sys.exit(run(sys.argv[1:]))
