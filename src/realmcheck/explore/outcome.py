"""Whether an attack worked on a firmware. That is not whether the firmware conforms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from realmcheck.explore.history import Node
from realmcheck.formats.log import FAILURES, Event
from realmcheck.formats.values import Record, members, set_of

Kind: TypeAlias = Literal["succeeded", "stopped", "unfinished", "unknown"]

_NOBODY = -1
# Zero, and what the models' attacker writes.
_NO_SECRETS = (0, 0xBAD)


@dataclass
class Row:
    """Steps of the model, and what the firmware did for them."""

    title: str
    model: str
    is_set_up: bool = False
    # Whether the model's step takes effect, if the row has just one.
    works: bool | None = None
    firmware: list[str] = field(default_factory=list)
    # None stands for a stimulus that the firmware's machine had to skip.
    events: list[Event | None] = field(default_factory=list)
    diverges: bool = False
    decides: bool = False

    @property
    def is_refused(self) -> bool:
        last = self.events[-1] if self.events else Event(event="join")
        if last is None or any(event and event.fault for event in self.events[-2:]):
            return True
        return last.event in ("return", "el3_return") and last.register(0) != 0

    @property
    def has_failed(self) -> bool:
        return any(event and event.event in FAILURES for event in self.events)


@dataclass(frozen=True)
class Outcome:
    kind: Kind
    # What follows "On FIRMWARE, ".
    words: str
    row: Row | None = None


def works(label: Record) -> bool:
    result = label.get("result") or {}
    return not (members(label.get("failed", set_of([]))) or result.get("fault"))


def without_an_end(node: Node) -> Outcome | None:
    """If the steps up to this node are no whole attack."""
    if node.violation:
        return None
    end = next((later for later in node.line if later.violation), None)
    if end is None:
        return Outcome("unfinished", "no attack was run: these steps break no invariant")
    ran = f"only {node.place} of its {end.place} steps" if node.place > 0 else "none of its steps"
    return Outcome("unfinished", f"the attack was not run to its end: the firmware got {ran}")


def outcome_of(node: Node, rows: Sequence[Row], *, needs_race: bool | None = None) -> Outcome:
    """The last row is what the attacker then observes. `needs_race` is said of a divergence."""
    *steps, ending = rows
    evidence = next(iter((node.broken or {}).get(node.violation, [])), {})
    is_sound = bool(node.scope.without) and not any(row.diverges for row in rows)
    for row in steps:
        if row.diverges:
            break
        if row.works and row.is_refused and not row.is_set_up:
            return Outcome("stopped", f"the attack was stopped: it refused step {row.title}", row)
    if evidence.get("action") == "WAIT":
        if stuck := next((row for row in rows if _hangs(row)), None):
            return Outcome("succeeded", "the attack succeeded: the firmware hangs", stuck)
        return Outcome("stopped", "the attack was stopped: no deadlock", steps[-1])
    if failed := next((row for row in steps if row.has_failed), None):
        if evidence.get("action") not in ("FAULT", "ABORT") and not needs_race:
            words = f"the attack was not run to its end: it crashed or hung at step {failed.title}"
            return Outcome("unfinished", words, failed)
        return Outcome("succeeded", "the attack succeeded: the firmware crashes", failed)
    if needs_race is not None:
        if needs_race:
            words = "the attack succeeded: the race gives what no order of the calls does"
            return Outcome("succeeded", words, next(row for row in rows if row.diverges))
        return Outcome("stopped", "the attack was stopped: the race does no harm", steps[-1])
    if ending.events and (seen := _observed(evidence, rows)):
        has_worked, words = seen
        if has_worked and not is_sound:
            return Outcome("succeeded", f"the attack succeeded: {words}", ending)
        return Outcome("stopped", f"the attack was stopped: {words}", ending)
    return _by_the_judge(node, rows, is_sound=is_sound)


def _hangs(row: Row) -> bool:
    return any(event and event.event == "hang" for event in row.events)


def _observed(evidence: Record, rows: Sequence[Row]) -> tuple[bool, str] | None:
    """Whether the last row shows what the model's does, and what it shows."""
    ending = rows[-1]
    if evidence.get("action") in ("FAULT", "ABORT"):
        is_locked_out = ending.is_refused or ending.has_failed
        return is_locked_out, f"the owner's access {'fails' if is_locked_out else 'works'}"
    loads = [event for event in ending.events if event and _is_load(event)]
    value = loads[-1].value if loads and not loads[-1].fault else None
    if value is None:
        return (False, "the access is refused") if loads or ending.is_refused else None
    if not isinstance(word := evidence.get("word"), dict):
        return (True, "the access works") if evidence.get("action") == "TRESPASS" else None
    if word["owner"] != _NOBODY:
        earlier = (event for row in rows for event in row.events if event and not _is_load(event))
        is_secret = value not in _NO_SECRETS and any(value in (e.value, *e.x) for e in earlier)
        return is_secret, f"the read gives {value:#x}, {'' if is_secret else 'not '}the secret"
    if not str(word["value"]).startswith("0x"):
        return None
    is_planted = value == int(word["value"], 16)
    return is_planted, f"the read gives {value:#x}" + (
        "" if is_planted else f", not {word['value']}"
    )


def _is_load(event: Event) -> bool:
    is_stored = "write" in (event.name or event.event) or event.event == "call"
    return not is_stored and (event.value is not None or "read" in (event.name or event.event))


def _by_the_judge(node: Node, rows: Sequence[Row], *, is_sound: bool) -> Outcome:
    """Where no single answer shows it, the attack worked if its own steps are what diverges."""
    last = next(row for row in reversed(rows) if row.events or row is rows[0])
    first = next((row for row in rows if row.diverges), None)
    if is_sound:
        return Outcome("stopped", "the attack was stopped: each answer is the safe one", last)
    if first and not first.is_set_up and not first.is_refused:
        return Outcome("succeeded", f"the attack succeeded: it breaks {node.violation}", first)
    if refused := next((r for r in rows if r.works and r.is_refused and not r.is_set_up), None):
        return Outcome(
            "stopped", f"the attack was stopped: it refused step {refused.title}", refused
        )
    return Outcome("unknown", f"the attack was run, but no answer shows {node.violation}")
