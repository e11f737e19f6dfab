"""How the sampler's functions are compiled.

Numba notices a change only in the file that defines a cached function. After editing a function that a kernel in
another file calls, delete this package's `__pycache__`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# With no reference counting a function cannot allocate, and passing it an array costs nothing.
_SHARED = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER = {**_SHARED, "no_cpython_wrapper": True}


def _compiler(**options: Any) -> Any:
    return numba.njit(**options)


def kernel(function: Function) -> Function:
    """Called from Python. Cached on disk, and releases the GIL so that chains can run on threads."""
    return cast(Function, _compiler(**_SHARED, cache=True, nogil=True)(function))


def inner(function: Function) -> Function:
    """Called only from compiled code."""
    return cast(Function, _compiler(**_INNER)(function))


def inlined(function: Function) -> Function:
    """Called only from compiled code, and short enough that the call would cost more than the work."""
    return cast(Function, _compiler(**_INNER, forceinline=True)(function))


def template(function: Function) -> Function:
    """Takes another compiled function as an argument. Pasted into its caller, which could not be cached otherwise."""
    return cast(Function, _compiler(**_INNER, inline="always")(function))
