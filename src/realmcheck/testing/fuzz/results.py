"""What `fuzz` adds to a result."""

from pydantic import BaseModel, Field

from realmcheck.formats.results import Result


class Guidance(BaseModel):
    # Of the firmware's flow graphs, without the kit's.
    arcs_reached: int
    arcs_total: int
    examples_kept: int
    examples_derived: int


class FuzzResult(Result):
    seed: int
    moves: int
    # Equal for two runs that had the same examples.
    stimuli_digest: str | None = None
    # For each deep state, the number of examples in which the firmware reached it.
    deep_states: dict[str, int] | None = None
    meanings: dict[str, str] = Field(default={}, exclude=True)
    guidance: Guidance | None = None
    # Why a build for coverage could not guide the run.
    unguided_because: str | None = None
    # Stimuli after a divergence that was not gone past.
    stimuli_dropped: int | None = None
