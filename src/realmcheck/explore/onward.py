"""Scopes that have room for a firmware's own calls, which a check's small bounds do not."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from realmcheck import paths
from realmcheck.checks.catalogue import Model
from realmcheck.conformance.addresses import PAGE
from realmcheck.conformance.arena import arena_of
from realmcheck.conformance.nanozone import layout as nanozone
from realmcheck.conformance.platform import platform_of
from realmcheck.conformance.portal import layout as portal
from realmcheck.engines.instance import Instance
from realmcheck.errors import BadInput
from realmcheck.explore.scope import Scope
from realmcheck.formats.log import Header
from realmcheck.formats.manifest import Bound, Invariant
from realmcheck.formats.values import Record, Value, as_tla, members, pairs, set_of

_DIRECTIVES = ["INIT Init", "NEXT OnwardNext"]
_FIELD_NAME = re.compile("[a-z][A-Za-z0-9]*")
_SPARE_GRANULES = 2
# It takes any address within a page for a command's, since a small page is one word.
_ONLY_WHEN_SMALL = "WholePagesOnly"
_INDEXING = ("CPU_ON", "AFFINITY_INFO")
_FROM_THE_LOG = ("Pas", "Ipas", "Levels", "Descriptors", "RealmParams", "RecParams")


@dataclass(frozen=True)
class _Design:
    module: str
    # The operator for a request with no field given.
    blank: str
    # Those of its firmware's machine.
    bounds: dict[str, Bound]


DESIGNS = {
    portal.MODEL: _Design(
        "PortalOnward",
        "NoRequest",
        {
            "From": ["reset"],
            "Realms": list(portal.REALMS),
            "Pages": list(portal.PAGES),
            "Devices": list(portal.DEVICES),
            "QueueLength": portal.QUEUE_LENGTH,
            "Targets": [*portal.PAGES, *portal.DEVICES, "smmu", "tables"],
        },
    ),
    nanozone.MODEL: _Design(
        "NanoZoneOnward", "NoMove", {"From": ["boot"], "PimSize": nanozone.PIM_SIZE}
    ),
}


def _source(value: Value) -> str:
    """Any value as TLA+. It may come from a file, so no name is written bare."""
    if isinstance(value, list):
        return f"<<{', '.join(map(_source, value))}>>"
    if not isinstance(value, dict):
        return as_tla(value)
    if "#set" in value:
        return f"{{{', '.join(map(_source, members(value)))}}}"
    if value and all(map(_FIELD_NAME.fullmatch, value)):
        return f"[{', '.join(f'{name} |-> {_source(part)}' for name, part in value.items())}]"
    entries = [f"({_source(key)}) :> ({_source(part)})" for key, part in pairs(value)]
    return f"({' @@ '.join(entries)})" if entries else "<<>>"


def _calls(blank: str, labels: list[Record]) -> str:
    def call(label: Record) -> str:
        given = [("name", label["action"]), *pairs(label["args"])]
        return f"[{blank} EXCEPT {', '.join(f'![{as_tla(k)}] = {_source(v)}' for k, v in given)}]"

    return "{" + ",\n    ".join(dict.fromkeys(map(call, labels))) + "}"


@dataclass(frozen=True)
class _OnwardScope(Scope):
    labels: list[Record] = field(default_factory=list)
    # For `rmm`, whose sizes are then this machine's.
    header: Header | None = None

    @property
    def about(self) -> Record:
        own = {"header": json.loads(self.header.json_line())} if self.header else {"logged": True}
        return super().about | own

    @property
    def invariants(self) -> dict[str, Invariant]:
        return {name: each for name, each in super().invariants.items() if name != _ONLY_WHEN_SMALL}

    def with_settings(self, settings: Sequence[str]) -> Self:
        scope = super().with_settings(settings)
        if fixed := [name for name in scope.bounds if name not in self.bounds]:
            raise BadInput(
                f"the firmware's header fixes the sizes here, so {fixed[0]} has no effect"
            )
        return scope

    def _whole_instance(self) -> Instance:
        if self.header is None:
            design, whole = DESIGNS[self.model.name], super()._whole_instance()
            constants = whole.constants | {"Logged": _calls(design.blank, self.labels)}
            return replace(whole, module=design.module, constants=constants, directives=_DIRECTIVES)
        arena, issued = arena_of(self.header, 1), self.bounds["Issued"]
        assert isinstance(issued, list)
        values = {
            "Platform": platform_of(self.header),
            "Without": set_of(self.without),
            "Issued": set_of(name for name in issued if name not in _INDEXING),
            "Indexing": set_of(name for name in issued if name in _INDEXING),
            "EveryArgument": self.bounds["EveryArgument"],
            "Spares": set_of(
                address // PAGE for address in arena[len(arena) // 2 :][:_SPARE_GRANULES]
            ),
        }
        constants = {name: as_tla(value) for name, value in values.items()}
        bind = {name: f"Logged{name}" for name in _FROM_THE_LOG}
        return Instance(
            "RmmOnward",
            paths.MODELS / "judge",
            constants | {"Logged": _calls("NoCall", self.labels)},
            bind | {"EntryFlags": "PlainEntry", "Scripts": "NoScript"},
            directives=_DIRECTIVES,
        )


def real_size_scope(model: Model, header: Header, labels: list[Record], about: Record) -> Scope:
    small = Scope.of(model, about.get("bounds", {}), about.get("without", []))
    bounds = {name: small.bounds[name] for name in ("Issued", "EveryArgument")}
    return _OnwardScope(model, bounds, small.without, labels, header)


def design_scope(model: Model, labels: list[Record], about: Record) -> Scope:
    bounds = DESIGNS[model.name].bounds | about.get("bounds", {})
    plain = Scope.of(model, bounds, about.get("without", []))
    return _OnwardScope(model, plain.bounds, plain.without, labels)


def steps_of_design(model: Model) -> set[str]:
    """A log also has calls that the model takes for parts of these, and observations."""
    listed = model.manifest.actions_under(model.manifest.bounds)
    return {"READ", *(name.partition(".")[0] for name in listed)}
