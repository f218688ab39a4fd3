"""RMM 2.0's assignment of devices. See docs/rmm2-devices.md and docs/devices-conformance.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.devices.fuzzing import random_moves
from realmcheck.designs.devices.narrator import DeviceNarrator
from realmcheck.designs.devices.painter import DevicePainter
from realmcheck.designs.devices.suites import suites_of

DESIGN = Design(
    narrator=lambda _: DeviceNarrator(),
    painter=DevicePainter,
    suites=suites_of,
    fuzzing=random_moves,
)
