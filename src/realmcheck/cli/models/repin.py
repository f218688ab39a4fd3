"""Rewrites pins and stored attacks after a deliberate change."""

from typing import Annotated

import typer

from realmcheck.checking import pins, selection
from realmcheck.checking.run import Settings
from realmcheck.checking.schedule import run_rows
from realmcheck.cli.options import Checks, Json, Out, Scheduler, TierOption
from realmcheck.cli.output import console, errors_reported, finish_json, require_writable
from realmcheck.formats.output import write_whole
from realmcheck.formats.results import exit_status
from realmcheck.paths import DEFAULT_OUT
from realmcheck.views.progress import Activity
from realmcheck.views.summary import print_results


def repin(
    names: Checks = None,
    tier: TierOption = "ci",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the difference.")] = False,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
    scheduler: Scheduler = None,
) -> None:
    """Run checks, rewrite their pinned counts and stored attacks, and show the difference."""
    with errors_reported(as_json):
        rows = selection.rows_to_check(names or [], tier, [], [])
        require_writable(out)
        with Activity() as activity:
            results = run_rows(rows, Settings(out, scheduler=scheduler), activity.watch)
        changes = pins.changes(rows, results)
        if not dry_run:
            for change in changes:
                write_whole(change.file, change.contents)
            for result in (result for result in results if result.off_pin):
                result.off_pin, result.reason = False, None
        status = exit_status(results) or int(dry_run and bool(changes))
        if as_json:
            finish_json(status, results, changes={str(c.file): c.difference for c in changes})
        for change in changes:
            console().print(change.difference)
        if failed := [result for result in results if result.exit_status and not result.off_pin]:
            print_results(console(), failed, every_story=False, detail=True)
        console().print(
            f"{'Out of date' if dry_run else 'Rewritten'}: {len(changes)} of the files."
        )
        raise typer.Exit(status)
