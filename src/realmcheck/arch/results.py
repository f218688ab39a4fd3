"""The keys that `arch` adds to a result."""

from realmcheck.formats.results import Result
from realmcheck.formats.values import Record


class ArchResult(Result):
    # Versions of the tools that were run.
    tools: dict[str, str] | None = None

    # Of a property: what it and its false twin say, and an input that refutes either.
    statement: str | None = None
    twin: str | None = None
    twin_counterexample: Record | None = None
    refuted_by: Record | None = None
    # Inputs tried on the C build, and how many of them met the premise.
    examples: int | None = None
    examples_in_premise: int | None = None

    paths: int | None = None
    vectors: int | None = None

    agreeing: int | None = None
    differing: int | None = None
    not_applicable: int | None = None
    # How many of the differing fall under each listed difference, and why cases did not apply.
    known: dict[str, int] | None = None
    inapplicable: dict[str, int] | None = None
