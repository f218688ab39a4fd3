"""Random walks: a job for each seed, and one result of them all, which is never `holds`."""

from collections.abc import Sequence
from dataclasses import replace

from realmcheck.design.catalogue import Row
from realmcheck.engines.search import Search, Walks
from realmcheck.formats.itf import write_trace
from realmcheck.formats.results import Result


def by_seed(row: Row) -> list[Row]:
    """Any other row stands for itself."""
    if not (plan := row.check.simulate):
        return [row]
    plans = (plan.model_copy(update={"seeds": [seed]}) for seed in plan.seeds)
    return [replace(row, check=row.check.model_copy(update={"simulate": p})) for p in plans]


def walks_of(row: Row) -> Walks | None:
    plan = row.check.simulate
    return Walks(plan.walks, plan.steps, plan.seeds[0]) if plan else None


def note_walks(result: Result, row: Row, search: Search) -> None:
    """For one seed's walks, which found nothing."""
    assert search.simulated
    actions = row.model.manifest.actions_under(row.bounds)
    result.walks, result.sampled = search.simulated.walks, True
    result.unfired = [a for a in actions if a not in search.reached and a not in row.idle]


def merged(row: Row, results: Sequence[Result]) -> Result:
    """The first seed's violation, or else the first failure, whichever job ended first."""
    if not (plan := row.check.simulate):
        return results[0]
    result = min(results, key=lambda each: (each.verdict != "violated", bool(each.sampled)))
    result.seconds = round(sum(each.seconds for each in results), 2)
    result.walks = sum(each.walks or 0 for each in results) or None
    if result.counterexample and result.trace:
        # Another seed's may have been written over it.
        write_trace(result.counterexample, result.trace.parent)
    if not result.sampled:
        return result
    result.reason = (
        f"no violation in {result.walks:,} random walks of up to {plan.steps} steps; "
        "that is a sample, and not every behaviour"
    )
    if silent := [a for a in result.unfired if all(a in each.unfired for each in results)]:
        result.sampled = None
        result.reason = f"no violation, but no walk took these actions: {', '.join(silent)}"
    elif not row.model.manifest.actions_under(row.bounds):
        result.sampled = None
        result.reason = "the manifest lists no `actions`, so nothing shows that the walks moved"
    return result
