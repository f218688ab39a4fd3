"""An interface as numbers: function identifiers, registers, layouts and failure conditions."""

import functools
import re
from typing import Literal

from pydantic import BaseModel

from realmcheck.formats.manifests.table import Table

# A function identifier is the low half of x0, less the hint that SVE state need not be kept.
SVE_HINT = 1 << 16
FUNCTION_BITS = 0xFFFF_FFFF & ~SVE_HINT


class Command(Table):
    # An agent has none: its stimulus has its name, in lower case.
    id: int = 0
    # The 32-bit form of a PSCI call.
    short_id: int | None = None
    caller: Literal["host", "realm", "agent"] = "host"
    arguments: list[str] = []
    results: list[str] = []
    conditions: list[str] = []
    further: list[str] = []
    orderings: list[str] = []
    never_alone: dict[str, str] = {}

    @property
    def ids(self) -> list[int]:
        return [self.id, self.short_id] if self.short_id else [self.id]

    @property
    def pairs(self) -> list[str]:
        sides = (ordering.partition("<") for ordering in self.orderings)
        return [
            f"{a} < {b}" for first, _, then in sides for a in first.split() for b in then.split()
        ]

    @property
    def is_psci(self) -> bool:
        return self.id & 0xBFFF_FFE0 == 0x8400_0000


class SystemRegister(BaseModel):
    encoding: tuple[int, int, int, int, int]
    kept: int = 0

    @property
    def syndrome(self) -> int:
        """Its bits in the syndrome of a trapped access."""
        op0, op1, crn, crm, op2 = self.encoding
        return op0 << 20 | op2 << 17 | op1 << 14 | crn << 10 | crm << 1


class Interface(BaseModel):
    smccc_version: int
    fields: dict[str, str]
    codes: dict[str, dict[str, int]]
    features: dict[str, tuple[int, int]]
    offsets: dict[str, int]
    sizes: dict[str, int]
    system_registers: dict[str, SystemRegister]
    unreachable: dict[str, str]
    commands: dict[str, Command]
    # Where the specification has each command, and each failure condition in words.
    sections: dict[str, str] = {}
    refusals: dict[str, str] = {}
    token_tag: int = 399
    # The rest is an edition's. designs/rmi/editions explains each.
    version: str = "1.0"
    module: str = "RealSize"
    replaced: dict[str, str] = {}
    bits: dict[str, tuple[int, int]] = {}
    unmodelled: dict[str, list[tuple[int, int]]] = {}
    renumbered: dict[str, str] = {}

    @functools.cached_property
    def _names(self) -> dict[tuple[str, int], str]:
        return {(c.caller, i): name for name, c in self.commands.items() for i in c.ids}

    def command_name(self, caller: str, function_id: int) -> str | None:
        return self._names.get((caller, function_id & FUNCTION_BITS))

    def called_by(self, caller: str) -> list[str]:
        return [name for name, command in self.commands.items() if command.caller == caller]

    def field_of(self, argument: str) -> str:
        return self.fields.get(argument, argument)

    def feature(self, register: int, name: str) -> int:
        low, width = self.features[name]
        return (register >> low) & ((1 << width) - 1)

    def extracted(self, word: int, name: str) -> int:
        low, width = self.bits[name]
        return (word >> low) & ((1 << width) - 1)

    def packed(self, **fields: int) -> int:
        return sum(value << self.bits[name][0] for name, value in fields.items())

    def unmodelled_part(self, function_id: int) -> str | None:
        """What a function belongs to, if the interface has it and the model does not."""
        function = function_id & FUNCTION_BITS
        if any(self.command_name(caller, function) for caller in ("host", "realm")):
            return None
        spans = ((part, span) for part, spans in self.unmodelled.items() for span in spans)
        return next((part for part, (first, last) in spans if first <= function <= last), None)

    def code_name(self, kind: str, code: int) -> str | None:
        return next((name for name, value in self.codes[kind].items() if value == code), None)

    def why_unreachable(self, name: str) -> str | None:
        reasons = (why for pattern, why in self.unreachable.items() if re.fullmatch(pattern, name))
        return next(reasons, None)

    @property
    def conditions(self) -> list[str]:
        """Those that a trace can reach."""
        names = (f"{n}.{c}" for n, of in self.commands.items() for c in of.conditions + of.further)
        return [name for name in names if not self.why_unreachable(name)]

    @property
    def orderings(self) -> list[str]:
        """Those that a trace can reach."""
        names = (f"{n}.{pair}" for n, command in self.commands.items() for pair in command.pairs)
        return [name for name in names if not self.why_unreachable(name)]


def coverage_of(command: str, failed: list[str], outranked: list[str]) -> list[str]:
    """What one call shows: its success, or each condition and each ordering that held."""
    orderings = [f"{first} < {second}" for first in failed for second in outranked]
    return [f"{command}.{name}" for name in (*failed, *orderings)] or [command]
