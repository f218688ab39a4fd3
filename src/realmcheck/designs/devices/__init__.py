"""RMM 2.0's assignment of devices. See docs/rmm2-devices.md."""

from realmcheck.design.plugin import Design

DESIGN = Design()
