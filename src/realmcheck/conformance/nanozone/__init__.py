"""Holds a firmware with NanoZone against the model `nanozone`. See docs/nanozone-firmware.md."""
