"""PORTAL: regions that Realms share with devices. See docs/portal.md and portal-firmware.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.portal.dialect import PortalDialect
from realmcheck.designs.portal.narrator import PortalNarrator
from realmcheck.designs.portal.painter import PortalPainter

DESIGN = Design(
    variables=frozenset({"soc"}),
    narrator=lambda _: PortalNarrator(),
    painter=PortalPainter,
    dialect=PortalDialect,
)
