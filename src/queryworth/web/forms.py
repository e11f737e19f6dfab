"""Forms made from a Struct's fields, so that a setting is described, typed and bounded in one place."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import inspect as types

from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.settings import Prose

Submitted = dict[str, list[str]]
Values = TypeVar("Values", bound=msgspec.Struct)
# For a text field that takes only certain values: each value, and its label.
Choices = Mapping[str, Mapping[str, str]]

# A form that edits stored values also sends each as it was when the page was drawn, under its name with this before it.
WAS = "was."

Control = Literal["text", "number", "date", "lines", "prose", "checkbox", "select"]
_CONTROLS: dict[type[types.Type], Control] = {
    types.StrType: "text",
    types.IntType: "number",
    types.FloatType: "number",
    types.DateType: "date",
    types.VarTupleType: "lines",
    types.BoolType: "checkbox",
    types.LiteralType: "select",
}


@dataclass(frozen=True)
class Field:
    """`default` is what an empty control means. `bounds` are a number input's attributes."""

    name: str
    label: str
    hint: str
    control: Control
    value: Any
    default: Any
    example: object
    bounds: dict[str, object] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The value as its control would send it."""
        match self.value:
            case None:
                return ""
            case bool():
                return str(self.value).lower()
            case tuple():
                return "\n".join(self.value)
            case float() if self.value.is_integer():
                return str(int(self.value))
        return str(self.value)


def fields_of(values: msgspec.Struct, choices: Choices | None = None) -> dict[str, Field]:
    """One for each field that a control can hold."""
    found = {}
    for member in msgspec.structs.fields(values):
        about, kind = member.type.__metadata__[-1], _bare(types.type_info(member.type))
        of_pairs = isinstance(kind, types.VarTupleType) and isinstance(kind.item_type, types.TupleType)
        if type(kind) not in _CONTROLS or of_pairs:
            continue
        options = (choices or {}).get(member.name)
        if isinstance(kind, types.LiteralType):
            options = {str(value): str(value).replace("_", " ") for value in kind.values}
        control = "prose" if member.type.__origin__ == Prose | None else _CONTROLS[type(kind)]
        found[member.name] = Field(
            name=member.name,
            label=about.title or member.name.replace("_", " ").capitalize().replace(" ai overview", " AI Overview"),
            hint=about.description,
            control=control if options is None else "select",
            value=getattr(values, member.name),
            default=member.default,
            example=about.examples[0] if about.examples else None,
            bounds=_bounds(kind),
            options=options or {},
        )
    return found


def filled(values: Values, form: Submitted, fields: Iterable[Field]) -> Values:
    """`values`, with what the user changed in these fields. What was changed elsewhere meanwhile stays."""
    kinds = {member.name: member.type for member in msgspec.structs.fields(values)}
    changes: dict[str, object] = {}
    for each in (each for each in fields if each.name in form):
        typed, was = _typed(form, each.name), _typed(form, WAS + each.name) if WAS + each.name in form else None
        if typed == was:
            continue
        if each.control == "lines" and was is not None:
            changes[each.name] = _merged(_lines(was), _lines(typed), getattr(values, each.name))
        else:
            changes[each.name] = _value(each, typed, kinds[each.name])
    return msgspec.structs.replace(values, **changes)


def last(form: Submitted, name: str) -> str:
    return form.get(name, [""])[-1].strip()


def _typed(form: Submitted, name: str) -> str:
    """A form that the browser sends by itself has Windows' line ends."""
    return form[name][-1].replace("\r\n", "\n")


def _lines(typed: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, typed.splitlines()))))


def _merged(was: tuple[str, ...], typed: tuple[str, ...], now: tuple[str, ...]) -> tuple[str, ...]:
    """What was typed, without the lines that were removed elsewhere and with those that were added."""
    before, removed = set(was), set(was) - set(now)
    kept = [line for line in typed if line not in removed]
    return tuple(dict.fromkeys([*kept, *(line for line in now if line not in before)]))


def _value(control: Field, typed: str, kind: Any) -> object:
    if not typed.strip():
        return control.default
    if control.control == "lines":
        return _lines(typed)
    if control.control == "select" and typed not in control.options:
        raise InputError(f"“{control.label}” cannot be '{shown(typed)}'. Choose from the list.")
    try:
        return msgspec.convert(typed.strip(), kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"“{control.label}” cannot be '{shown(typed)}'. {str(error).replace('`', '')}.") from error


def _bare(kind: types.Type) -> types.Type:
    """Without its description, or the None that it may be."""
    if isinstance(kind, types.Metadata):
        return _bare(kind.type)
    if isinstance(kind, types.UnionType):
        return _bare(next(member for member in kind.types if not isinstance(member, types.NoneType)))
    return kind


def _bounds(kind: types.Type) -> dict[str, object]:
    if not isinstance(kind, types.IntType | types.FloatType):
        return {}
    lowest = kind.gt if kind.ge is None else kind.ge
    return {"min": lowest, "max": kind.le, "step": 1 if isinstance(kind, types.IntType) else "any"}
