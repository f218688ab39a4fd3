"""Hunts a model with one seed on each core, until the time is up or one of them finds a flaw."""

import functools
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from realmcheck.checking.executors import Executor, Portable
from realmcheck.checking.hunting import confirmation
from realmcheck.checking.hunting.grounds import Quarry
from realmcheck.checking.run import note_violation, undecided_result
from realmcheck.checking.schedule import Job, Watcher, own_files, run_jobs, unwatched
from realmcheck.engines.processes import time_limit
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import hunter
from realmcheck.engines.tla.modules import is_shipped
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats.itf import write_trace
from realmcheck.formats.manifests.table import Tier
from realmcheck.formats.results import Result

# What `verify` gives each model.
SECONDS: dict[Tier, float] = {"ci": 5, "deep": 300}
# For starting, for shortening a trace, and for a step that is under way when the time is up.
_SECONDS_OF_GRACE = 300


@dataclass(frozen=True)
class Plan:
    out: Path
    seconds: float
    seed: int = 1


class _Overtaken(Undecided):
    """Another seed has found a flaw."""


def hunted(quarry: Quarry, plan: Plan, executor: Executor, watcher: Watcher = unwatched) -> Result:
    found = threading.Event()

    def racing(seed: int, progress: Progress) -> list[Result]:
        def go_on(text: str) -> None:
            if found.is_set():
                raise _Overtaken
            progress(text)

        results = executor.run(job_of(quarry, replace(plan, seed=seed))[1], go_on)
        if results[0].verdict == "violated":
            found.set()
        return results

    started = time.monotonic()
    seeds = range(plan.seed, plan.seed + executor.at_once)
    jobs = [(f"{quarry.name}, seed {seed}", functools.partial(racing, seed)) for seed in seeds]
    result = _merged([result for [result] in run_jobs(jobs, watcher, executor, directly=True)])
    result.seconds, result.manifest = round(time.monotonic() - started, 2), quarry.model.file
    if result.counterexample and result.trace:
        # Another seed's may have been written over it.
        write_trace(result.counterexample, result.trace.parent)
    return result


def job_of(quarry: Quarry, plan: Plan) -> tuple[str, Job]:
    row = quarry.grounds[0]
    work = functools.partial(_results_of, quarry, plan)
    return quarry.name, Portable(
        work, lambda why: [undecided_result(row, why)], own_files(row), plan.out
    )


def _merged(results: Sequence[Result]) -> Result:
    result = min(results, key=lambda r: (r.verdict != "violated", bool(r.sampled), r.seconds))
    if result.sampled:
        result.states = sum(each.states or 0 for each in results)
        result.depth = max(each.depth or 0 for each in results)
        for key in ("unreached_actions", "unreached_branches"):
            lists = [getattr(each, key) for each in results]
            setattr(
                result, key, [name for name in lists[0] if all(name in other for other in lists)]
            )
    return result


def _results_of(quarry: Quarry, plan: Plan, progress: Progress) -> list[Result]:
    started = time.monotonic()
    try:
        try:
            compiled = not quarry.grounds[0].instance().has_java
            result = _result(quarry, plan, progress, compiled=compiled)
        except (hunter.Unsupported, confirmation.Unconfirmed) as obstacle:
            result = _result(quarry, plan, progress, compiled=False)
            if result.sampled:
                slowly = f"TLC's evaluator ran it, slowly and under one set of bounds: {obstacle}"
                result.reason = f"{result.reason}\n{slowly}"
                # The closures' find is unexplained.
                result.sampled = isinstance(obstacle, hunter.Unsupported) or None
    except Undecided as error:
        result = undecided_result(quarry.grounds[0], str(error))
    result.seconds = round(time.monotonic() - started, 2)
    return [result]


def _result(quarry: Quarry, plan: Plan, progress: Progress, *, compiled: bool) -> Result:
    manifest, grounds = quarry.model.manifest, quarry.grounds
    if not quarry.can_fail:
        raise Undecided("it has no invariant to break, and a hunt takes no temporal property")
    brief = hunter.Brief(
        invariants=[n for n in quarry.invariants if not manifest.invariants[n].bookkeeping],
        bookkeeping=[n for n in quarry.invariants if manifest.invariants[n].bookkeeping],
        deadlock=manifest.deadlock,
        actions=manifest.actions_under(manifest.bounds),
        limits=quarry.limits,
        seed=plan.seed,
        milliseconds=round(1000 * plan.seconds),
        compiled=compiled,
    )
    with time_limit(plan.seconds + _SECONDS_OF_GRACE):
        report = hunter.hunt([row.instance() for row in grounds], brief, progress)
    refused = [index for index in report.refused if index < len(quarry.own_grounds)]
    if sizes := report.sizes or (quarry.limits if refused else []):
        unlifted = replace(quarry, sizes=[*quarry.sizes, *sizes])
        return _result(unlifted, plan, progress, compiled=compiled)
    if refused:
        bounds = grounds[refused[0]].check.bounds
        raise BadFile(
            quarry.model.file, None, f"an ASSUME is false under the hunt's bounds {bounds}"
        )
    row = grounds[report.ground]
    result = undecided_result(row)
    result.engine, result.seed = confirmation.ENGINE, plan.seed
    result.states, result.depth = report.states, report.depth
    if report.broken:
        progress("TLC confirms the trace")
        note_violation(
            result, row, confirmation.confirmed(row, report.trail, report.broken), plan.out
        )
    elif report.trail and (error := confirmation.error_after(row, report.trail)):
        steps = ", ".join(str(step.label.get("action", "a step")) for step in report.trail[1:])
        lack = f"the model has no value after {steps or 'no step'}: {error}"
        if report.ground < len(quarry.own_grounds):
            result.reason = f"no violation, but {lack}"
        else:
            # It never claimed to fit the bounds of its base.
            _note_sample(result, quarry, report)
            result.reason = f"{result.reason}\nunder some bounds of its base, {lack}"
    elif report.trail:
        raise confirmation.Unconfirmed("TLC's evaluator has a value where the closures have none")
    elif not report.states:
        result.reason = "the model cannot move: the hunt saw no state but those that it starts in"
    else:
        _note_sample(result, quarry, report)
    return result


def _note_sample(result: Result, quarry: Quarry, report: hunter.Report) -> None:
    manifest, library = quarry.model.manifest, quarry.model.library
    result.sampled, result.bounds = True, None
    result.expected = None if quarry.without and not quarry.spares_known else "holds"
    end = (
        "it found no more to try, so widen its [[hunts]] or name a bound on depth in `limits`"
        if report.exhausted
        else "that is a sample, and not every behaviour"
    )
    result.reason = f"no violation; {end}"
    if quarry.sizes:
        result.reason += f"\nnot lifted, since the model depends on it: {', '.join(quarry.sizes)}"
    actions = manifest.actions_under(manifest.bounds)
    result.unreached_actions = [name for name in actions if name not in report.reached]
    places = (place.split(":") for place, taken in report.branches.items() if not taken)
    lines = sorted(
        {(library.source_of(module), int(line)) for module, line, _ in places}, key=_own_first
    )
    result.unreached_branches = [f"{file.name}:{line}" for file, line in lines if file]


def _own_first(place: tuple[Path | None, int]) -> tuple[bool, str, int]:
    file, line = place
    return bool(file and is_shipped(file)), file.name if file else "", line
