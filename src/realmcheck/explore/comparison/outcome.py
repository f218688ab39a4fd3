"""Whether an attack worked on a firmware. That is not whether the firmware conforms."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from realmcheck.design.narration import NOBODY, failed_conditions
from realmcheck.explore.guide import Guide
from realmcheck.explore.history import Node
from realmcheck.formats.itf import Step
from realmcheck.formats.log import FAILURES, Event
from realmcheck.formats.values import Record

Kind: TypeAlias = Literal["succeeded", "stopped", "unfinished", "unknown"]

_LOCKOUTS = ("FAULT", "ABORT")
# Zero, and what the models' attacker writes.
_NO_SECRETS = (0, 0xBAD)


@dataclass(eq=False)
class Row:
    """Steps of the model, and what the firmware did for them."""

    title: str
    model: str
    is_set_up: bool = False
    # Whether the model with every safeguard on first refuses the attack here.
    is_barred: bool = False
    firmware: list[str] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    diverges: bool = False
    decides: bool = False

    @property
    def has_failed(self) -> bool:
        return any(event.event in FAILURES for event in self.events)


@dataclass(frozen=True)
class Outcome:
    kind: Kind
    # What follows "On FIRMWARE, ".
    words: str
    row: Row | None = None


def without_an_end(node: Node) -> Outcome | None:
    """If the steps up to this node are no whole attack."""
    if node.violation:
        return None
    end = next((later for later in node.line if later.violation), None)
    if end is None:
        return Outcome("unfinished", "no attack was run: these steps break no invariant")
    ran = f"only {node.place} of its {end.place} steps" if node.place > 0 else "none of its steps"
    return Outcome("unfinished", f"the attack was not run to its end: the firmware got {ran}")


def barred_step(node: Node) -> int | None:
    """The index of the first step that does not work with every safeguard on."""
    if not node.scope.without:
        return None
    safe, steps = node.scope.switched(node.scope.without, on=True), [n.step for n in node.path]
    with Guide(safe.instance(), safe) as guide:
        followed = [step for _, step in guide.follow_from_start(steps)]
    pairs = itertools.zip_longest(steps[1:], followed[1:])
    return next((n for n, (a, b) in enumerate(pairs) if not b or _works(a) > _works(b)), None)


def _works(step: Step) -> bool:
    result = step.label.get("result")
    return not (failed_conditions(step.label) or (isinstance(result, dict) and result.get("fault")))


def _succeeded(words: str, row: Row) -> Outcome:
    return Outcome("succeeded", f"the attack succeeded: {words}", row)


def _stopped(words: str, row: Row) -> Outcome:
    return Outcome("stopped", f"the attack was stopped: {words}", row)


def outcome_of(
    node: Node, rows: Sequence[Row], *, has_leaked: bool, needs_race: bool | None
) -> Outcome:
    """The last row is what the attacker then observes. `needs_race` is said of a divergence.

    "Stopped" needs an answer that shows it. A firmware that merely differs may be worse off.
    """
    *steps, ending = rows
    evidence = next(iter((node.broken or {}).get(node.violation, [])), {})
    first = next((row for row in rows if row.diverges), None)
    if needs_race is not None:
        return _of_race(rows, evidence, needs_race=needs_race)
    barred = next((row for row in steps if row.is_barred), None)
    if (
        barred
        and not barred.is_set_up
        and not any(row.diverges for row in rows[: rows.index(barred) + 1])
    ):
        return _stopped(f"step {barred.title} does not work", barred)
    if failed := next((row for row in rows if row.has_failed), None):
        if evidence.get("action") in (*_LOCKOUTS, "WAIT"):
            return _succeeded("the firmware crashes or hangs", failed)
        words = f"the attack was not run to its end: the firmware fails at step {failed.title}"
        return Outcome("unfinished", words, failed)
    has_worked, words = _observed(evidence, rows)
    if not first and node.scope.without:
        return _stopped(words if has_worked is False else "each answer is the safe one", ending)
    if has_worked or has_leaked:
        return _succeeded(words if has_worked else "the secret arrives", ending)
    if has_worked is False:
        return _stopped(words, ending)
    if first and first in (barred, ending):
        return _succeeded(f"it breaks {node.violation}", first)
    return Outcome(
        "unknown", f"the attack was run, but no answer shows whether it breaks {node.violation}"
    )


def _of_race(rows: Sequence[Row], evidence: Record, *, needs_race: bool) -> Outcome:
    if evidence.get("action") == "WAIT":
        hanging = (row for row in rows if any(event.event == "hang" for event in row.events))
        stuck = next(hanging, None)
        return (
            _succeeded("the firmware hangs", stuck) if stuck else _stopped("no deadlock", rows[-2])
        )
    if needs_race:
        first = next(row for row in rows if row.diverges)
        return _succeeded("the race gives what no order of its calls does", first)
    return _stopped("the race does no harm", rows[-2])


def _observed(evidence: Record, rows: Sequence[Row]) -> tuple[bool | None, str]:
    """Whether the last row shows what the model's does, if it tells, and what it shows."""
    events = rows[-1].events
    if evidence.get("action") in _LOCKOUTS and events:
        is_locked_out = any(event.fault for event in events)
        return is_locked_out, f"the owner's access {'fails' if is_locked_out else 'works'}"
    loads = list(filter(_is_load, events))
    values = [load.value for load in loads if load.value is not None and not load.fault]
    if not values:
        return (False, "the access is refused") if any(e.fault for e in loads) else (None, "")
    if evidence.get("action") == "TRESPASS":
        return True, "the access works"
    if not isinstance(word := evidence.get("word"), dict):
        return None, ""
    if word["owner"] != NOBODY:
        earlier = [event for row in rows for event in row.events if not _is_load(event)]
        for value in (value for value in values if value not in _NO_SECRETS):
            if any(value in (event.value, *event.x) for event in earlier):
                return True, f"the read gives {value:#x}, the secret"
    elif word["value"] in map(hex, values):
        return True, f"the read gives {word['value']}"
    # A design may give its words other values, but zero is zero in all of them.
    return (None, "") if any(values) else (False, "the read gives 0x0")


def _is_load(event: Event) -> bool:
    is_stored = "write" in (event.name or event.event) or event.event == "call"
    return not is_stored and (event.value is not None or "read" in (event.name or event.event))
