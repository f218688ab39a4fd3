"""Checks that a target's output answers the stimuli that it was sent, and no others.

The judge sees only the log, so without this a target could conform by ignoring its input.
"""

from collections import Counter
from collections.abc import Sequence

from realmcheck.design.port import Run
from realmcheck.formats.log import ANSWERS, FAILURES, MONITOR_STEPS, REALM_STIMULI, STIMULI, Event
from realmcheck.targets.image import stub


def protocol_breach(stimuli: Sequence[Event], run: Run) -> tuple[int, str] | None:
    """The index of the first event that breaks the protocol, and how it does."""
    unanswered = list(reversed(stimuli))
    skips = Counter(run.skips)
    in_realm: set[int] = set()
    due: Event | None = None
    race: _Race | None = None
    for index, event in enumerate([*run.events, None]):
        if event and event.event in FAILURES:
            return None
        if race:
            if problem := race.breach(event, skipped=index in skips):
                return index, problem + (
                    f", but {run.garbled}" if run.garbled and not event else ""
                )
            race = None if race.joined else race
            continue
        if due and not (event and answers(event, due)):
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
            unanswered
            and _echoes(event, _as_raised(unanswered[-1], event, run))
            and _fits_mode(unanswered.pop(), in_realm)
        ):
            due = event if is_call(event) else None
            race = _Race(unanswered, in_realm) if event.event == "race" else None
        else:
            return index, f"the target printed {event.json_line()}, which answers no stimulus"
    if run.garbled:
        return len(run.events), f"the target printed {run.garbled}"
    return (len(run.events), f"no answer to {unanswered[-1].json_line()}") if unanswered else None


class _Race:
    """Between `race` and `join`, only the stimuli of one CPU keep their order."""

    def __init__(self, unanswered: list[Event], in_realm: set[int]) -> None:
        self.joined = False
        self._in_realm = in_realm
        self._due: dict[int, Event] = {}
        self._lanes: dict[int, list[Event]] = {}
        while unanswered and (stimulus := unanswered.pop()).event != "join":
            self._lanes.setdefault(stimulus.lane, []).append(stimulus)

    def breach(self, event: Event | None, *, skipped: bool) -> str | None:
        if skipped:
            return "the target skipped a stimulus within a race, where it must drop it in silence"
        if event is None or event.event == "join":
            self.joined = True
            left = next(filter(None, [*self._due.values(), *map(self._next, self._lanes)]), None)
            if left or event is None:
                return f"no answer to {(left or Event(event='join')).json_line()}"
            return None
        lane = event.lane
        if lane in self._due and answers(event, self._due[lane]):
            if event.event in ANSWERS:
                (self._in_realm.add if event.event == "realm" else self._in_realm.discard)(lane)
            if event.event not in MONITOR_STEPS:
                del self._due[lane]
        elif lane not in self._due and (first := self._next(lane)) and _echoes(event, first):
            self._lanes[lane].pop(0)
            self._due |= {lane: event} if is_call(event) else {}
        else:
            return f"the target printed {event.json_line()}, which answers no stimulus"
        return None

    def _next(self, lane: int) -> Event | None:
        waiting = self._lanes.get(lane, [])
        while waiting and not _fits_mode(waiting[0], self._in_realm):
            waiting.pop(0)
        return waiting[0] if waiting else None


def is_call(event: Event) -> bool:
    return event.awaits_answer or event.event == "el3_call"


def answers(event: Event, stimulus: Event) -> bool:
    expected = {*MONITOR_STEPS, "el3_return"} if stimulus.event == "el3_call" else ANSWERS
    return event.event in expected and event.cpu == stimulus.cpu


def _fits_mode(stimulus: Event, in_realm: set[int]) -> bool:
    if stimulus.event in ("call", "el3_call"):
        return stimulus.cpu not in in_realm
    return stimulus.event not in REALM_STIMULI or stimulus.cpu in in_realm


def _as_raised(stimulus: Event, echo: Event, run: Run) -> Event:
    """On an image, an abort is a real access, which meets whatever the tables have."""
    if not (run.real_aborts and stimulus.event == "realm_abort"):
        return stimulus
    if echo.event != stimulus.event and not stub.is_fetch(stimulus.esr):
        return stub.as_access(stimulus)
    is_same = stub.is_same_abort(stimulus.esr, echo.esr)
    return stimulus.model_copy(update={"esr": echo.esr}) if is_same else stimulus


def _echoes(event: Event, stimulus: Event) -> bool:
    if event is stimulus:
        return event.event in STIMULI
    if event.event != stimulus.event or event.event not in STIMULI:
        return False
    lost = {"value"} if event.fault and event.value is None else set()
    same = all(
        getattr(event, key) == getattr(stimulus, key)
        for key in stimulus.model_fields_set - lost - {"x"}
    )
    width = max(len(event.x), len(stimulus.x))
    return same and all(event.register(n) == stimulus.register(n) for n in range(width))


class Turn:
    """Follows a run as its lines come, until the last of `count` further stimuli is answered."""

    def __init__(self, run: Run, count: int) -> None:
        self._run, self._seen, self._skips = run, len(run.events), len(run.skips)
        self.left = count
        # Where the events of the last stimulus that the target has taken up begin.
        self.start = len(run.events)

    def is_answered(self) -> bool:
        events = self._run.events
        if len(self._run.skips) > self._skips:
            self.start, self._skips, self.left = len(events), self._skips + 1, self.left - 1
            return not self.left
        if len(events) == self._seen:
            return False
        self._seen, last = len(events), events[-1]
        if last.event in STIMULI:
            self.start, self.left = self._seen - 1, self.left - 1
        if self.left or last.event in FAILURES or last.event in MONITOR_STEPS:
            return False
        return not is_call(events[self.start]) or answers(last, events[self.start])
