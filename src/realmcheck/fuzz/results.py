"""What `fuzz` adds to a result."""

from pathlib import Path

from pydantic import BaseModel

from realmcheck.formats.results import Result


class Finding(BaseModel):
    cause: str
    explanation: str
    # The first example with this cause, from 1, and how many had it.
    example: int
    examples: int = 1
    trace: Path
    line: int
    # The stimuli of the trace, and how many there were before shrinking.
    steps: int
    unshrunk_steps: int
    # Why the trace is not as short as it could be.
    note: str | None = None


class FuzzResult(Result):
    seed: int
    moves: int
    # A digest of all the stimuli, equal for two runs that tried the same.
    stimuli_digest: str | None = None
    # For each deep state, the number of examples in which the firmware reached it.
    deep_states: dict[str, int] | None = None
    findings: list[Finding] | None = None
    # For each accepted cause that was met, the number of examples that had it.
    passed_known: dict[str, int] | None = None
    # Stimuli that were left out of examples with too many divergences.
    stimuli_dropped: int | None = None
