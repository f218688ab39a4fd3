"""RMM 2.0's device commands with their locks. See docs/rmm2.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.device_locks.telling import DeviceLockNarrator, DeviceLockPainter

DESIGN = Design(narrator=lambda _: DeviceLockNarrator(), painter=DeviceLockPainter)
