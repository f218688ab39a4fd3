"""Values as ITF has them, with the types that Apalache's reader requires.

TLC is untyped, so a type is worked out from all the values that one place in the state takes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from realmcheck.formats.values import Record, Value, pairs

# A type, and each value in the form that goes with it.
Typed: TypeAlias = tuple[str, list[Value]]

_TAG = "Either"
_OUR_TAG = re.compile(rf"{_TAG}\d+")
_FIELD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_UNINTERPRETED = re.compile(r"[a-zA-Z0-9_]+_OF_([A-Z_][A-Z0-9_]*)")


def decoded(fields: Record) -> Value:
    """An object of ITF, whose parts are decoded already."""
    if "#bigint" in fields:
        return int(fields["#bigint"])
    if fields.keys() == {"tag", "value"} and _OUR_TAG.fullmatch(str(fields["tag"])):
        return fields["value"]
    return fields.get("#tup", fields)


def typed(values: Sequence[Value]) -> Typed:
    """Values of different types, such as a granule's name and -1 for none, become variants."""
    shapes = _shapes(values)
    if len(set(shapes)) <= 1:
        return _alike(next(iter(shapes), "Int"), values)
    places = defaultdict(list)
    for index, shape in enumerate(shapes):
        places[shape].append(index)
    cases, encoded = [], list(values)
    for number, shape in enumerate(sorted(places), start=1):
        type_, parts = _alike(shape, [values[index] for index in places[shape]])
        cases.append(f"{_TAG}{number}({type_})")
        for index, part in zip(places[shape], parts, strict=True):
            encoded[index] = {"tag": f"{_TAG}{number}", "value": part}
    return " | ".join(cases), encoded


def _shapes(values: Sequence[Value]) -> list[str]:
    """To TLC, a function from 1..n is a sequence."""
    shapes = list(map(_shape, values))
    return ["map" if shape == "list" else shape for shape in shapes] if "map" in shapes else shapes


def _shape(value: Value) -> str:
    if isinstance(value, int):
        return "Bool" if isinstance(value, bool) else "Int"
    if isinstance(value, str):
        return named[1] if (named := _UNINTERPRETED.fullmatch(value)) else "Str"
    if isinstance(value, list):
        return "list"
    if "#set" in value:
        return "set"
    return f"record {sorted(value)}" if value and all(map(_FIELD.fullmatch, value)) else "map"


def _alike(shape: str, values: Sequence[Value]) -> Typed:
    if shape == "Int":
        return shape, [{"#bigint": str(value)} for value in values]
    if shape == "list":
        return _lists(values)
    if shape == "set":
        type_, sets = _pooled([value["#set"] for value in values])
        return f"Set({type_})", [{"#set": each} for each in sets]
    if shape == "map":
        entries = list(map(pairs, values))
        key_type, keys = _pooled([[key for key, _ in each] for each in entries])
        image_type, images = _pooled([[image for _, image in each] for each in entries])
        maps = (
            [[*pair] for pair in zip(*both, strict=True)] for both in zip(keys, images, strict=True)
        )
        # Each needless parenthesis multiplies the time that Apalache takes to parse a type.
        domain = f"({key_type})" if "->" in key_type else key_type
        return f"{domain} -> {image_type}", [{"#map": each} for each in maps]
    if shape.startswith("record"):
        types, records = columns(values)
        return f"{{ {', '.join(f'{name}: {t}' for name, t in types.items())} }}", records
    return shape, list(values)


def columns(records: Sequence[Record]) -> tuple[dict[str, str], list[Record]]:
    """The type of each field, and the records. All have the fields of the first."""
    fields = {name: typed([record[name] for record in records]) for name in records[0]}
    rows = [{name: parts[n] for name, (_, parts) in fields.items()} for n in range(len(records))]
    return {name: type_ for name, (type_, _) in fields.items()}, rows


def _lists(values: Sequence[list[Value]]) -> Typed:
    is_mixed = len(set(_shapes([item for value in values for item in value]))) > 1
    if is_mixed and len(set(map(len, values))) == 1:
        types, items = zip(*map(typed, zip(*values, strict=True)), strict=True)
        return f"<<{', '.join(types)}>>", [{"#tup": [*each]} for each in zip(*items, strict=True)]
    type_, lists = _pooled(values)
    return f"Seq({type_})", list(lists)


def _pooled(groups: Sequence[list[Value]]) -> tuple[str, Iterator[list[Value]]]:
    type_, encoded = typed([item for group in groups for item in group])
    items = iter(encoded)
    return type_, ([next(items) for _ in group] for group in groups)
