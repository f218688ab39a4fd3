"""TLA+ values, in the JSON form that the stepper speaks: ITF with plain integers.

A record is a dict, a sequence a list, a set {"#set": [...]} and a function {"#map": [[k, v], ...]}.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

Value: TypeAlias = Any
Record: TypeAlias = dict[str, Any]

_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def set_of(members: Iterable[Value]) -> Record:
    return {"#set": list(members)}


def map_of(entries: Mapping[Any, Value]) -> Record:
    return {"#map": [[key, value] for key, value in entries.items()]}


def members(value: Record) -> list[Value]:
    return list(value["#set"])


def pairs(function: Value) -> list[tuple[Value, Value]]:
    """TLC makes no difference between a function, a sequence and a record."""
    if isinstance(function, list):
        return list(enumerate(function, start=1))
    if "#map" in function:
        return [(key, value) for key, value in function["#map"]]
    return list(function.items())


def compact(value: Value) -> str:
    return _COMPACT.encode(value)


def comparable(value: Value) -> object:
    """Equal for equal values, however a tool ordered or represented them."""
    if not isinstance(value, list | dict):
        return value
    if isinstance(value, dict) and "#set" in value:
        return frozenset(map(comparable, members(value)))
    return ("function", frozenset((comparable(k), comparable(v)) for k, v in pairs(value)))


def as_tla(value: Value) -> str:
    """TLA+ source for a value. A `range` is an interval."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | str):
        return json.dumps(value)
    if isinstance(value, range):
        return f"{value.start}..{value.stop - 1}"
    if isinstance(value, list):
        return f"<<{', '.join(map(as_tla, value))}>>"
    if "#set" in value:
        return f"{{{', '.join(map(as_tla, members(value)))}}}"
    if "#map" in value or not value:
        entries = [f"{as_tla(key)} :> {as_tla(part)}" for key, part in pairs(value)]
        return f"({' @@ '.join(entries)})" if entries else "<<>>"
    return f"[{', '.join(f'{name} |-> {as_tla(field)}' for name, field in value.items())}]"
