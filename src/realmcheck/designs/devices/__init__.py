"""RMM 2.0's assignment of devices. See docs/rmm2-devices.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.devices.narrator import DeviceNarrator
from realmcheck.designs.devices.painter import DevicePainter

DESIGN = Design(narrator=lambda _: DeviceNarrator(), painter=DevicePainter)
