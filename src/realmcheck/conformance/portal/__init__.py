"""Holds a firmware with PORTAL against the model `portal`. See docs/portal-firmware.md."""
