"""The `findings` command."""

import typer

from realmcheck.checking import selection
from realmcheck.checking.findings import answers, rows_behind
from realmcheck.checking.run import Settings
from realmcheck.checking.schedule import run_rows
from realmcheck.cli.options import Json, Models, Out
from realmcheck.cli.output import errors_reported, finish, finish_json, require_writable
from realmcheck.formats.results import exit_status
from realmcheck.paths import DEFAULT_OUT
from realmcheck.views.findings_table import findings_table
from realmcheck.views.progress import Activity


def findings(models: Models = None, out: Out = DEFAULT_OUT, as_json: Json = False) -> None:
    """Run the checks behind a design's findings, and print the table as Markdown."""
    with errors_reported(as_json):
        named = selection.models_named(models or [])
        rows = rows_behind(named)
        require_writable(out)
        with Activity() as activity:
            results = run_rows(rows, Settings(out), activity.watch)
        found = answers(named, results)
        if as_json:
            listed = [a.finding.model_dump() | {"verdict": a.verdict} for a in found]
            finish_json(exit_status(results), results, findings=listed)
        typer.echo(findings_table(found))
        if surprises := [result for result in results if result.exit_status]:
            typer.echo()
            finish(surprises, as_json)
