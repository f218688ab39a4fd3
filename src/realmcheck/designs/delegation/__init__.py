"""EL3 moving a granule between address spaces. See docs/models.md."""

import functools

from realmcheck.design.plugin import Design
from realmcheck.designs.delegation import against_sail, gpc_suite, monitor_suite, tf_a
from realmcheck.designs.delegation.narrator import DelegationNarrator
from realmcheck.designs.delegation.painter import DelegationPainter
from realmcheck.designs.delegation.retracing import retrace
from realmcheck.targets.builds import DEFAULT_TARGET

DESIGN = Design(
    variables=frozenset({"gpt"}),
    narrator=lambda _: DelegationNarrator(),
    painter=DelegationPainter,
    suites=lambda model: (
        [] if model.base else [monitor_suite.suite_of(model), gpc_suite.suite_of(model)]
    ),
    retrace=retrace,
    shows=lambda events: all(event.event != "call" for _, event in events),
    targets=[tf_a.TARGET, tf_a.IMAGE],
    tools=[("TF-A", False, tf_a.whereabouts)],
    oracles={
        name: functools.partial(against_sail.oracle, name) for name in ("tf-a", DEFAULT_TARGET)
    },
)
