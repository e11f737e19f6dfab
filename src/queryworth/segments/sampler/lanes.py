"""`Lanes`: four or eight floats in vector registers, one per segment, for use in compiled code.

Loops over so few segments are too short for the compiler to vectorise. With this type a formula is written once, as
for one segment, and computed for all. LLVM maps it to whatever vector instructions the processor has.

The best plain numba measured (numba 0.68, four segments, the loop over covariate patterns auto-vectorised) made a sweep
take 1.5 to 1.9 times the CPU time, on logs of 120 and of 5,000 keywords. The price is an upper bound on numba's
version.
"""

# A primitive is a signature and a docstring: its code is the argument of its decorator.
# mypy: disable-error-code="empty-body"

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from queryworth.segments.sampler.compiling import Function

# A tuple as long as the lanes are wide: its length is part of its type, and so known when compiling.
Width = tuple[int, ...]
_DOUBLE, _INDEX, _BITS = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023


class Lanes(Protocol):
    """Arithmetic is lane by lane, and a number stands for itself in every lane."""

    def __add__(self, other: "Lanes | float") -> "Lanes": ...
    def __sub__(self, other: "Lanes | float") -> "Lanes": ...
    def __mul__(self, other: "Lanes | float") -> "Lanes": ...
    def __truediv__(self, other: "Lanes | float") -> "Lanes": ...
    def __radd__(self, other: float) -> "Lanes": ...
    def __rsub__(self, other: float) -> "Lanes": ...
    def __rmul__(self, other: float) -> "Lanes": ...
    def __rtruediv__(self, other: float) -> "Lanes": ...
    def __neg__(self) -> "Lanes": ...


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(name=f"Lanes{count}")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(_DOUBLE, kind.count))


def _define(function: Any, arity: int, returns: Any, code: Callable[..., Any]) -> None:
    """Compile `function` to `code(builder, count, *arguments)`. It returns lanes unless `returns` is another type."""

    def count_of(kinds: Any) -> int:
        return next((kind.count for kind in kinds if isinstance(kind, LanesType | types.UniTuple)), 0)

    def typer(*kinds: Any) -> Any:
        is_builtin = function.__module__ == "_operator"
        if is_builtin and not any(isinstance(kind, LanesType) for kind in kinds):
            return None
        return returns or LanesType(count_of(kinds))

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count, values = count_of(signature.args), []
        for kind, value in zip(signature.args, arguments, strict=True):
            if isinstance(kind, types.Array):
                value = context.make_array(kind)(context, builder, value).data
            elif isinstance(kind, types.Float):
                value = _broadcast(builder, count, value)
            elif isinstance(kind, types.Integer | types.IntEnumMember):
                value = context.cast(builder, value, kind, types.int64)
            values.append(value)
        result = code(builder, count, *values)
        return context.get_dummy_value() if returns is types.none else result

    by_arity = {1: lambda a: typer(a), 2: lambda a, b: typer(a, b), 3: lambda a, b, c: typer(a, b, c)}
    type_callable(function)(lambda context: by_arity[arity])
    if function.__module__ != "_operator":
        lower_builtin(function, *[types.Any] * arity)(lower)
        return
    mixed = [(LanesType, LanesType), (LanesType, types.Float), (types.Float, LanesType)]
    for kinds in mixed if arity == 2 else [(LanesType,)]:
        lower_builtin(function, *kinds)(lower)


def _primitive(code: Callable[..., Any], returns: Any = None) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        @wraps(function)
        def compiled_only(*arguments: Any) -> Any:
            raise NotImplementedError("Lanes exist only in compiled code.")

        _define(compiled_only, function.__code__.co_argcount, returns, code)
        return cast(Function, compiled_only)

    return declare


def _constant(kind: Any, values: list[Any]) -> Any:
    return ir.Constant(ir.VectorType(kind, len(values)), values)


def _broadcast(builder: Any, count: int, number: Any) -> Any:
    first = builder.insert_element(_constant(_DOUBLE, [0.0] * count), number, _INDEX(0))
    return builder.shuffle_vector(first, first, _constant(_INDEX, [0] * count))


def _row(builder: Any, count: int, data: Any, row: Any) -> Any:
    address = builder.gep(data, [builder.mul(row, _BITS(count))])
    return builder.bitcast(address, ir.VectorType(_DOUBLE, count).as_pointer())


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", right, left), right, left)


