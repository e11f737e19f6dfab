"""An answer to one of a plan's questions: what it adds to the settings, and its line for the settings file.

TOML allows a key once, so a line such as `exclude = ["acme"]` cannot be pasted into a file that has that key. Each
answer therefore has a key of its own, `answer."name acme" = { exclude = ["acme"] }`, and is added on reading.
"""

from typing import Any

import msgspec

KEY = "answer"
# In `groups`, this before a keyword stands for it and all that the plan puts on one page with it.
LIKE = "like: "
# And this for the keyword alone. A bare keyword also draws in those like it that have no page of their own.
ONLY = "only: "

Texts = tuple[str, ...]


class Answer(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Entries for the settings of these names."""

    brand: Texts = ()
    not_brand: Texts = ()
    exclude: Texts = ()
    include: Texts = ()
    apart: tuple[tuple[str, str], ...] = ()
    groups: dict[str, Texts] = {}


def keyword_of(member: str) -> str:
    """Of an entry in `groups`."""
    return member.removeprefix(LIKE).removeprefix(ONLY)


def answer_line(label: str, answer: Answer) -> str:
    return f"{KEY}.{_toml(label)} = {_toml(msgspec.to_builtins(answer))}"


def read_line(line: str) -> Answer:
    [answer] = taken_from(msgspec.toml.decode(line))
    return answer


def taken_from(values: dict[str, Any]) -> list[Answer]:
    """Removes the answers from a settings file's values. To TOML, a line pasted below `[groups]` is part of that."""
    found, groups = [values.pop(KEY, {})], values.get("groups")
    if isinstance(groups, dict) and isinstance(groups.get(KEY), dict):
        found.append(groups.pop(KEY))
    tables = (msgspec.convert({KEY: table}, _Answers).answer for table in found)
    return [answer for table in tables for answer in table.values()]


class _Answers(msgspec.Struct):
    """So that an error names the key."""

    answer: dict[str, Answer]


def added(settings: msgspec.Struct, answer: Answer) -> dict[str, Any]:
    """Those settings that an answer can change, with its entries."""

    def joined(old: tuple[Any, ...], new: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(dict.fromkeys([*old, *new]))

    values = msgspec.structs.asdict(settings)
    groups = {page: joined(values["groups"].get(page, ()), members) for page, members in answer.groups.items()}
    return {name: joined(values[name], new) for name, new in _lists(answer).items()} | {
        "groups": values["groups"] | groups
    }


def removed(settings: msgspec.Struct, answer: Answer) -> dict[str, Any]:
    """The same, without them."""

    def rest(old: tuple[Any, ...], gone: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(entry for entry in old if entry not in gone)

    values = msgspec.structs.asdict(settings)
    groups = {page: rest(members, answer.groups.get(page, ())) for page, members in values["groups"].items()}
    kept = {page: members for page, members in groups.items() if members or page not in answer.groups}
    return {name: rest(values[name], gone) for name, gone in _lists(answer).items()} | {"groups": kept}


def _lists(answer: Answer) -> dict[str, tuple[Any, ...]]:
    return {name: entries for name, entries in msgspec.structs.asdict(answer).items() if name != "groups"}


def _toml(value: Any, top: bool = True) -> str:
    """On one line, which TOML libraries do not offer. What does not print is escaped, and so survives a terminal."""
    if isinstance(value, dict):
        pairs = (f"{key if top else _toml(key)} = {_toml(entry, top=False)}" for key, entry in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, str):
        escaped = value.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + "".join(sign if sign.isprintable() else f"\\U{ord(sign):08X}" for sign in escaped) + '"'
    return f"[{', '.join(map(_toml, value))}]"
