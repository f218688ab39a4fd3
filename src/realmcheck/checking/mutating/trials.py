"""Puts each fault to a model's checks and to a hunt."""

import functools
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from realmcheck.checking.hunting import campaign
from realmcheck.checking.hunting.grounds import Quarry
from realmcheck.checking.mutating.faults import Fault, faults_of
from realmcheck.checking.mutating.sampling import sampled
from realmcheck.checking.run import Settings, run_row, undecided_result
from realmcheck.checking.schedule import Watcher, run_jobs
from realmcheck.design.catalogue import Model
from realmcheck.engines.search import Progress
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.formats.manifests.table import Tier
from realmcheck.formats.results import Result


class Fate(BaseModel):
    mutant: str
    model: str
    operator: str
    line: int
    # `stopped` breaks no invariant, but a set-up fails, an action is dead or a step has no value.
    fate: Literal["killed", "stopped", "survived", "does not parse"] = "survived"
    # The invariant that each found broken.
    checks: str | None = None
    hunt: str | None = None
    reason: str = ""


@dataclass(frozen=True)
class Effort:
    tier: Tier
    seconds: float
    seed: int


def chosen_faults(
    model: Model, count: int | None, seed: int, patterns: Sequence[str], skip: int = 0
) -> list[Fault]:
    faults = [f for f in faults_of(model) if not patterns or any(p in f.name for p in patterns)]
    if not faults:
        lack = f"has {' or '.join(patterns)} in its name" if patterns else "can be seeded"
        raise BadInput(f"no fault in the modules of {model.folder} {lack}")
    return sampled(faults, count, seed, skip)


def fates(
    model: Model,
    faults: Sequence[Fault],
    effort: Effort,
    watcher: Watcher,
    told: Callable[[Fate], None],
) -> list[Fate]:
    """One on each core. Raises Undecided unless the model itself survives."""

    def unchanged(progress: Progress) -> Fate:
        fate = _tried(model, Fate(mutant="", model="", operator="", line=0), effort, progress)
        if fate.fate != "survived":
            cause = fate.checks or fate.hunt or fate.reason
            raise Undecided(
                f"{model.name} fails with no fault seeded, so none can be told: {cause}"
            )
        return fate

    def seeded(fault: Fault, progress: Progress) -> Fate:
        fate = Fate(mutant=fault.name, model=model.name, operator=fault.operator, line=fault.line)
        with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
            (Path(folder) / fault.file.name).write_text(fault.applied())
            try:
                _tried(replace(model, overlay=Path(folder)), fate, effort, progress)
            except BadFile as error:
                fate.fate, fate.reason = "does not parse", str(error)
        fate.reason = fate.reason.replace(f"{folder}/", "")
        told(fate)
        return fate

    jobs: list[tuple[str, Callable[[Progress], Fate]]] = [(model.name, unchanged)]
    jobs += [(fault.name, functools.partial(seeded, fault)) for fault in faults]
    return run_jobs(jobs, watcher)[1:]


def _tried(model: Model, fate: Fate, effort: Effort, progress: Progress) -> Fate:
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as out:
        plan = campaign.Plan(Path(out), effort.seconds, effort.seed)
        [hunted] = campaign.job_of(Quarry(model, spares_known=True), plan)[1](progress)
        checked = _first_failure(model, effort.tier, Path(out), progress)
    fate.hunt, fate.checks = hunted.invariant, checked.invariant if checked else None
    if fate.hunt or fate.checks:
        fate.fate = "killed"
    elif doubtful := checked or (None if hunted.sampled else hunted):
        fate.fate, fate.reason = "stopped", doubtful.reason or ""
    return fate


def _first_failure(model: Model, tier: Tier, out: Path, progress: Progress) -> Result | None:
    """A violation, or else a check that is undecided. A changed count of states is neither."""
    undecided = None
    for row in [row for row in model.holding if row.in_tier(tier)] or model.holding[:1]:
        try:
            result = run_row(row, Settings(out), progress)
        except BadFile as error:
            # The hunt has parsed it, so this is a step with no value.
            result = undecided_result(row, str(error))
        if result.verdict == "violated":
            return result
        if result.verdict == "undecided" and not result.sampled:
            undecided = undecided or result
    return undecided
