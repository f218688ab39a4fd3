"""RMM 1.0's commands with their locks, and the races that they give. See docs/races.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.rmi.narrator import RmmNarrator
from realmcheck.designs.rmi.painter import RmmPainter
from realmcheck.designs.rmm_locks.race_suite import race_suites

DESIGN = Design(narrator=lambda _: RmmNarrator(), painter=RmmPainter, suites=race_suites)
