"""What is wrong with a manifest whose every value has the right type."""

from collections.abc import Iterable, Iterator

from realmcheck.errors import not_among
from realmcheck.formats.manifests.schema import Check, Finding, Manifest, bound_problem
from realmcheck.formats.manifests.table import Place


def inconsistencies(manifest: Manifest) -> Iterator[tuple[Place, str]]:
    if manifest.issued and not isinstance(manifest.bounds.get(manifest.issued), list):
        yield ("issued",), f"`issued` must name a bound that is an array, not {manifest.issued}"
    for constant in manifest.names:
        if problem := bound_problem(manifest, constant, manifest.bounds.get(constant, 0)):
            yield ("names", constant), problem
    if induction := manifest.induction:
        if not induction.module and induction.invariant not in manifest.invariants:
            cause = not_among("invariant", induction.invariant, manifest.invariants)
            yield ("induction", "invariant"), cause
        for name in (name for name in induction.implies or () if name not in manifest.invariants):
            yield ("induction", "implies"), not_among("invariant", name, manifest.invariants)
    earlier: list[Check] = []
    for place, check in manifest.placed_checks():
        for key, cause in _check_problems(manifest, check, earlier):
            yield (*place, key), f"check {check.name}: {cause}"
        earlier.append(check)
    for name in (name for name in manifest.staged if name not in manifest.safeguards):
        yield ("staged",), not_among("safeguard", name, manifest.safeguards)
    for index, ground in enumerate(manifest.hunts):
        for constant, value in ground.bounds.items():
            if problem := bound_problem(manifest, constant, value):
                yield ("hunts", index, "bounds"), problem
    if manifest.contract and not manifest.extends:
        yield ("contract",), "a [contract] replaces operators of the model that `extends` names"
    for name, value in manifest.judge.bounds.items() if manifest.judge else ():
        if problem := bound_problem(manifest, name, value):
            yield ("judge", "bounds", name), problem
    for index, finding in enumerate(manifest.findings):
        for key, cause in _finding_problems(manifest, finding):
            yield ("findings", index, key), f"finding {finding.name}: {cause}"


def _finding_problems(manifest: Manifest, finding: Finding) -> Iterator[tuple[str, str]]:
    checks = manifest.every_check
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
        ("invariants", "invariant", check.invariants or [], manifest.every_invariant),
        ("violates", "invariant", [check.violates], manifest.every_invariant),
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
    if check.engine == "z3" and not check.inductive:
        yield "engine", "Z3 only proves by induction; add `inductive = true`"
    if check.inductive and (manifest.deadlock or any(i.temporal for i in named if i)):
        yield "inductive", "induction proves invariants, not a temporal property or no deadlock"
    if check.base and check.bounds:
        yield "bounds", "it has the bounds of its base, and none of its own"
    if check.without and check.expected == "violated" and not check.base:
        yield "without", "an attack needs a `base`: the check that holds with the safeguard on"
