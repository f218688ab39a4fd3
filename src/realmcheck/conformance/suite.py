"""What a suite is. Each is listed in suites.py, and `generate` and `replay` do the rest."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from realmcheck.conformance.judge import Referee
from realmcheck.conformance.reproducers import Reproducers
from realmcheck.conformance.target import Target
from realmcheck.engines.search import Progress
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import Event, Header, Numbered
from realmcheck.formats.results import Result


class BadStep(Exception):
    """Lowering met one of CAUSES in a trace's state of this number."""

    CAUSES = (LookupError, TypeError, AttributeError, ValueError)

    def __init__(self, state: int, cause: Exception) -> None:
        self.state, self.cause = state, cause


class StartJudge(Protocol):
    def __call__(
        self, header: Header, *, long_logs: bool = False
    ) -> AbstractContextManager[Referee]: ...


@dataclass(frozen=True, kw_only=True)
class Suite:
    # The suite's name, and the `model` of its traces.
    model: str
    # It is offered only to targets whose header has this `design`.
    design: str | None = None
    # It is left out of `replay` and `generate` unless it is asked for.
    on_request: bool = False
    takes: Callable[[Header], bool]
    # What a header may leave out, though the suite then tests less.
    hooks: Sequence[str] = ()
    # Its traces are named MODEL-NUMBER..., and are kept in the cache.
    generate: Callable[[Header, Progress], Iterable[Trace]]
    # Whether another header needs other traces.
    sized_by_header: bool = True
    # What the traces depend on, besides the TLA+ and the packages `conformance` and `formats`.
    sources: Callable[[], Iterable[Path]] = tuple
    # Raises Undecided for a trace that the target cannot run.
    stimuli: Callable[[Trace, Header], Iterable[Event]]
    # What coverage is counted against: names that the judge puts in `Tally.hit`.
    conditions: Callable[[Header], list[str]]
    # By default Judge.tla. The judge of a design also validates that design's logs.
    judge: StartJudge | None = None
    # What came of a divergence, such as a secret read, told from the trace's whole log.
    consequence: Callable[[Sequence[Numbered]], str | None] = lambda _: None
    # Adds to `generate`'s result what the traces cover.
    describe: Callable[[list[Trace], Header, Result], None] = lambda *_: None
    # In place of running each trace once: takes the target, its judge and the traces.
    replay: Callable[[Target, Referee, list[Path], Reproducers, Progress], Result] | None = None
