"""RMM 2.0's commands with their locks. See docs/rmm2.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.rmm2_locks.telling import LockNarrator, LockPainter

DESIGN = Design(narrator=lambda _: LockNarrator(), painter=LockPainter)
