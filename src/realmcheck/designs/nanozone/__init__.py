"""NanoZone: domains within a process. See docs/nanozone.md and docs/nanozone-firmware.md."""

from realmcheck.arch.c_build import c_build
from realmcheck.design.plugin import Design
from realmcheck.designs.nanozone.dialect import NanoZoneDialect
from realmcheck.designs.nanozone.narrator import NanoZoneNarrator
from realmcheck.designs.nanozone.painter import NanoZonePainter
from realmcheck.engines.c import Program
from realmcheck.errors import Undecided


def _sail_model() -> Program:
    try:
        sail = c_build()
    except Undecided as error:
        raise Undecided(
            f"not run: the Sail model decides nanozone's accesses, and {error}"
        ) from error
    return Program("", (sail.object,), (sail.include,))


DESIGN = Design(
    variables=frozenset({"nano"}),
    narrator=lambda _: NanoZoneNarrator(),
    painter=NanoZonePainter,
    dialect=NanoZoneDialect,
    linked=_sail_model,
)
