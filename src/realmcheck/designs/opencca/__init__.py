"""OpenCCA: the Realm world, emulated without RME. See docs/opencca.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.opencca.narrator import OpenCcaNarrator
from realmcheck.designs.opencca.painter import OpenCcaPainter

DESIGN = Design(
    variables=frozenset({"machine", "nseBits"}),
    narrator=lambda _: OpenCcaNarrator(),
    painter=OpenCcaPainter,
)
