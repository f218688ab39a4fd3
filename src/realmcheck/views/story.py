"""A counterexample as a numbered story: who called what, what changed, and who saw what."""

import itertools
import textwrap

from realmcheck.formats.itf import Trace
from realmcheck.formats.values import Record, Value
from realmcheck.views.delegation_narrator import DelegationNarrator
from realmcheck.views.nanozone_narrator import NanoZoneNarrator
from realmcheck.views.narration import Lenient, Narrator
from realmcheck.views.opencca_gpts_narrator import OpenCcaGptsNarrator
from realmcheck.views.opencca_narrator import OpenCcaNarrator
from realmcheck.views.portal_monitor_narrator import PortalMonitorNarrator
from realmcheck.views.portal_narrator import PortalNarrator
from realmcheck.views.rmm_narrator import RmmNarrator

WIDTH = 100

# Each by a variable of its model.
_NARRATORS = {
    "nseBits": OpenCcaNarrator(),
    "gpts": OpenCcaGptsNarrator(),
    "machine": RmmNarrator(),
    "gpt": DelegationNarrator(),
    "soc": PortalNarrator(),
    "gpis": PortalMonitorNarrator(),
    "nano": NanoZoneNarrator(),
}


def narrator_of(variables: Record) -> Narrator:
    """It goes by the variables, so that a user's copy of a model gets its narrator too."""
    return Lenient(next((n for name, n in _NARRATORS.items() if name in variables), Narrator()))


def tell(trace: Trace) -> str:
    return _told(trace, narrator_of(trace.steps[0].state))


def _told(trace: Trace, narrator: Narrator) -> str:
    set_up = sum(bool(label.get("setup")) for label in trace.labels)
    lines = [_wrapped("Left out: ", f"{step}.") for step in trace.about.get("left_out", [])]
    if trace.may_be_unreachable:
        lines.append(
            "In this state, which satisfies the inductive invariant but may be unreachable:"
        )
        lines += [_wrapped("     - ", line) for line in narrator.setting(trace.steps[0].state)]
    if set_up:
        lines.append(f"After {set_up} steps of honest set-up:")
        lines += [_wrapped("     - ", line) for line in narrator.setting(trace.steps[set_up].state)]
    events = []
    for before, after in itertools.pairwise(trace.steps[set_up:]):
        changes = "; ".join(narrator.changes(before.state, after.state))
        events.append(
            f"{narrator.step(after.label, before.state)}." + (f" So {changes}." if changes else "")
        )
    if (loop := trace.about.get("loop")) is not None:
        events.append(
            f"One more step leads back to before step {loop - set_up + 1}, and so on for ever."
            if loop < len(trace.steps) - 1
            else "Nothing further has to happen."
        )
    evidence = trace.about.get("evidence", [])
    # Every CPU of a deadlock is part of it, but one forbidden observation is enough.
    for seen in evidence if evidence and _names_cpu(evidence[0]) else evidence[:1]:
        events.append(f"{narrator.observation(seen, trace.steps[-1].state)}.")
    lines += [_wrapped(f"{number:5}. ", event) for number, event in enumerate(events, start=1)]
    statement = trace.about.get("statement", "some step is always possible")
    return "\n".join(
        [*lines, _wrapped("", f"This breaks {trace.about['invariant']}: {statement}.")]
    )


def _names_cpu(evidence: Value) -> bool:
    return isinstance(evidence, dict) and "cpu" in evidence


def _wrapped(lead: str, text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))
