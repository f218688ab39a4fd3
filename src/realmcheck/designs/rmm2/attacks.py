"""From a trace of `rmm2` with two-entry tables to a plan, to replay an attack."""

from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Event, Header


def plan_of(trace: Trace, header: Header) -> list[Event]:
    raise NotImplementedError
