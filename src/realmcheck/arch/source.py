"""The types and signatures in the Sail sources, from which their wrappers are generated.

Outside Sail a value is flat: the bits, booleans and enums in it, under dotted names. This reads
only the forms that the project's Sail uses, and the compilers then check what is made from it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from realmcheck import paths
from realmcheck.errors import BadInput, not_among
from realmcheck.formats.vectors import Scalar

MODEL = paths.PROJECT / "models" / "sail" / "model.sail"
CLAIMS = paths.INVARIANTS / "claims.sail"

Fields: TypeAlias = list[tuple[str, str]]

_FUNCTION = re.compile(
    r"((?:^///.*\n)*)(^\$\[merged\]\n)?"
    r"^function (\w+)\(((?:[^()]|\(\d+\))*)\)\s*->[\s(]*(\w+(?:\(\d+\))?)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Leaf:
    name: str
    # bool, bits(N), or an enum.
    type: str
    # How many values it has, which are numbered from 0.
    count: int
    members: tuple[str, ...] = ()

    def number(self, value: Scalar) -> int:
        if self.members:
            if value not in self.members:
                raise BadInput(not_among(self.name, str(value), self.members))
            return self.members.index(value)
        if isinstance(value, str) or not 0 <= value < self.count:
            raise BadInput(f"{self.name} is {value!r}, which is no {self.type}")
        return value

    def value(self, number: int) -> Scalar:
        if self.members:
            return self.members[number]
        return bool(number) if self.type == "bool" else number


@dataclass(frozen=True)
class Function:
    name: str
    parameters: Fields
    result: str
    # Its comment, where that is marked with `///`.
    comment: str
    # isla is to turn its branches into one expression.
    merged: bool


def _fields(text: str) -> Fields:
    return re.findall(r"(\w+)\s*:\s*(\w+(?:\(\d+\))?)", re.sub("//.*", "", text))


def _included(file: Path) -> Iterator[Path]:
    yield file
    for name in re.findall(r'^\$include "(.*)"', file.read_text(), re.MULTILINE):
        yield from _included((file.parent / name).resolve())


class Source:
    def __init__(self, *roots: Path) -> None:
        self.roots = roots or (MODEL,)
        self.files = [file for root in self.roots for file in _included(root)]
        self._text = "\n".join(file.read_text() for file in self.files)
        self._aliases = dict(self._all(r"type (\w+) = (\S+)"))
        self._enums = {
            name: tuple(re.findall(r"\w+", re.sub("//.*", "", members)))
            for name, members in self._all(r"enum (\w+) = \{([^}]*)\}")
        }
        self._structs = {
            name: _fields(fields)
            for name, fields in re.findall(r"\bstruct (\w+) = \{([^}]*)\}", self._code)
        }
        self._structs |= {
            name: [("bits", bits)] for name, bits in self._all(r"bitfield (\w+) : (\S+)")
        }
        self.functions = {
            name: Function(
                name, _fields(parameters), result, comment.replace("/// ", "").strip(), bool(merged)
            )
            for comment, merged, name, parameters, result in _FUNCTION.findall(self._text)
        }
        # A property that was passed over here would never be proved.
        for name in re.findall(r"\bfunction\s+(\w+)", self._code):
            if name not in self.functions:
                raise BadInput(
                    f"cannot read the Sail function {name}; "
                    f"start a line with `function {name}(ARGUMENT : TYPE, ...) -> TYPE`"
                )

    @cached_property
    def _code(self) -> str:
        return re.sub("//.*", "", self._text)

    def _all(self, pattern: str) -> list[tuple[str, str]]:
        return re.findall(f"^{pattern}", self._code, re.MULTILINE)

    @cached_property
    def digest(self) -> str:
        return paths.digest(self.files)

    def leaves(self, fields: Iterable[tuple[str, str]]) -> list[Leaf]:
        found = []
        for name, written in fields:
            kind = self._aliases.get(written, written)
            if kind in self._structs:
                found += self.leaves((f"{name}.{field}", t) for field, t in self._structs[kind])
            elif members := self._enums.get(kind):
                found.append(Leaf(name, kind, len(members), members))
            else:
                width = 1 if kind == "bool" else int(kind.removeprefix("bits(").removesuffix(")"))
                found.append(Leaf(name, kind, 1 << width))
        return found

    def inputs(self, function: str) -> list[Leaf]:
        return self.leaves(self.functions[function].parameters)

    def outputs(self, function: str) -> list[Leaf]:
        return self.leaves([("result", self.functions[function].result)])

    def arguments(
        self,
        function: str,
        scalar: Callable[[str], str],
        struct: Callable[[str, Fields], str],
    ) -> str:
        """The text of a call's arguments, in a language that has these two forms."""

        def built(name: str, kind: str) -> str:
            if kind not in self._structs:
                return scalar(name)
            return struct(kind, [(f, built(f"{name}.{f}", t)) for f, t in self._structs[kind]])

        return ", ".join(built(name, kind) for name, kind in self.functions[function].parameters)
