"""Plans of simulated markets: a lone export, markets of several shapes, and a large one.

Usage: bench_plan.py [KEYWORDS of the large one]
"""

import sys
import tempfile
from pathlib import Path

import interfaces
import markets
import measuring

HEAVY = {"duckdb", "fastapi", "numba", "numpy", "polars", "scipy", "sklearn", "vl_convert"}


def quickest(*arguments):
    return min((measuring.python(*arguments) for _ in range(5)), key=lambda cost: cost.seconds)


def start_up():
    listing = "import atexit, sys; atexit.register(lambda: print('\\n', *sys.modules))"
    starts = {"import queryworth": "import queryworth", "--help": "from queryworth.cli.app import main; main()"}
    for name, code in starts.items():
        cost = quickest("-c", f"{listing}; {code}", "--help")
        loaded = ", ".join(HEAVY & set(cost.output.splitlines()[-1].split())) or "none"
        print(f"{name}: {cost.seconds:.2f} s. Heavy libraries loaded: {loaded}")


def lone_exports(folder):
    tables = markets.simulate(1_000)
    queries = tables["traffic"].select("keyword", "clicks", "impressions", "position")
    exports = {
        "queries": queries.rename({"keyword": "Top queries"}),
        "rankings": tables["rankings"].join(tables["keywords"], on="keyword", maintain_order="left"),
    }
    for name, rows in exports.items():
        rows.write_csv(file := folder / f"{name}.csv")
        cost = quickest("-m", "queryworth", "plan", file, "--out", folder / "plan")
        print(
            f"1,000 {name}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU, {cost.gigabytes:.2f} GB", flush=True
        )


def shapes_and_growth(folder, large):
    costs = {}
    print(f"{large // 10:,} keywords with {large // 10 * markets.DEPTH:,} results, whole command")
    for name, shape in markets.SHAPES.items():
        costs[name] = cost = interfaces.command(interfaces.PLAN, markets.write(folder / name, large // 10, shape))
        ratio = cost.seconds / costs["German"].seconds
        print(f"  {name:12} {cost.seconds:6.1f} s, {ratio:.2f}x the first, {cost.gigabytes:.2f} GB", flush=True)
    print(f"{large:,} German keywords. Targets: the command at most 12x that of a tenth, and under 4 GB")
    market = markets.write(folder / "large", large)
    interfaces.web_page(interfaces.FILES, market)
    for way, run in interfaces.WAYS.items():
        cost = run(interfaces.PLAN, market)
        ratio = cost.seconds / costs["German"].seconds
        print(f"  {way:12} {cost.seconds:6.1f} s, {ratio:.2f}x, {cost.gigabytes:.2f} GB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start_up()
        lone_exports(Path(scratch))
        shapes_and_growth(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
