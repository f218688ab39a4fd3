"""The interface as numbers: 1.0 with the commands that a manifest adds, or an edition of 2.0."""

import functools
import tomllib
from pathlib import Path

from realmcheck.design.catalogue import Model
from realmcheck.errors import not_among
from realmcheck.formats.interface import Command, Interface
from realmcheck.formats.log import Header
from realmcheck.formats.manifests.reading import mistake_in
from realmcheck.formats.values import Record

VERSION = "1.0"
EDITIONS = Path(__file__).with_name("editions")
# The fields of a call that Readings.tla fills from registers, and those that Answers.tla gives.
_ARGUMENTS = (
    *("rd", "rec", "target", "granule", "buffer", "descriptor", "ipa", "top"),
    *("level", "number", "size", "flags", "word"),
)
_RESULTS = (
    *("granule", "base", "top", "level", "count", "lowest", "highest"),
    *("hipas", "ripas", "response", "features"),
)


def editions() -> list[str]:
    return sorted(file.stem for file in EDITIONS.glob("*.toml"))


@functools.cache
def interface(edition: str | None = None) -> Interface:
    return Interface.model_validate(_tables_of(edition))


def table_of(header: Header) -> Interface:
    """That of its edition, with the device commands if it describes devices."""
    return interface(f"devices/{header.edition}" if header.devices else header.edition)


def table_for(model: Model, header: Header) -> Interface:
    """In 1.0 the model may add commands, and in 2.0 the header decides."""
    return table_of(header) if header.edition else interface_of(model)


def _tables_of(edition: str | None) -> Record:
    if edition is None:
        files = (Path(__file__).with_name(f"{kind}-{VERSION}.toml") for kind in ("rmi", "refusals"))
        return {key: table for file in files for key, table in _read(file).items()}
    own = _read(EDITIONS / f"{edition}.toml")
    base = _tables_of(own.get("base"))
    merged = {key: base[key] | own[key] for key in base.keys() & own if isinstance(own[key], dict)}
    if "codes" in merged:
        merged["codes"] = {k: base["codes"].get(k, {}) | v for k, v in merged["codes"].items()}
    tables = base | own | merged
    kept = {n: each for n, each in tables["commands"].items() if n not in own.get("dropped", ())}
    return tables | {"commands": kept}


def _read(file: Path) -> Record:
    return tomllib.loads(file.read_text())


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
