"""RMM 1.0, each command one step. See docs/models.md and docs/conformance.md."""

from realmcheck import paths
from realmcheck.design.catalogue import Model
from realmcheck.design.plugin import Design
from realmcheck.design.port import Buildable
from realmcheck.design.suite import Suite
from realmcheck.designs.rmi.dialect import RmiDialect
from realmcheck.designs.rmi.narrator import RmmNarrator
from realmcheck.designs.rmi.painter import RmmPainter
from realmcheck.designs.rmi.real_size import RealSizeNarrator, RealSizePainter
from realmcheck.designs.rmi.table import VERSION
from realmcheck.designs.rmm import additions, onward, reference_image, suite
from realmcheck.designs.rmm.fuzzing.examples import random_moves
from realmcheck.designs.rmm.port_checks import HOOKS
from realmcheck.engines.c import Program
from realmcheck.formats.values import Record
from realmcheck.targets.builds import DEFAULT_TARGET, default_firmware


def _is_real(bounds: Record) -> bool:
    """A firmware's header fixes the sizes that a check's bounds otherwise give."""
    return "Issued" in bounds and "RootLevel" not in bounds


def _suites(model: Model) -> list[Suite]:
    return [additions.suite_of(model) if model.base else suite.suite_of(model)]


def _contrary() -> Program:
    choices = tuple(sorted(paths.CONFORMANCE.glob("firmware/contrary/*.c")))
    return default_firmware().program().plus(Program("", choices))


DESIGN = Design(
    variables=frozenset({"machine"}),
    narrator=lambda bounds: RealSizeNarrator() if _is_real(bounds) else RmmNarrator(),
    painter=lambda bounds: (RealSizePainter if _is_real(bounds) else RmmPainter)(bounds),
    dialect=RmiDialect,
    judges=lambda header: header.rmi in (None, VERSION),
    suites=_suites,
    fuzzing=random_moves,
    shows=lambda events: any(event.event == "call" for _, event in events),
    retrace=onward.retrace,
    onward=onward.onward,
    targets=[
        Buildable(
            f"{DEFAULT_TARGET}-contrary",
            "The same, with other choices where the specification leaves them",
            _contrary,
            tier="deep",
        ),
        reference_image.TARGET,
    ],
    hooks=HOOKS,
)
