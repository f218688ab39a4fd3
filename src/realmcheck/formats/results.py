"""What a command found: the objects of `--json`, and the exit status."""

from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from realmcheck.formats.itf import Trace
from realmcheck.formats.values import Record

Verdict: TypeAlias = Literal["holds", "violated", "conforms", "diverges", "undecided"]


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

    line: int | None = None
    traces: int | None = None
    calls: int | None = None
    # Traces or vectors that could not be run.
    not_run: int | None = None
    unjudged: int | None = None
    conditions_hit: int | None = None
    conditions_total: int | None = None
    orderings_hit: int | None = None
    orderings_total: int | None = None
    # Orderings too.
    conditions_missed: list[str] | None = None

    # True for work that was not run and that the command can do without. It is no pass, and
    # no failure either.
    optional: bool | None = None

    # The verdict is the expected one, but its state count, invariant or length is not.
    off_pin: bool = Field(default=False, exclude=True)
    bad_input: bool = Field(default=False, exclude=True)
    counterexample: Trace | None = Field(default=None, exclude=True)

    def count_coverage(self, wanted: list[str], hit: set[str]) -> None:
        """Each of `wanted` is COMMAND.condition, or an ordering: COMMAND.first < second."""
        orderings = [name for name in wanted if "<" in name]
        conditions = [name for name in wanted if "<" not in name]
        self.conditions_hit, self.conditions_total = len(hit & set(conditions)), len(conditions)
        if orderings:
            self.orderings_hit, self.orderings_total = len(hit & set(orderings)), len(orderings)
        self.conditions_missed = [name for name in wanted if name not in hit]

    @property
    def exit_status(self) -> int:
        if self.verdict == "undecided":
            return 2 if self.bad_input else 0 if self.optional else 3
        wanted = (self.expected,) if self.expected else ("holds", "conforms")
        return 0 if self.verdict in wanted and not self.off_pin else 1


def exit_status(results: list[Result]) -> int:
    """Bad input outranks a violation, and that an undecided result. No results are no pass."""
    statuses = {result.exit_status for result in results if not result.optional} or {3}
    return next((status for status in (2, 1, 3) if status in statuses), 0)
