"""`check` and `attack`: the searches that a manifest lists."""

from typing import Annotated

import typer

from realmcheck.checking import proofs, selection
from realmcheck.checking.hunting import campaign as hunting
from realmcheck.checking.run import Settings
from realmcheck.checking.schedule import run_rows
from realmcheck.cli.models.hunt import MOST_SECONDS, hunts
from realmcheck.cli.options import (
    Changes,
    Checks,
    Json,
    Models,
    Out,
    Scheduler,
    TierOption,
    Timeout,
    Without,
)
from realmcheck.cli.output import errors_reported, finish, require_writable
from realmcheck.errors import BadInput
from realmcheck.formats.manifests.schema import Engine
from realmcheck.paths import DEFAULT_OUT
from realmcheck.views.progress import Activity


def check(
    names: Checks = None,
    settings: Changes = None,
    without: Without = None,
    engine: Annotated[Engine, typer.Option(help="The model checker, or the prover.")] = "tlc",
    length: Annotated[
        int | None, typer.Option(min=1, help="How many steps Apalache searches.", show_default="10")
    ] = None,
    tier: TierOption = "ci",
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
    timeout: Timeout = None,
    scheduler: Scheduler = None,
    types: Annotated[bool, typer.Option("--types", help="Only have Apalache check types.")] = False,
    hunting_seconds: Annotated[
        float,
        typer.Option(
            "--hunt",
            metavar="SECONDS",
            min=0,
            max=MOST_SECONDS,
            envvar="REALMCHECK_HUNT",
            help="How long to hunt in a folder whose checks pass.",
        ),
    ] = 15,
) -> None:
    """Model-check. With --set or --without, a model stands for its most apt check."""
    with errors_reported(as_json):
        if types:
            with Activity() as activity:
                results = proofs.check_types(names or [], activity.watch)
            finish(results, as_json)
        asked = names or [], tier, settings or [], without or []
        if engine == "apalache":
            rows = proofs.rows_for_apalache(*asked, bounded=length is not None)
        elif engine == "z3":
            if length is not None:
                raise BadInput("--length is for Apalache; Z3 proves for runs of any length")
            rows = proofs.rows_for_z3(names or [], settings or [], without or [])
        else:
            rows = selection.rows_to_check(*asked)
        require_writable(out)
        with Activity() as activity:
            chosen = Settings(
                out, engine, length or Settings.length, timeout=timeout, scheduler=scheduler
            )
            results = run_rows(rows, chosen, activity.watch)
        if hunting_seconds and engine == "tlc":
            quarries = selection.quarries_behind(
                names or [], results, without or [], settings or []
            )
            results += hunts(quarries, hunting.Plan(out, hunting_seconds), scheduler)
        results += selection.unchecked_in(names or [])
        finish(results, as_json, every_story=len(rows) == 1, detail=True)


def attack(
    models: Models = None,
    without: Without = None,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
    timeout: Timeout = None,
    scheduler: Scheduler = None,
) -> None:
    """For each safeguard, find and tell the shortest attack when it is off."""
    with errors_reported(as_json):
        rows = selection.attack_rows(models or [], without or [])
        require_writable(out)
        with Activity() as activity:
            chosen = Settings(out, timeout=timeout, scheduler=scheduler)
            results = run_rows(rows, chosen, activity.watch)
        finish(results, as_json, every_story=True)
