"""Searches deep for flaws."""

from collections.abc import Sequence
from typing import Annotated

import typer

from realmcheck.checking import selection
from realmcheck.checking.executors import executor_at
from realmcheck.checking.hunting import campaign
from realmcheck.checking.hunting.grounds import Quarry
from realmcheck.cli.options import Changes, Json, Out, Scheduler, Without
from realmcheck.cli.output import errors_reported, finish, require_writable
from realmcheck.formats.results import Result
from realmcheck.paths import DEFAULT_OUT
from realmcheck.views.progress import Activity

# Its milliseconds must fit in 32 bits.
MOST_SECONDS = 2_000_000


def hunt(
    models: Annotated[
        list[str] | None, typer.Argument(metavar="[MODEL|DIR]...", help="Models, or folders.")
    ] = None,
    without: Without = None,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=MOST_SECONDS, help="How long to search each model.")
    ] = 120,
    seed: Annotated[
        int, typer.Option(min=0, max=2**30, help="Each further core has the next.")
    ] = 1,
    settings: Changes = None,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
    scheduler: Scheduler = None,
) -> None:
    """Search deep for a flaw, with every command and actor, and no hint."""
    with errors_reported(as_json):
        quarries = selection.quarries(models or [], without or [], settings or [])
        require_writable(out)
        results = hunts(quarries, campaign.Plan(out, seconds, seed), scheduler)
        finish(results, as_json, every_story=True, detail=True)


def hunts(quarries: Sequence[Quarry], plan: campaign.Plan, scheduler: str | None) -> list[Result]:
    if not quarries:
        return []
    with Activity() as activity, executor_at(scheduler, brief=False) as executor:
        return [campaign.hunted(each, plan, executor, activity.watch) for each in quarries]
