"""Measures blind recall: how many safeguards a search misses when each is off in turn."""

import random
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from realmcheck.checking import selection
from realmcheck.checking.executors import LocalPool
from realmcheck.checking.hunting import campaign
from realmcheck.checking.hunting.grounds import Quarry
from realmcheck.checking.run import Settings
from realmcheck.checking.schedule import run_rows
from realmcheck.design.catalogue import Model, Row
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput
from realmcheck.formats.manifests.schema import Check
from realmcheck.formats.results import Result

# More than any time allows.
_WALKS = {"walks": 1_000_000, "steps": 100}


def measure_recall(
    progress: Progress, seconds: float, compared: int, names: Sequence[str] = ()
) -> tuple[dict[str, float], dict[str, float | None]]:
    """The figures, and the seconds of each find. Only a seeded sample is put to the baselines."""
    models = selection.models_named(names)
    quarries = [
        Quarry(model, [name])
        for model in models
        for name in model.manifest.safeguards
        if name not in model.manifest.staged and not _is_covered(model, name)
    ]
    if not quarries:
        raise BadInput(f"{', '.join(names)} has no safeguards to switch off")
    sample = random.Random(1).sample(quarries, min(compared, len(quarries)))
    finds: dict[str, Result] = {}
    searched = walked = 0
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        for number, quarry in enumerate(quarries, start=1):
            progress(f"{len(finds)} found; {quarry.name}, {number} of {len(quarries)}")
            result = campaign.hunted(quarry, campaign.Plan(Path(folder), seconds), LocalPool())
            if result.verdict == "violated":
                finds[quarry.name] = result
            if quarry in sample:
                searched += _finds(quarry.grounds, seconds, Path(folder))
                walked += _finds(_as_walks(quarry.grounds), seconds, Path(folder))
    observable = sum(_is_observable(q, finds[q.name]) for q in quarries if q.name in finds)
    times = [result.seconds for result in finds.values()] or [seconds]
    figures: dict[str, float] = {
        "safeguards": len(quarries),
        "hunt_found": len(finds),
        "hunt_found_observable": observable,
        "hunt_median_seconds": round(statistics.median(times), 1),
        "hunt_longest_seconds": round(max(times), 1),
    }
    if sample:
        by_hunt = sum(quarry.name in finds for quarry in sample)
        figures |= {"compared": len(sample), "compared_hunt_found": by_hunt}
        figures |= {"compared_tlc_found": searched, "compared_walks_found": walked}
    return figures, {q.name: finds[q.name].seconds if q.name in finds else None for q in quarries}


def _is_covered(model: Model, safeguard: str) -> bool:
    """Whether all its attacks have another off too. Alone, it then leaves nothing to find."""
    attacks = [row.check.without for row in model.rows if row.check.expected == "violated"]
    return [safeguard] not in attacks and any(safeguard in without for without in attacks)


def _is_observable(quarry: Quarry, find: Result) -> bool:
    invariant = quarry.model.manifest.invariants.get(find.invariant or "")
    return not (invariant and invariant.bookkeeping)


def _as_walks(grounds: list[Row]) -> list[Row]:
    """Steered as the model's own walks are."""
    own = next((row.check.simulate for row in grounds[0].model.rows if row.check.simulate), None)
    steering = own.model_dump(include={"module", "next"}, exclude_none=True) if own else {}
    seeds = list(range(1, max(1, LocalPool().width // len(grounds)) + 1))
    walks = {"simulate": steering | _WALKS | {"seeds": seeds}}
    checks = (row.check.model_dump(exclude_unset=True) | walks for row in grounds)
    return [replace(grounds[0], check=Check.model_validate(check)) for check in checks]


def _finds(grounds: list[Row], seconds: float, out: Path) -> bool:
    """The grounds share the time, on every core."""
    rows = [
        replace(row, check=row.check.model_copy(update={"name": f"{row.name}-{number}"}))
        for number, row in enumerate(grounds)
    ]
    share = seconds * min(1, LocalPool().width / len(rows))
    return any(r.verdict == "violated" for r in run_rows(rows, Settings(out, timeout=share)))
