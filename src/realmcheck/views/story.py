"""A counterexample as a numbered story: who called what, what changed, and who saw what."""

import itertools
import textwrap

from realmcheck.design.catalogue import Model
from realmcheck.formats.itf import Trace
from realmcheck.formats.values import Value
from realmcheck.views.telling import Teller

WIDTH = 100


def tell(trace: Trace, model: Model) -> str:
    narrator = Teller(model, trace.steps[0].state, trace.about.get("bounds", {}))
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
    evidence = trace.evidence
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
