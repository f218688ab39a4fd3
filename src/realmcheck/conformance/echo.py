"""Checks that a target's output answers the stimuli that it was sent, and no others.

The judge sees only the log, so without this a target could conform by ignoring its input.
"""

from collections import Counter
from collections.abc import Sequence

from realmcheck.conformance.lift import ANSWERS, FAILURES, awaits_answer
from realmcheck.conformance.platform import MONITOR_STEPS
from realmcheck.conformance.target import Run
from realmcheck.formats.log import REALM_STIMULI, STIMULI, Event


def protocol_breach(stimuli: Sequence[Event], run: Run) -> tuple[int, str] | None:
    """The index of the first event that breaks the protocol, and how it does."""
    unanswered = list(reversed(stimuli))
    skips = Counter(run.skips)
    in_realm: set[int] = set()
    due: Event | None = None
    for index, event in enumerate([*run.events, None]):
        if event and event.event in FAILURES:
            return None
        if due and not (event and _answers(event, due)):
            return index, f"no answer to {due.json_line()}" + (
                f", but {run.garbled}" if run.garbled else ""
            )
        for _ in range(skips[index]):
            if not unanswered or _fits_mode(unanswered.pop(), in_realm):
                return index, "the target skipped a stimulus that it could have taken"
        if event is None:
            break
        if due:
            if event.event in ANSWERS:
                (in_realm.add if event.event == "realm" else in_realm.discard)(event.cpu)
            due = due if event.event in MONITOR_STEPS else None
        elif (
            unanswered and _echoes(event, unanswered[-1]) and _fits_mode(unanswered.pop(), in_realm)
        ):
            due = event if awaits_answer(event) or event.event == "el3_call" else None
        else:
            return index, f"the target printed {event.json_line()}, which answers no stimulus"
    if run.garbled:
        return len(run.events), f"the target printed {run.garbled}"
    return (len(run.events), f"no answer to {unanswered[-1].json_line()}") if unanswered else None


def _answers(event: Event, stimulus: Event) -> bool:
    expected = {*MONITOR_STEPS, "el3_return"} if stimulus.event == "el3_call" else ANSWERS
    return event.event in expected and event.cpu == stimulus.cpu


def _fits_mode(stimulus: Event, in_realm: set[int]) -> bool:
    if stimulus.event in ("call", "el3_call"):
        return stimulus.cpu not in in_realm
    return stimulus.event not in REALM_STIMULI or stimulus.cpu in in_realm


def _echoes(event: Event, stimulus: Event) -> bool:
    if event.event != stimulus.event or event.event not in STIMULI:
        return False
    lost = {"value"} if event.fault and event.value is None else set()
    same = all(
        getattr(event, key) == getattr(stimulus, key)
        for key in stimulus.model_fields_set - lost - {"x"}
    )
    width = max(len(event.x), len(stimulus.x))
    return same and all(event.register(n) == stimulus.register(n) for n in range(width))
