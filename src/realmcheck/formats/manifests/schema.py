"""A model's bounds, invariants, safeguards and checks."""

import functools
from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from realmcheck.errors import not_among
from realmcheck.formats.interface import Command
from realmcheck.formats.manifests.parts import (
    Contract,
    Fact,
    Featured,
    FirmwareTable,
    JudgeTable,
    Starter,
    Wording,
)
from realmcheck.formats.manifests.table import Bound, Identifier, Name, Place, Table, Tier
from realmcheck.formats.values import Record

Engine: TypeAlias = Literal["tlc", "apalache", "z3"]


class Invariant(Table):
    statement: str
    # An operator for the set of forbidden observations, one of which ends an attack's story.
    evidence: Identifier | None = None
    # Nobody can observe that it fails, so its failure alone is no attack.
    bookkeeping: bool = False
    # A temporal formula, with its own fairness. Only a check that names it checks it.
    temporal: bool = False


class Names(Table):
    """A bound of n becomes a sequence of n interchangeable names."""

    prefix: Annotated[str, Field(pattern=r"^[a-z]+$")]
    type: Literal["Int", "Str"] = "Str"


class Simulation(Table):
    """Random walks, for bounds too large to search. Each seed is a job of its own."""

    # For each seed.
    walks: Annotated[int, Field(ge=1)]
    steps: Annotated[int, Field(ge=1, le=1_000_000)] = 100
    seeds: Annotated[list[Annotated[int, Field(ge=0, lt=2**63)]], Field(min_length=1)] = [1]
    # In place of the manifest's, to steer the walks.
    module: Identifier | None = None
    next: Identifier | None = None


class Replacement(Table):
    by: Identifier
    # A formula that ties the two together. TLC evaluates it before each proof.
    tested_by: Identifier


class Induction(Table):
    """How the checks that are `inductive` prove the other invariants. See docs/proofs.md."""

    invariant: Identifier
    # By default, all of the others.
    implies: list[Identifier] | None = None
    # For Apalache: an action that some step from a state of the invariant must satisfy.
    witness: Identifier | None = None
    # In place of the manifest's, for an invariant that has variables of its own.
    module: Identifier | None = None
    init: Identifier | None = None
    view: Identifier | None = None
    # That module's constants and hooks, each with its operator.
    bind: dict[Identifier, Identifier] = {}
    # The rest is for Z3. These constants have any value that the ASSUMEs and `assuming` allow.
    any: list[Identifier] = []
    assuming: Identifier | None = None
    # Operators of which only the conjuncts of `lemmas` are known, once those are proved.
    hidden: list[Identifier] = []
    lemmas: Identifier | None = None
    # Operators of a step whose branches are proved one at a time.
    split: list[Identifier] = []
    replaced: dict[Identifier, Replacement] = {}
    # Constants that are bound otherwise for those tests which read no variable.
    test_bind: dict[Identifier, Identifier] = {}
    # In place of the manifest's.
    assumptions: list[str] | None = None


class Attack(Table):
    """A check that has the bounds of the one that lists it, and expects a violation."""

    tier: Tier = "ci"
    about: str = ""
    # By default, the safeguard that has the attack's name.
    without: list[str] | None = None
    invariants: list[str] | None = None
    violates: str | None = None
    steps: int | None = None


class Check(Table):
    name: Name
    tier: Tier = "ci"
    about: str = ""
    bounds: dict[Identifier, Bound] = {}
    # The check whose bounds this one shares, and which holds with every safeguard on.
    base: Name | None = None
    without: list[str] = []
    invariants: list[str] | None = None
    # Actions that these bounds rule out. Every other one must fire.
    idle: list[str] = []
    inductive: bool = False
    # A check for Apalache is in no tier: it runs by name, or under `--engine apalache`.
    engine: Engine = "tlc"
    expected: Literal["holds", "violated"] = "holds"
    distinct_states: int | None = None
    violates: str | None = None
    steps: int | None = None
    simulate: Simulation | None = None
    attacks: dict[Name, Attack] = {}
    # What `bench` measures with it.
    benchmark: Literal["check", "pool", "explore"] | None = None


class Ground(Table):
    """Bounds for `hunt`: wide ones, made for no flaw in particular."""

    about: str = ""
    bounds: dict[Identifier, Bound] = {}


