"""How the sampler's functions are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# `_nrt` is private to numba. Off, a function cannot allocate; on, counting references slows a sweep 1.4 to 3.4 times.
_SHARED = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER = {**_SHARED, "no_cpython_wrapper": True}


@cache
def _source_digest() -> str:
    """Of every file whose code or constants can be compiled into a kernel."""
    folder = Path(__file__).parent
    files = [folder.parent / "evidence.py", *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]


def kernel(function: Function) -> Function:
    """Called from Python. Cached on disk, and releases the GIL so that chains can run on threads."""
    # The name is the cache's key. Numba itself would miss a change in any file but the kernel's own.
    function.__qualname__ += f"_{_source_digest()}"
    compiled = numba.njit(**_SHARED, nogil=True)(function)
    # Where neither the installation nor the user's cache folder can be written to, each process compiles for itself.
    with suppress(RuntimeError):
        if not numba.config.DISABLE_JIT:
            compiled.enable_caching()
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Called only from compiled code."""
    return cast(Function, numba.njit(**_INNER)(function))


def inlined(function: Function) -> Function:
    """Called only from compiled code, and short enough that the call would cost more than the work."""
    return cast(Function, numba.njit(**_INNER, forceinline=True)(function))


def template(function: Function) -> Function:
    """Takes another compiled function as an argument. Pasted into its caller, which could not be cached otherwise."""
    return cast(Function, numba.njit(**_INNER, inline="always")(function))
