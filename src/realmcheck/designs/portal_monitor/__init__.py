"""PORTAL's Monitor, step by step. See docs/portal.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.portal_monitor.narrator import PortalMonitorNarrator
from realmcheck.designs.portal_monitor.painter import PortalMonitorPainter

DESIGN = Design(
    variables=frozenset({"gpis"}),
    narrator=lambda _: PortalMonitorNarrator(),
    painter=PortalMonitorPainter,
)
