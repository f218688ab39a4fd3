"""OpenCCA's case studies: Two-GPT and the shadow GPT. See docs/opencca.md."""

from realmcheck.design.plugin import Design
from realmcheck.designs.opencca_gpts.narrator import OpenCcaGptsNarrator
from realmcheck.designs.opencca_gpts.painter import OpenCcaGptsPainter

DESIGN = Design(
    variables=frozenset({"gpts"}),
    narrator=lambda _: OpenCcaGptsNarrator(),
    painter=OpenCcaGptsPainter,
)
