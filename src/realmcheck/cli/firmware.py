"""The commands that hold a firmware against the models."""

from pathlib import Path
from typing import Annotated

import typer

from realmcheck.cli.options import DEFAULT_OUT, Json, Out, TargetOption
from realmcheck.cli.output import errors_reported, finish, require_writable
from realmcheck.conformance import campaign
from realmcheck.conformance.target import DEFAULT_TIMEOUT
from realmcheck.conformance.validate import validate_logs
from realmcheck.views.progress import Activity


def generate(
    model: Annotated[str | None, typer.Argument(help="rmm or delegation; by default both.")] = None,
    target: TargetOption = "reference",
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Write conformance traces that cover a model, sized for a target."""
    with errors_reported(as_json):
        require_writable(out)
        with Activity() as activity, activity.watch("generate") as progress:
            results = campaign.generate(target, model, out, progress)
        finish(results, as_json)


def replay(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[TRACE|LOG]...", help="By default, the generated suite."),
    ] = None,
    target: TargetOption = "reference",
    timeout: Annotated[
        float, typer.Option(min=0.1, help="Seconds after which a trace counts as a hang.")
    ] = DEFAULT_TIMEOUT,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Run traces on a firmware, and say whether the model allows what it did."""
    with errors_reported(as_json):
        require_writable(out)
        with Activity() as activity, activity.watch(target) as progress:
            results = campaign.replay(target, files or [], out, progress, timeout)
        finish(results, as_json)


def validate(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="- is standard input.")],
    out: Annotated[Path, typer.Option(hidden=True)] = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Say whether the model allows what a firmware did."""
    with errors_reported(as_json):
        with Activity() as activity, activity.watch("validate") as progress:
            results = validate_logs(logs, progress)
        finish(results, as_json)
