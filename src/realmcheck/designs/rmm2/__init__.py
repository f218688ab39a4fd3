"""RMM 2.0. See docs/rmm2.md and docs/rmm2-conformance.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.rmi.table import editions, interface
from realmcheck.designs.rmm2.dialect import Rmi2Dialect
from realmcheck.designs.rmm2.fuzzing import random_moves
from realmcheck.designs.rmm2.narrator import Rmm2Narrator
from realmcheck.designs.rmm2.painter import Rmm2Painter
from realmcheck.designs.rmm2.port_checks import HOOKS
from realmcheck.designs.rmm2.suites import suites_of
from realmcheck.formats.log import Header


def _judges(header: Header) -> bool:
    return header.edition in editions() and interface(header.edition).version == header.rmi


DESIGN = Design(
    narrator=lambda _: Rmm2Narrator(),
    painter=Rmm2Painter,
    dialect=Rmi2Dialect,
    judges=_judges,
    suites=suites_of,
    fuzzing=random_moves,
    hooks=HOOKS,
)
