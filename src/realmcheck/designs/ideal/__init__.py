"""`rmm` beside the machine that defines security. See docs/models.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.rmi.narrator import RmmNarrator
from realmcheck.designs.rmi.painter import RmmPainter

DESIGN = Design(narrator=lambda _: RmmNarrator(), painter=RmmPainter, replays_as="rmm")
