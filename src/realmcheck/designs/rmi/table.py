"""RMM 1.0's interface as numbers, with the commands that a manifest adds."""

import functools
import tomllib
from pathlib import Path

from realmcheck.design.catalogue import Model
from realmcheck.errors import not_among
from realmcheck.formats.interface import Command, Interface
from realmcheck.formats.manifests.reading import mistake_in

VERSION = "1.0"
# The fields of a call that Readings.tla fills from registers, and those that Answers.tla gives.
_ARGUMENTS = (
    *("rd", "rec", "target", "granule", "buffer", "descriptor", "ipa", "top"),
    *("level", "number", "size", "flags", "word"),
)
_RESULTS = (
    *("granule", "base", "top", "level", "count", "lowest", "highest"),
    *("hipas", "ripas", "response", "features"),
)


@functools.cache
def interface() -> Interface:
    text = Path(__file__).with_name(f"rmi-{VERSION}.toml").read_text()
    return Interface.model_validate(tomllib.loads(text))


def interface_of(model: Model) -> Interface:
    table = interface()
    for name, command in model.manifest.commands.items():
        if problem := _problem(table, name, command):
            raise mistake_in(model.file, ("commands", name), f"{name}: {problem}")
        table = Interface.model_validate(
            table.model_dump() | {"commands": table.commands | {name: command}}
        )
    return table


def _problem(table: Interface, name: str, command: Command) -> str | None:
    if command.caller != "agent" and not 0 < command.id < 2**32:
        return "a call needs its `id`, which has 32 bits"
    if (other := table.command_name(command.caller, command.id) if command.id else None) not in (
        None,
        name,
    ):
        return f"{other} has the same id"
    for argument in command.arguments:
        if table.field_of(argument) not in _ARGUMENTS:
            return not_among("argument", argument, _ARGUMENTS)
    return next(
        (not_among("result", r, _RESULTS) for r in command.results if r not in _RESULTS), None
    )
