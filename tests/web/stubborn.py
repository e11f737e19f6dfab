"""Tasks that misbehave, in a module light enough for a worker to import at once."""

import multiprocessing
import os
import threading

ORIGIN = "import"


def never_ends(scratch, progress):
    threading.Event().wait()


def dies(scratch, progress):
    os._exit(9)


def has_a_bug(scratch, progress):
    raise KeyError("oops")


def tells_its_origin(scratch, progress):
    progress(f"{multiprocessing.get_start_method()}, {ORIGIN}", 1)
