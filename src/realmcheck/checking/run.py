"""Runs one row of a manifest, and holds what the engine found against it."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from realmcheck.checking import simulation
from realmcheck.design.catalogue import Row
from realmcheck.engines.processes import time_limit
from realmcheck.engines.search import CutShort, Progress, Search
from realmcheck.engines.smt.proof import by_z3
from realmcheck.engines.tla import apalache, induction, stepper, tlc
from realmcheck.engines.tla.diagnosis import require_known_safeguards
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step, Trace, write_trace
from realmcheck.formats.manifests.schema import Engine
from realmcheck.formats.results import Result
from realmcheck.formats.values import Record, compact


@dataclass(frozen=True)
class Settings:
    out: Path
    engine: Engine = "tlc"
    # How many steps Apalache searches.
    length: int = 10
    # For a search that is expected to find nothing: several workers may miss the shortest trace.
    workers: int = 1
    # The seconds that each search may take.
    timeout: float | None = None
    # The address of a Dask scheduler, whose workers then run the searches.
    scheduler: str | None = None


def is_brief(row: Row) -> bool:
    return row.check.tier != "deep" and not row.altered


def undecided_result(row: Row, reason: str | None = None) -> Result:
    manifest = row.model.manifest
    own = manifest.induction.assumptions if manifest.induction else None
    return Result(
        name=row.name,
        verdict="undecided",
        reason=reason,
        model=manifest.name,
        manifest=row.model.file,
        bounds=row.bounds,
        assumptions=(row.check.engine == "z3" and own) or manifest.assumptions,
        expected=None if row.altered else row.check.expected,
        safeguard=",".join(row.check.without) or None,
    )


def run_row(row: Row, settings: Settings, progress: Progress) -> Result:
    result = undecided_result(row)
    started = time.monotonic()
    try:
        with time_limit(settings.timeout):
            search = _search(row, settings, progress)
        _record(result, row, search, settings.out)
    except CutShort as error:
        result.reason, result.walks = str(error), error.extent.walks
        if error.extent.states and error.extent.walks is None:
            result.distinct_states, result.depth = error.extent.states, error.extent.depth
    except Undecided as error:
        result.reason = str(error)
    result.seconds = round(time.monotonic() - started, 2)
    return result


def _search(row: Row, settings: Settings, progress: Progress) -> Search:
    declared = row.model.manifest.every_invariant
    evidence = [operator for name in row.invariants if (operator := declared[name].evidence)]
    symbolic = "apalache" in (settings.engine, row.check.engine)
    if not (row.invariants or row.model.manifest.deadlock):
        raise Undecided("the check names no property, so it cannot fail; give it `invariants`")
    if row.check.engine == "z3":
        return by_z3(_proof_of(row, evidence), progress)
    if symbolic:
        apalache.launcher()
        with stepper.started(instance := row.instance()) as model:
            require_known_safeguards(instance, model.safeguards())
    if row.check.inductive:
        proof = _proof_of(row, evidence)
        if symbolic:
            return induction.by_apalache(proof, progress)
        states = (row.base or row).check.distinct_states
        return induction.by_tlc(proof, brief=is_brief(row), states=states, progress=progress)
    if symbolic:
        if row.temporal:
            raise Undecided(f"{row.temporal} is a temporal property, which only TLC checks")
        if row.check.simulate:
            raise Undecided("only TLC makes random walks")
        instance = row.instance(symmetric=False)
        return apalache.search(
            instance,
            length=settings.length,
            invariants=row.invariants,
            evidence=evidence,
            named=row.instance(),
        )
    return tlc.search(
        row.instance(),
        workers=settings.workers if row.check.expected == "holds" and not row.check.without else 1,
        brief=is_brief(row),
        evidence=evidence,
        progress=progress,
        states=row.check.distinct_states,
        walks=simulation.walks_of(row),
    )


def _proof_of(row: Row, evidence: list[str]) -> induction.Proof:
    manifest = row.model.manifest
    assert manifest.induction
    goals = [name for name in row.invariants if name != row.inductive_invariant]
    instance = row.instance(symmetric=False)
    [init] = instance.named("INIT")
    actions = [name for name in manifest.actions_under(row.bounds) if name not in row.idle]
    wider = ({"bounds": ground.bounds, "base": None} for ground in manifest.hunts)
    grounds = [replace(row, check=row.check.model_copy(update=changes)) for changes in wider]
    return induction.Proof(
        instance,
        init,
        manifest.next,
        manifest.induction,
        goals,
        evidence,
        row.check.without,
        actions,
        [(each.bounds, each.instance(symmetric=False)) for each in grounds],
        idle=row.idle,
    )


def _record(result: Result, row: Row, search: Search, out: Path) -> None:
    result.engine = search.engine
    result.distinct_states = search.distinct_states
    if search.violated:
        note_violation(result, row, search, out)
        result.seed = walks.seed if (walks := simulation.walks_of(row)) else None
    elif search.simulated and not search.doubt:
        simulation.note_walks(result, row, search)
    elif doubt := search.doubt or _vacuity(row, search):
        raise Undecided(doubt)
    else:
        result.verdict = "holds"
        result.obligations = list(search.obligations) or None
        if proof := search.proof:
            result.proof = proof
            result.bounds = {name: row.bounds[name] for name in proof.fixed if name in row.bounds}
    if result.verdict == result.expected:
        _compare_with_pins(result, row)


def note_violation(result: Result, row: Row, search: Search, out: Path) -> None:
    result.verdict = "violated"
    result.invariant = search.violated
    result.unmet = search.unmet
    if search.conjunct not in (None, search.violated):
        action = search.counterexample[-1].label.get("action")
        result.reason = (
            f"{action} breaks {search.conjunct}" if action else f"{search.conjunct} is false"
        )
    result.steps = len(search.counterexample) - 1
    result.counterexample = _counterexample(row, search)
    folder = out / ("attacks" if row.is_attack and not row.altered else "counterexamples")
    result.trace = write_trace(result.counterexample, folder)


def _vacuity(row: Row, search: Search) -> str | None:
    """Why a search that found nothing is no pass, if it is none."""
    actions = row.model.manifest.actions_under(row.bounds)
    if search.obligations and search.distinct_states is None:
        return None  # A solver counts nothing, and has found witnesses instead.
    if not search.distinct_states:
        return "the model has no initial state"
    if search.distinct_states <= search.initial_states and not search.obligations:
        return "the model cannot move: it has no state but its initial ones"
    if not actions:
        return "the manifest lists no `actions`, so nothing shows that each of them can fire"
    silent = [a for a in actions if a not in search.reached and a not in row.idle]
    if silent:
        return f"no violation, but these actions never fired: {', '.join(silent)}"
    unasked = set() if search.asked is None else set(row.check.without) - search.asked
    if unasked and (row.altered or row.check.expected == "holds"):
        return f"no violation, but no step asked about {min(unasked)}, so nothing was left out"
    return None


def _compare_with_pins(result: Result, row: Row) -> None:
    pins = [
        ("distinct_states", row.check.distinct_states, result.distinct_states),
        ("violates", row.check.violates, result.invariant),
        ("steps", row.check.steps, result.steps),
    ]
    for key, pinned, found in pins:
        if pinned is not None and found is not None and pinned != found:
            result.off_pin = True
            result.reason = f"the manifest pins {key} = {pinned}, but it is {found}"


def _counterexample(row: Row, search: Search) -> Trace:
    manifest = row.model.manifest
    about: Record = {
        "invariant": search.violated,
        "without": row.check.without,
        "bounds": search.bounds or row.bounds,
    }
    if search.unmet:
        about["unmet"] = search.unmet
    if search.conjunct:
        about["conjunct"] = search.conjunct
    if search.loop is not None:
        about["loop"] = search.loop
    about["left_out"] = [manifest.safeguards[name] for name in row.check.without]
    if invariant := manifest.every_invariant.get(search.violated or ""):
        about["statement"] = invariant.statement
        about["evidence"] = sorted(search.evidence.get(invariant.evidence or "", []), key=compact)
    # No script leads to where a counterexample to induction starts, so all of that state is needed.
    unsaved = [] if search.unmet else manifest.unsaved
    steps = [
        Step(step.label, {k: v for k, v in step.state.items() if k not in unsaved})
        for step in search.counterexample
    ]
    return Trace(manifest.name, row.name, steps, about)
