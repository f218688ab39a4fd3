"""What a command found: the objects of `--json`, and the exit status."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from realmcheck.formats.itf import Trace
from realmcheck.formats.values import Record

Verdict: TypeAlias = Literal["holds", "violated", "conforms", "diverges", "undecided"]

# Among what a log has hit, this comes before the name of an allowance.
ALLOWED = "allowed "

_ALSO_TOLD = 4


class Finding(BaseModel):
    """The divergences that have one cause."""

    cause: str
    explanation: str
    # A log, minimal unless known, the line of it that the model refuses, and its number of stimuli.
    trace: Path
    line: int
    steps: int
    # The traces that show it, and its other symptoms.
    traces: list[str] = []
    also: list[str] = []
    # One for each way in which it showed, and one for each place in the traces.
    fingerprints: list[str]
    places: list[str] = Field(default=[], exclude=True)
    known: bool | None = None
    # As FILE:LINES, what its reproducer runs and conforming traces seldom do.
    suspects: list[str] | None = None

    def __str__(self) -> str:
        count = f"{len(self.traces)} traces" if len(self.traces) > 1 else "1 trace"
        lines = [self.explanation, *(f"also:    {symptom}" for symptom in self.also[:_ALSO_TOLD])]
        lines += [f"also:    {len(rest)} more" for rest in [self.also[_ALSO_TOLD:]] if rest]
        lines += [f"look at: {place}" for place in self.suspects or []]
        lines += [f"minimal: {self.trace}, {self.steps} steps"]
        return "\n".join([f"{self.cause} ({count})", textwrap.indent("\n".join(lines), "  ")])


class Consequence(BaseModel):
    """What came of a divergence later in the trace, whose whole log is `trace`."""

    text: str
    trace: Path


class ProofFigures(BaseModel):
    """What a proof by Z3 covers, and what it rests on."""

    implies: list[str]
    # The constants that may have any value, and the bounds that it keeps.
    any: list[str]
    fixed: list[str]
    # Each definition that stands for another, by the other's name.
    replaced: dict[str, str]
    queries: int
    # The actions for which TLC has confirmed a step that changes the state.
    witnesses: list[str]


class Result(BaseModel):
    name: str
    verdict: Verdict
    seconds: float = 0.0
    # Why the verdict is undecided, a divergence, or not what the manifest pins.
    reason: str | None = None

    model: str | None = None
    engine: str | None = None
    bounds: Record | None = None
    assumptions: list[str] | None = None
    expected: Verdict | None = None
    distinct_states: int | None = None
    safeguard: str | None = None
    invariant: str | None = None
    steps: int | None = None
    trace: Path | None = None
    # Of a hunt, or a search that was cut short: the steps to its deepest state.
    depth: int | None = None
    # Of random walks: how many were made, and the seed that found a violation.
    walks: int | None = None
    seed: int | None = None
    # True if all of them were made, and found nothing. That is as expected, yet decides nothing.
    sampled: bool | None = None
    # Of a hunt: the states that it saw, and the actions and branches (FILE:LINE) never taken.
    states: int | None = None
    unreached_actions: list[str] | None = None
    unreached_branches: list[str] | None = None
    # Of a proof by induction: its obligations if all are met, or else one that is not.
    obligations: list[str] | None = None
    unmet: str | None = None
    proof: ProofFigures | None = None

    line: int | None = None
    traces: int | None = None
    calls: int | None = None
    # Of races: how many schedules were run, and how many distinct logs they gave.
    schedules: int | None = None
    outcomes: int | None = None
    # Traces or vectors that could not be run.
    not_run: int | None = None
    # Of those, how many no firmware image can run, by the reason.
    not_run_because: dict[str, int] | None = None
    # What the target does not offer, and so was not tested, unless the user has accepted that.
    untested: list[str] | None = None
    # Optional events that the target lacks, and that its verdict is not about.
    not_offered: list[str] | None = None
    unjudged: int | None = None
    allowances_needed: list[str] | None = None
    # The keys of a log that were taken for the user's own.
    ignored_keys: list[str] | None = None
    # Of a console capture: how many lines have no event, and its last if that ends within one.
    passed_over: int | None = None
    cut_line: int | None = None
    conditions_hit: int | None = None
    conditions_total: int | None = None
    orderings_hit: int | None = None
    orderings_total: int | None = None
    # Orderings too.
    conditions_missed: list[str] | None = None

    divergences: list[Finding] | None = None
    consequences: list[Consequence] | None = None
    # Beside divergences, the traces that could not be judged.
    undecided: list[str] | None = None
    # Against a file of known divergences.
    coverage_lost: list[str] | None = None
    known_not_seen: list[str] | None = None

    # True for work that was not run and that the command can do without. It is no pass, and
    # no failure either.
    optional: bool | None = None

    # The verdict is the expected one, but its state count, invariant or length is not.
    off_pin: bool = Field(default=False, exclude=True)
    # Of a replay: equal for equal stimuli.
    traces_digest: str = Field(default="", exclude=True)
    bad_input: bool = Field(default=False, exclude=True)
    # The actions that the walks of one seed never took.
    unfired: list[str] = Field(default=[], exclude=True)
    counterexample: Trace | None = Field(default=None, exclude=True)
    # That of the model which was checked.
    manifest: Path | None = Field(default=None, exclude=True)

    def count_coverage(self, wanted: list[str], hit: set[str]) -> None:
        """Each of `wanted` is COMMAND.condition, or an ordering: COMMAND.first < second."""
        orderings = [name for name in wanted if "<" in name]
        conditions = [name for name in wanted if "<" not in name]
        self.conditions_hit, self.conditions_total = len(hit & set(conditions)), len(conditions)
        if orderings:
            self.orderings_hit, self.orderings_total = len(hit & set(orderings)), len(orderings)
        self.conditions_missed = [name for name in wanted if name not in hit]
        needed = (name.removeprefix(ALLOWED) for name in hit if name.startswith(ALLOWED))
        self.allowances_needed = sorted(needed) or None

    def diverge(self, findings: list[Finding]) -> None:
        first = findings[0]
        self.verdict, self.divergences = "diverges", findings
        self.reason = "\n".join(map(str, findings))
        self.steps, self.line, self.trace = first.steps, first.line, first.trace

    def lose_coverage(self, lost: Iterable[str]) -> None:
        self.coverage_lost = [*(self.coverage_lost or []), *lost] or None

    def withhold_pass(self) -> None:
        """If something was left untested."""
        if self.untested and self.verdict == "conforms":
            cure = "offer what is missing, or accept this coverage in a file of `--known`"
            self.verdict, self.reason = "undecided", "\n".join([*self.untested, cure])

    @property
    def exit_status(self) -> int:
        if self.coverage_lost:
            return 1
        if self.verdict == "undecided":
            if self.sampled and self.expected == "holds":
                return 0
            return 2 if self.bad_input else 0 if self.optional else 3
        wanted = (self.expected,) if self.expected else ("holds", "conforms")
        if self.verdict not in wanted or self.off_pin:
            return 1
        return 3 if self.undecided or self.untested else 0


def exit_status(results: list[Result]) -> int:
    """Bad input outranks a violation, and that an undecided result. No results are no pass."""
    statuses = {result.exit_status for result in results if not result.optional} or {3}
    return next((status for status in (2, 1, 3) if status in statuses), 0)
