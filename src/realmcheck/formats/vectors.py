"""Test vectors of a Sail function, as JSON Lines.

The first line has a typical input and its result. Each further line has only what differs.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from realmcheck import paths
from realmcheck.errors import BadFile
from realmcheck.formats.output import Kind
from realmcheck.formats.values import Record, compact

FOLDER = paths.PROJECT / "traces" / "vectors"
FORMAT = "realmcheck/1"
KIND = Kind("the vectors", r'\{"vectors":"realmcheck/')
# The GPIs of plain RME, by the names that the TLA+ models and the logs use.
GPIS = {"none": 0x0, "secure": 0x8, "ns": 0x9, "root": 0xA, "realm": 0xB, "any": 0xF}

# Bits, a boolean, or the name of an enum's member.
Scalar: TypeAlias = int | bool | str
Flat: TypeAlias = dict[str, Scalar]


@dataclass(frozen=True)
class Vector:
    name: str
    input: Flat
    result: Flat


@dataclass(frozen=True)
class Vectors:
    function: str
    # The digest of the sources that they were made from.
    model: str
    typical: Vector
    others: list[Vector]

    @property
    def all(self) -> list[Vector]:
        return [self.typical, *self.others]


def file_of(function: str, folder: Path = FOLDER) -> Path:
    return folder / f"{function}.jsonl"


def encoded(values: Flat, usual: Flat | None = None) -> Record:
    return {
        name: hex(value) if type(value) is int else value
        for name, value in values.items()
        if not usual or usual[name] != value
    }


def decoded(values: Record) -> Flat:
    return {n: int(v, 16) if str(v).startswith("0x") else v for n, v in values.items()}


def _line(vector: Vector, usual: Vector | None) -> Record:
    return {
        "name": vector.name,
        "input": encoded(vector.input, usual.input if usual else None),
        "result": encoded(vector.result, usual.result if usual else None),
    }


def text_of(vectors: Vectors) -> str:
    header = {"vectors": FORMAT, "function": vectors.function, "model": vectors.model}
    lines: Iterable[Record] = [
        header | _line(vectors.typical, None),
        *(_line(vector, vectors.typical) for vector in vectors.others),
    ]
    return "".join(f"{compact(line)}\n" for line in lines)


def read_vectors(file: Path) -> Vectors:
    found: list[Vector] = []
    header: Record = {}
    for number, line in enumerate(file.read_bytes().splitlines(), start=1):
        try:
            record = json.loads(line)
            vector = Vector(record["name"], decoded(record["input"]), decoded(record["result"]))
            if not found:
                header = {key: record[key] for key in ("vectors", "function", "model")}
            elif unknown := vector.input.keys() - found[0].input.keys():
                raise ValueError(f"there is no input {min(unknown)}")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            raise BadFile(file, number, f"this is not a vector: {cause}") from error
        usual = found[0] if found else vector
        found.append(Vector(vector.name, usual.input | vector.input, usual.result | vector.result))
    if header.get("vectors") != FORMAT:
        raise BadFile(file, 1, f'expected a first line with "vectors":"{FORMAT}"')
    return Vectors(header["function"], header["model"], found[0], found[1:])
