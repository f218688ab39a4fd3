"""Firmware as a design sees it: how to build it, what it prints, and the tests of its port."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from realmcheck.engines.c import Program
from realmcheck.errors import BadInput
from realmcheck.formats.log import Event, Header
from realmcheck.formats.manifests.table import Tier

SKIP = '{"control":"skip"}\n'


@dataclass
class Run:
    """What a target made of one trace."""

    events: list[Event] = field(default_factory=list)
    # For each stimulus that it skipped, how many events it had printed by then.
    skips: list[int] = field(default_factory=list)
    # Its own complaint about a stimulus.
    error: str | None = None
    # What it printed that the protocol does not allow.
    garbled: str | None = None
    diagnostics: str = ""
    # All that it printed, as it printed it.
    lines: list[str] = field(default_factory=list)
    # After a race without a schedule: how many it ran, and whether those were all.
    schedules: int = 0
    exhausted: bool = False
    # How long the target took, unless that was for many schedules.
    seconds: float = 0.0
    # Whether real hardware raised its aborts, and so chose their level.
    real_aborts: bool = False

    def outcomes(self) -> list["Run"]:
        """Of a race without a schedule: each outcome, as the run that its schedule gives."""
        starts = [index for index, event in enumerate(self.events) if event.event == "race"]
        if not starts:
            return [self]
        return [
            self._outcome(starts[0], start, end)
            for start, end in itertools.pairwise([*starts, len(self.events)])
        ]

    def _outcome(self, shared: int, start: int, end: int) -> "Run":
        events = self.events[:shared] + self.events[start:end]
        skips = [at for at in self.skips if at <= shared]
        skips += [at - start + shared for at in self.skips if start < at <= end]
        lines = [event.json_line() + "\n" for event in events]
        for at in reversed(skips):
            lines.insert(at, SKIP)
        return replace(self, events=events, skips=skips, lines=lines)


class Runner(Protocol):
    header: Header

    def run(self, stimuli: Sequence[Event]) -> Run: ...


def _no_program() -> Program:
    raise BadInput("this target is a firmware image, and no program for this machine")


@dataclass(frozen=True)
class Buildable:
    """A target that is built on first use."""

    name: str
    summary: str
    program: Callable[[], Program] = _no_program
    # Safeguards that are left out of it.
    without: Sequence[str] = ()
    # From which tier on `verify` replays on it, and whether with that tier's races.
    tier: Tier | None = None
    races: bool = False
    # Whether the quick tier can do without it, where its sources cannot be had.
    is_optional: Callable[[], bool] = lambda: False
    # An image has this in place of a `program`.
    command: Callable[[], list[str]] | None = None
    # The departures of a firmware below it, which is not what it is there to test.
    allow: Sequence[str] = ()


class Fault(Exception):
    """What a target did that a sound port would not."""


@dataclass(frozen=True)
class Hook:
    name: str
    # Raises Fault.
    test: Callable[[Runner], None]
    cure: str
    # The hooks that its test relies on, and the events that it needs in the header.
    after: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
