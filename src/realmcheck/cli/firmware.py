"""The commands that hold a firmware against the models."""

from pathlib import Path
from typing import Annotated

import typer

from realmcheck.cli.options import DEFAULT_OUT, Json, Out, Scheduler, TargetOption
from realmcheck.cli.output import errors_reported, finish, require_writable
from realmcheck.conformance import campaign, race_suite
from realmcheck.conformance.design_builds import DESIGNS
from realmcheck.conformance.known import KIND as KNOWN
from realmcheck.conformance.target import DEFAULT_TIMEOUT
from realmcheck.conformance.validate import validate_logs
from realmcheck.errors import BadInput
from realmcheck.formats.junit import KIND as JUNIT
from realmcheck.formats.junit import write_junit
from realmcheck.views.progress import Activity

Junit = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")]


def generate(
    model: Annotated[str | None, typer.Argument(help="By default, every suite's.")] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="NAME|PATH", help="By default reference, or the model's own design."),
    ] = None,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Write conformance traces that cover a model, sized for a target."""
    with errors_reported(as_json):
        require_writable(out)
        with Activity() as activity, activity.watch("generate") as progress:
            target = target or (model if model in DESIGNS else None) or "reference"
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
    known: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Fail only on other divergences, or on lost coverage."),
    ] = None,
    write_known: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Accept this run's divergences and coverage."),
    ] = None,
    junit: Junit = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="DIR|LOG", help="Keep each trace's log; for one trace, as *.jsonl."),
    ] = None,
    judge_all: Annotated[
        bool, typer.Option("--judge-all", help="Also judge the logs that have conformed before.")
    ] = False,
    races: Annotated[
        bool,
        typer.Option("--races", help="Also race a pair of calls from each family of conflicts."),
    ] = False,
    all_races: Annotated[
        bool, typer.Option("--all-races", help="Also race a pair of each kind; it takes minutes.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Run traces on a firmware, and say whether the model allows what it did."""
    with errors_reported(as_json):
        require_writable(out)
        _prepare_for(junit, write_known, inputs=[*(files or []), Path(target)])
        if files and (races or all_races):
            raise BadInput("--races and --all-races add to the generated suite, so name no traces")
        with Activity() as activity, activity.watch(target) as progress:
            results = campaign.replay(
                target,
                files or [],
                out,
                progress,
                timeout,
                record=record,
                known=known,
                new_known=write_known,
                remember=not judge_all,
                scheduler=scheduler,
                further=race_suite.BY_TIER["deep" if all_races else "ci" if races else "quick"],
            )
        if junit:
            write_junit(junit, results)
        finish(results, as_json)


def _prepare_for(junit: Path | None, known: Path | None, *, inputs: list[Path]) -> None:
    """Before a long run, rather than when its results are due."""
    if junit and known and junit.resolve() == known.resolve():
        raise BadInput(f"--junit and --write-known both name {junit}")
    for kind, file in ((JUNIT, junit), (KNOWN, known)):
        if file:
            kind.require_room(file, inputs)
            file.parent.mkdir(parents=True, exist_ok=True)


def validate(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="- is standard input.")],
    out: Annotated[Path, typer.Option(hidden=True)] = DEFAULT_OUT,
    as_json: Json = False,
    junit: Junit = None,
) -> None:
    """Say whether the model allows what a firmware did."""
    with errors_reported(as_json):
        _prepare_for(junit, None, inputs=logs)
        with Activity() as activity, activity.watch("validate") as progress:
            results = validate_logs(logs, progress)
        if junit:
            write_junit(junit, results)
        finish(results, as_json)