class Finding(Table):
    """A question about a design. Its verdict is that of its checks."""

    name: Name
    question: str
    # The design's source says something unsafe, leaves a step unsaid, leaves that attacker out,
    # or says enough when read charitably.
    source: Literal["unsafe", "silent", "excluded", "suffices"] | None = None
    # With none, the model cannot express the question, and the note says why.
    checks: list[Name] = []
    # For checks that hold: the safeguards that the reading grants.
    rests_on: list[Name] = []
    note: str = ""


class Manifest(Table):
    version: Literal[1] = 1
    name: Name
    summary: str = ""
    # The model to whose bounds, invariants and actions this one adds: its name, or its folder.
    extends: str | None = None
    # The folders whose modules it needs. If this is left out, any of the project's may have them.
    uses: list[str] | None = None
    # A module or a file of Python that has `DESIGN`.
    code: str | None = None
    module: Identifier
    init: Identifier = "Init"
    next: Identifier = "Next"
    view: Identifier | None = None
    # Variables that are left out of saved traces.
    unsaved: list[Identifier] = []
    deadlock: bool = False
    assumptions: list[str] = []
    actions: list[str] = []
    # A bound that lists further actions, and so lets a check leave some of them out.
    issued: Identifier | None = None
    bind: dict[Identifier, Identifier] = {}
    names: dict[Identifier, Names] = {}
    bounds: dict[Identifier, Bound] = {}
    invariants: Annotated[dict[Identifier, Invariant], Field(min_length=1)]
    safeguards: dict[Name, str] = {}
    # Safeguards whose attack is put in by hand. They are switches still, but count for nothing.
    staged: list[Name] = []
    checks: Annotated[list[Check], Field(min_length=1)]
    hunts: list[Ground] = []
    # The bounds that only limit the length of a behaviour. `hunt` lifts them.
    limits: list[Identifier] = ["Depth"]
    # Its modules that bound a search or make the attacker's moves. `mutate` leaves them alone.
    harness: list[Identifier] = []
    findings: list[Finding] = []
    induction: Induction | None = None
    # The model that stands for this one's proofs under `--engine apalache`.
    supports: Name | None = None
    contract: Contract | None = None
    commands: dict[Identifier, Command] = {}
    # What `--allow` takes: departures that the judge knows, each in words, and sets of them.
    allowances: dict[Name, str] = {}
    allowance_sets: dict[Name, list[Name]] = {}
    judge: JudgeTable | None = None
    firmware: FirmwareTable | None = None
    wording: Wording = Wording()
    picture: list[Fact] = []
    starter: Starter = Starter()
    featured: Featured | None = None

    def placed_checks(self) -> Iterator[tuple[Place, Check]]:
        """Each check and then its attacks, with where the manifest has them."""
        for index, check in enumerate(self.checks):
            yield ("checks", index), check
            for name, attack in check.attacks.items():
                implied: Record = {"name": name, "base": check.name, "without": [name]}
                implied |= {"inductive": True, "engine": "z3"} if check.engine == "z3" else {}
                if attack.invariants and not attack.invariants[1:]:
                    implied["violates"] = attack.invariants[0]
                given = attack.model_dump(exclude_none=True) | {"expected": "violated"}
                yield ("checks", index, "attacks", name), Check.model_validate(implied | given)

    @functools.cached_property
    def every_check(self) -> dict[str, Check]:
        return {check.name: check for _, check in self.placed_checks()}

    @property
    def every_invariant(self) -> dict[str, Invariant]:
        """With an inductive one that only the proof's own module has."""
        if not self.induction:
            return self.invariants
        own = Invariant(statement="the inductive invariant holds", bookkeeping=True)
        return self.invariants | {self.induction.invariant: own} | self.invariants

    def actions_under(self, bounds: dict[str, Bound]) -> list[str]:
        issued = bounds.get(self.issued or "")
        return self.actions + (list(map(str, issued)) if isinstance(issued, list) else [])


def bound_problem(manifest: Manifest, constant: str, value: Bound) -> str | None:
    if constant not in manifest.bounds:
        return not_among("bound", constant, manifest.bounds)
    default = manifest.bounds[constant]
    if type(value) is not type(default):
        return f"{constant} takes a value like {default!r}, not {value!r}"
    if constant == manifest.issued and isinstance(value, list):
        known = manifest.actions_under(manifest.bounds)
        return next((not_among("action", str(a), known) for a in value if a not in known), None)
    if constant in manifest.names and not (isinstance(value, int) and 0 <= value <= 64):
        return f"{constant} is a count from 0 to 64, not {value!r}"
    return None
