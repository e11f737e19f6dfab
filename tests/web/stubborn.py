"""Tasks that misbehave, in a module light enough for a worker to import at once."""

import os
import threading


def never_ends(scratch, progress):
    threading.Event().wait()


def dies(scratch, progress):
    os._exit(9)


def has_a_bug(scratch, progress):
    raise KeyError("oops")
