"""Prints the CPU seconds of a script's call, and of the stages of a plan that have no public call of their own.

Usage: stages.py SCRIPT FOLDER. The script is first run in FOLDER, on other files, so that imports and dictionaries,
which cost the same at any size, do not hide how the work grows.
"""

import contextlib
import sys
import time
from collections import Counter
from functools import wraps

import queryworth as qw
from queryworth.briefs.briefing import Briefer
from queryworth.keywords import candidates

spent = Counter()


def counted(stage, work):
    @wraps(work)
    def timed(*arguments):
        began = time.process_time()
        result = work(*arguments)
        spent[stage] += time.process_time() - began
        return result

    return timed


if __name__ == "__main__":
    script, elsewhere = sys.argv[1:]
    candidates.matching = counted("matching", candidates.matching)
    Briefer.brief, Briefer.titles = counted("briefs", Briefer.brief), counted("briefs", Briefer.titles)
    with contextlib.chdir(elsewhere):
        exec(script, {"qw": qw})
    spent.clear()
    counted("all", exec)(script, {"qw": qw})
    for stage, seconds in spent.items():
        print(stage, seconds)
