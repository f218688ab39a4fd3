"""The calls of a log as they overlapped. The model takes them one at a time, which hides a race."""

from collections.abc import Sequence

from realmcheck.design.dialect import Dialect
from realmcheck.design.picture import Lane
from realmcheck.formats.log import ANSWERS, FAILURES, NO_CPU, SCHEDULING, Event, Numbered
from realmcheck.views.scenes import Scene

_MOST_SHOWN = 80
_GPT_LOCK = "the GPT's lock"


def overlapping(dialect: Dialect, events: Sequence[Numbered]) -> list[Scene]:
    """The last stretch of the log in which something happened while a call was under way."""
    stretch: list[Numbered] = []
    found: list[Numbered] = []
    busy: set[int] = set()
    is_shared = False
    for line, event in events:
        if event.event in SCHEDULING:
            continue
        if not busy:
            stretch, is_shared = [], False
        stretch.append((line, event))
        is_shared |= bool(busy - {event.lane})
        found = stretch if is_shared else found
        if event.awaits_answer or event.event == "el3_call":
            busy.add(event.lane)
        elif event.event in (*ANSWERS, *FAILURES, "el3_return"):
            busy.discard(event.lane)
    return _scenes(dialect, found)[-_MOST_SHOWN:]


def _actor(cpu: int) -> str:
    return "Accesses" if cpu == NO_CPU else f"CPU {cpu}"


def _scenes(dialect: Dialect, events: Sequence[Numbered]) -> list[Scene]:
    holders: set[int] = set()
    scenes = []
    for line, event in events:
        if event.event in ("gpt_lock", "gpt_unlock"):
            (holders.add if event.event == "gpt_lock" else holders.discard)(event.cpu)
        cpus = sorted({each.lane for _, each in events})
        lanes = tuple(_lane(cpu, event, holds_gpt=cpu in holders) for cpu in cpus)
        scenes.append(
            Scene(_actor(event.lane), f"Line {line}: {_words(dialect, event)}", (), lanes)
        )
    return scenes


def _lane(cpu: int, event: Event, *, holds_gpt: bool) -> Lane:
    """A log records a granule's lock only where a hang says who waits for it."""
    locks = [(wait, "a lock" if wait.pa is None else hex(wait.pa)) for wait in event.waits]
    holds = [*[_GPT_LOCK] * holds_gpt, *(name for wait, name in locks if wait.holder == cpu)]
    return Lane(_actor(cpu), "", tuple(holds), tuple(n for wait, n in locks if wait.cpu == cpu))


def _words(dialect: Dialect, event: Event) -> str:
    if event.event in FAILURES:
        return f"a {event.event}"
    if event.event == "realm":
        return "the Realm runs"
    words = dialect.in_words(event)
    return f"returns {words}" if event.event == "return" else words