def _fold(builder: Any, count: int, lanes: Any, combine: Callable[[Any, Any], Any]) -> Any:
    while count > 1:
        count //= 2
        low = builder.shuffle_vector(lanes, lanes, _constant(_INDEX, list(range(count))))
        high = builder.shuffle_vector(lanes, lanes, _constant(_INDEX, list(range(count, 2 * count))))
        lanes = combine(low, high)
    return builder.extract_element(lanes, _INDEX(0))


def _call(builder: Any, count: int, name: str, lanes: Any) -> Any:
    kind = ir.FunctionType(lanes.type, [lanes.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{count}f64"), [lanes])


def _power_of_two(builder: Any, count: int, whole: Any) -> Any:
    # Adding 2^52 leaves a whole number in the mantissa's low bits, from where it is shifted into the exponent.
    biased = builder.fadd(whole, _constant(_DOUBLE, [2.0**_MANTISSA_BITS + _EXPONENT_BIAS] * count))
    bits = builder.bitcast(biased, ir.VectorType(_BITS, count))
    return builder.bitcast(builder.shl(bits, _constant(_BITS, [_MANTISSA_BITS] * count)), whole.type)


def _exponent(builder: Any, count: int, lanes: Any) -> Any:
    bits = builder.bitcast(lanes, ir.VectorType(_BITS, count))
    biased = builder.lshr(bits, _constant(_BITS, [_MANTISSA_BITS] * count))
    narrow = builder.trunc(biased, ir.VectorType(_INDEX, count))
    return builder.fsub(builder.sitofp(narrow, lanes.type), _constant(_DOUBLE, [float(_EXPONENT_BIAS)] * count))


def _arithmetic(instruction: str) -> Callable[..., Any]:
    # Fused multiply-adds are allowed, but no reordering: `_power_of_two` depends on the order.
    return lambda builder, count, *operands: getattr(builder, instruction)(*operands, flags=["contract"])


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, None, _arithmetic(_instruction))
    _define(getattr(operator, f"i{_name}"), 2, None, _arithmetic(_instruction))
_define(operator.neg, 1, None, _arithmetic("fneg"))


@_primitive(lambda builder, count, number, width: number)
def fill(number: float, width: Width) -> Lanes:
    """`number` in every lane."""


@_primitive(lambda builder, count, data, row, width: builder.load(_row(builder, count, data, row), align=8))
def load(array: Any, row: int, width: Width) -> Lanes:
    """One row of a contiguous float64 array, taken as rows of the lanes' width."""


@_primitive(lambda b, count, data, row, lanes: b.store(lanes, _row(b, count, data, row), align=8), types.none)
def store(array: Any, row: int, lanes: Lanes) -> None:
    """The reverse of `load`."""


@_primitive(lambda builder, count, lanes, index: builder.extract_element(lanes, index), types.float64)
def lane(lanes: Lanes, index: int) -> float:
    """The number in one lane."""


def _with_lane(builder: Any, count: int, lanes: Any, index: Any, number: Any) -> Any:
    wanted = _broadcast(builder, count, builder.sitofp(index, _DOUBLE))
    indices = _constant(_DOUBLE, [float(each) for each in range(count)])
    return builder.select(builder.fcmp_ordered("==", indices, wanted), number, lanes)


@_primitive(_with_lane)
def with_lane(lanes: Lanes, index: int, number: float) -> Lanes:
    """A copy with one lane changed."""


@_primitive(lambda builder, count, lanes: _fold(builder, count, lanes, builder.fadd), types.float64)
def total(lanes: Lanes) -> float:
    """The sum of the lanes."""


@_primitive(lambda b, count, lanes: _fold(b, count, lanes, lambda x, y: _larger(b, x, y)), types.float64)
def largest(lanes: Lanes) -> float:
    """The largest of the lanes."""


@_primitive(lambda builder, count, lanes, floor: _larger(builder, lanes, floor))
def at_least(lanes: Lanes, floor: float) -> Lanes:
    """Each lane, raised to `floor` if below it. NaN stays NaN."""


@_primitive(lambda builder, count, lanes: _call(builder, count, "sqrt", lanes))
def sqrt(lanes: Lanes) -> Lanes:
    """Each lane's square root."""


@_primitive(lambda builder, count, lanes: _call(builder, count, "rint", lanes))
def rounded(lanes: Lanes) -> Lanes:
    """Each lane's nearest whole number."""


@_primitive(_power_of_two)
def power_of_two(whole: Lanes) -> Lanes:
    """2 to a whole number from -1022 to 1023. It is 0 at -1023, and infinite at 1024."""


@_primitive(_exponent)
def exponent(positive: Lanes) -> Lanes:
    """The logarithm to base 2, rounded down."""
