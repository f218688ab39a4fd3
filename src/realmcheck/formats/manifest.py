"""A model's manifest.toml: its bounds, invariants, safeguards and checks. See docs/models.md."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from realmcheck import paths
from realmcheck.errors import BadFile, not_among
from realmcheck.formats.files import first_problem, read_text
from realmcheck.formats.values import Record

FILE_NAME = "manifest.toml"
# What `extends` passes on. Not the view, which would lack the new variables.
_INHERITED = (
    "unsaved",
    "deadlock",
    "assumptions",
    "actions",
    "issued",
    "bind",
    "names",
    "bounds",
    "invariants",
)

Tier: TypeAlias = Literal["quick", "ci", "deep"]
TIERS: tuple[Tier, ...] = get_args(Tier)
Bound: TypeAlias = bool | int | str | list[int] | list[str]
Identifier: TypeAlias = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
Name: TypeAlias = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
Place: TypeAlias = tuple[int | str, ...]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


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


class Induction(Table):
    """How the checks that are `inductive` prove the other invariants. See docs/proofs.md."""

    invariant: Identifier
    # An action that some step from a state of the invariant must satisfy.
    witness: Identifier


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
    engine: Literal["tlc", "apalache"] = "tlc"
    expected: Literal["holds", "violated"] = "holds"
    distinct_states: int | None = None
    violates: str | None = None
    steps: int | None = None
    simulate: Simulation | None = None


class Finding(Table):
    """A question about a design. Its verdict is that of its checks."""

    name: Name
    question: str
    # What the design's source says: something unsafe, nothing, or enough when read charitably.
    source: Literal["unsafe", "silent", "suffices"] | None = None
    # With none, the model cannot express the question, and the note says why.
    checks: list[Name] = []
    # For checks that hold: the safeguards that the reading grants.
    rests_on: list[Name] = []
    note: str = ""


class Manifest(Table):
    version: Literal[1] = 1
    name: Name
    summary: str = ""
    # One of the project's models, to whose bounds, invariants and actions this one adds.
    extends: Name | None = None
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
    checks: Annotated[list[Check], Field(min_length=1)]
    findings: list[Finding] = []
    induction: Induction | None = None
    # The model that stands for this one's proofs under `--engine apalache`.
    supports: Name | None = None

    def actions_under(self, bounds: dict[str, Bound]) -> list[str]:
        issued = bounds.get(self.issued or "")
        return self.actions + (list(map(str, issued)) if isinstance(issued, list) else [])

    def check_named(self, name: str) -> Check:
        return next(check for check in self.checks if check.name == name)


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


def read_manifest(path: Path) -> Manifest:
    text = read_text(path)
    try:
        manifest = Manifest.model_validate(_with_inherited(path, text))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise BadFile(path, int(line[1]) if line else text.count("\n"), str(error)) from error
    except ValidationError as error:
        place, cause = first_problem(error)
        raise BadFile(path, _line_of(text, place), cause) from error
    for place, cause in _inconsistencies(manifest):
        raise BadFile(path, _line_of(text, place), cause)
    return manifest


def _with_inherited(path: Path, text: str) -> Record:
    """Tables are merged and lists joined. What is of the wrong type is left for validation."""
    own = tomllib.loads(text)
    if not isinstance(name := own.get("extends"), str):
        return own
    shipped = {file.parent.name: file for file in paths.MODELS.glob(f"*/{FILE_NAME}")}
    if name not in shipped:
        raise BadFile(path, _line_of(text, ("extends",)), not_among("model", name, shipped))
    base = _with_inherited(shipped[name], read_text(shipped[name]))
    for key in base.keys() & _INHERITED:
        inherited, added = base[key], own.setdefault(key, base[key])
        if isinstance(inherited, dict) and isinstance(added, dict):
            own[key] = inherited | added
        elif isinstance(inherited, list) and isinstance(added, list):
            own[key] = inherited + [item for item in added if item not in inherited]
    return own


def _inconsistencies(manifest: Manifest) -> Iterator[tuple[Place, str]]:
    if manifest.issued and not isinstance(manifest.bounds.get(manifest.issued), list):
        yield ("issued",), f"`issued` must name a bound that is an array, not {manifest.issued}"
    for constant in manifest.names:
        if problem := bound_problem(manifest, constant, manifest.bounds.get(constant, 0)):
            yield ("names", constant), problem
    if manifest.induction and (name := manifest.induction.invariant) not in manifest.invariants:
        yield ("induction", "invariant"), not_among("invariant", name, manifest.invariants)
    for index, check in enumerate(manifest.checks):
        for key, cause in _check_problems(manifest, check, manifest.checks[:index]):
            yield ("checks", index, key), f"check {check.name}: {cause}"
    for index, finding in enumerate(manifest.findings):
        for key, cause in _finding_problems(manifest, finding):
            yield ("findings", index, key), f"finding {finding.name}: {cause}"


def _finding_problems(manifest: Manifest, finding: Finding) -> Iterator[tuple[str, str]]:
    checks = [check.name for check in manifest.checks]
    for name in finding.checks:
        if name not in checks:
            yield "checks", not_among("check", name, checks)
    for name in finding.rests_on:
        if name not in manifest.safeguards:
            yield "rests_on", not_among("safeguard", name, manifest.safeguards)
    if not finding.checks and not finding.note:
        yield "name", "with no checks it needs a `note` that says why the model cannot express it"


def _check_problems(
    manifest: Manifest, check: Check, earlier: list[Check]
) -> Iterator[tuple[str, str]]:
    if any(other.name == check.name for other in earlier):
        yield "name", "an earlier check has this name"
    bases = [c.name for c in earlier if c.expected == "holds" and not c.without and not c.base]
    if any(other.name == check.base and other.simulate for other in earlier):
        yield "base", "random walks cannot show that a base holds"
    references: list[tuple[str, str, Iterable[str | None], Iterable[str]]] = [
        ("base", "earlier holding check", [check.base], bases),
        ("without", "safeguard", check.without, manifest.safeguards),
        ("invariants", "invariant", check.invariants or [], manifest.invariants),
        ("violates", "invariant", [check.violates], manifest.invariants),
        ("idle", "action", check.idle, manifest.actions_under(manifest.bounds)),
    ]
    for key, kind, used, known in references:
        for name in used:
            if name is not None and name not in known:
                yield key, not_among(kind, name, known)
    for constant, value in check.bounds.items():
        if problem := bound_problem(manifest, constant, value):
            yield "bounds", problem
    if check.invariants == []:
        yield "invariants", "with no invariants it could not fail"
    named = [manifest.invariants.get(name) for name in check.invariants or []]
    if sum(invariant.temporal for invariant in named if invariant) > 1:
        yield "invariants", "TLC does not say which temporal property fails, so name one at most"
    if check.simulate:
        if check.base or check.distinct_states or check.expected != "holds":
            yield "simulate", "random walks take no `base`, `distinct_states` or `expected`"
        if any(invariant and invariant.temporal for invariant in named):
            yield "simulate", "random walks do not check a temporal property"
        if len(set(check.simulate.seeds)) < len(check.simulate.seeds):
            yield "simulate", "a seed is listed twice"
    if check.simulate and check.inductive:
        yield "simulate", "random walks prove nothing by induction"
    if check.inductive and not manifest.induction:
        yield "inductive", "the manifest needs an [induction] table that names the invariant"
    if check.inductive and (manifest.deadlock or any(i.temporal for i in named if i)):
        yield "inductive", "induction proves invariants, not a temporal property or no deadlock"
    if check.base and check.bounds:
        yield "bounds", "it has the bounds of its base, and none of its own"
    if check.without and check.expected == "violated" and not check.base:
        yield "without", "an attack needs a `base`: the check that holds with the safeguard on"


def _line_of(text: str, place: Place) -> int:
    """Follows keys down the text, as far as they can be found: tomllib keeps no positions."""
    at = 0
    for parent, part in zip(("", *place), place, strict=False):
        if isinstance(part, int):
            starts = [found.start() for found in re.finditer(rf"(?m)^\[\[{parent}\]\]", text)]
            at = starts[part] if part < len(starts) else at
        elif found := re.compile(rf"(?m)(^|[\[.{{,]) *{re.escape(part)} *[=\].]").search(text, at):
            at = found.start()
    return text.count("\n", 0, at) + 1
