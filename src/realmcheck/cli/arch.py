"""The commands of the Sail model."""

import functools
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from realmcheck.arch import campaign
from realmcheck.arch.solving import prove as proofs
from realmcheck.arch.solving import sampling
from realmcheck.arch.solving import vectors as making
from realmcheck.checking.schedule import Job, run_jobs
from realmcheck.cli.arch_explain import explain
from realmcheck.cli.options import Json, Out
from realmcheck.cli.output import errors_reported, finish, require_writable
from realmcheck.errors import BadInput, not_among
from realmcheck.formats.vectors import FOLDER
from realmcheck.paths import DEFAULT_OUT
from realmcheck.views.progress import Activity

app = typer.Typer(
    help="The Sail model of granule protection and stage-1 permissions.", no_args_is_help=True
)


def _run(jobs: list[tuple[str, Job]], as_json: bool) -> NoReturn:
    with Activity() as activity:
        results = run_jobs(jobs, activity.watch)
    finish([result for found in results for result in found], as_json)


@app.command()
def prove(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[PROPERTY]...", help="By default, all.")
    ] = None,
    examples: Annotated[
        int, typer.Option(min=1, help="How many inputs to try each property on in C.")
    ] = sampling.EXAMPLES,
    out: Annotated[Path, typer.Option(hidden=True)] = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Prove the properties for all inputs, refute their false twins, and try them in C."""
    with errors_reported(as_json):
        work = functools.partial(proofs.prove, names or [], examples)
        _run([campaign.guarded("prove", work)], as_json)


@app.command()
def vectors(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FUNCTION]...", help=f"Of {', '.join(making.ENTRIES)}."),
    ] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Write nothing, and fail unless traces/vectors is current."),
    ] = False,
    update: Annotated[bool, typer.Option("--update", help="Write to traces/vectors.")] = False,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Make a test vector for every feasible path, and more at boundaries."""
    with errors_reported(as_json):
        if unknown := [name for name in names or [] if name not in making.ENTRIES]:
            raise BadInput(not_among("function", unknown[0], making.ENTRIES))
        if check and update:
            raise BadInput("give either --check or --update")
        folder = FOLDER if check or update else out / "vectors"
        if not check:
            require_writable(folder)
        jobs = [
            campaign.guarded(name, functools.partial(making.make, name, folder, check=check))
            for name in dict.fromkeys(names or making.ENTRIES)
        ]
        _run(jobs, as_json)


@app.command()
def compare(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ORACLE]...", help=f"Of {', '.join(campaign.ORACLES)}."),
    ] = None,
    oracles: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The truth tables of Arm's Sail model.")
    ] = None,
    out: Annotated[Path, typer.Option(hidden=True)] = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Hold the model against QEMU, Arm's own model, firmware's tables and the TLA+ models."""
    with errors_reported(as_json):
        _run(campaign.comparisons(names or [], oracles), as_json)


app.command()(explain)
