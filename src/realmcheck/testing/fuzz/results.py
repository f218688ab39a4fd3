"""What `fuzz` adds to a result."""

from pydantic import Field

from realmcheck.formats.results import Result


class FuzzResult(Result):
    seed: int
    moves: int
    # Equal for two runs that had the same examples.
    stimuli_digest: str | None = None
    # For each deep state, the number of examples in which the firmware reached it.
    deep_states: dict[str, int] | None = None
    meanings: dict[str, str] = Field(default={}, exclude=True)
    # Stimuli after a divergence that was not gone past.
    stimuli_dropped: int | None = None
