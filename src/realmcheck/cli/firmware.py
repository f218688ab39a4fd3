"""The commands that hold a firmware against the models."""

import itertools
from pathlib import Path
from typing import Annotated

import typer

from realmcheck.cli.options import (
    Allow,
    Flash,
    Json,
    Out,
    Rmm,
    Scheduler,
    TargetOption,
    TfA,
    design_among,
    target_for,
)
from realmcheck.cli.output import errors_reported, finish, require_writable
from realmcheck.design.catalogue import is_folder, load_model
from realmcheck.errors import BadInput, not_among
from realmcheck.formats.junit import KIND as JUNIT
from realmcheck.formats.junit import write_junit
from realmcheck.judging.validate import validate_logs
from realmcheck.paths import DEFAULT_OUT
from realmcheck.targets.builds import default_target
from realmcheck.targets.coverage import KIND as LCOV
from realmcheck.targets.image.flash import Images
from realmcheck.targets.target import DEFAULT_TIMEOUT
from realmcheck.testing import campaign
from realmcheck.testing.suites import shipped_suites
from realmcheck.testing.triage.known import KIND as KNOWN
from realmcheck.views.progress import Activity

Junit = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")]


def generate(
    suite: Annotated[
        str | None,
        typer.Argument(metavar="[MODEL|DIR]", help="By default, every suite's."),
    ] = None,
    target: TargetOption = None,
    image: Flash = None,
    tf_a: TfA = None,
    rmm: Rmm = None,
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Write conformance traces that cover a model, sized for a target."""
    with errors_reported(as_json):
        require_writable(out)
        model, images = None, Images(image, tf_a, rmm)
        target = target_for(target, images)
        if suite in shipped_suites():
            target = target or default_target(shipped_suites()[suite].model)
        elif suite and is_folder(suite):
            model, suite = load_model(Path(suite)), None
        elif suite:
            raise BadInput(not_among("model with a suite", suite, shipped_suites()))
        with Activity() as activity, activity.watch("generate") as progress:
            results = campaign.generate(
                target or default_target(model), suite, out, progress, model, images
            )
        finish(results, as_json)


def replay(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR] [TRACE|LOG]...", help="A design; by default, its suites."),
    ] = None,
    target: TargetOption = None,
    image: Flash = None,
    tf_a: TfA = None,
    rmm: Rmm = None,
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
        bool, typer.Option("--judge-all", help="Also judge the logs that have been judged before.")
    ] = False,
    races: Annotated[
        bool,
        typer.Option("--races", help="Also race a pair of calls from each family of conflicts."),
    ] = False,
    all_races: Annotated[
        bool, typer.Option("--all-races", help="Also race a pair of each kind; it takes minutes.")
    ] = False,
    scheduler: Scheduler = None,
    allow: Allow = None,
    coverage: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the firmware's line coverage, in lcov's format."),
    ] = None,
) -> None:
    """Run traces on a firmware, and say whether the model allows what it did."""
    with errors_reported(as_json):
        require_writable(out)
        model, files = design_among(files or [])
        images = Images(image, tf_a, rmm)
        target = target_for(target, images) or default_target(model)
        _prepare_for(junit, write_known, coverage, inputs=[*files, Path(target), *images.given])
        if files and (races or all_races):
            raise BadInput("--races and --all-races add to the generated suite, so name no traces")
        with Activity() as activity, activity.watch(target) as progress:
            results = campaign.replay(
                target,
                files,
                out,
                progress,
                timeout,
                record=record,
                known=known,
                new_known=write_known,
                remember=not judge_all,
                scheduler=scheduler,
                allow=allow or (),
                races="deep" if all_races else "ci" if races else "quick",
                model=model,
                lcov=coverage,
                images=images,
            )
        if junit:
            write_junit(junit, results)
        finish(results, as_json)


def _prepare_for(
    junit: Path | None, known: Path | None = None, lcov: Path | None = None, *, inputs: list[Path]
) -> None:
    """Before a long run, rather than when its results are due."""
    named = {"--junit": junit, "--write-known": known, "--coverage": lcov}
    given = [(option, file) for option, file in named.items() if file]
    for (one, first), (other, second) in itertools.combinations(given, 2):
        if first.resolve() == second.resolve():
            raise BadInput(f"{one} and {other} both name {first}")
    for kind, file in ((JUNIT, junit), (KNOWN, known), (LCOV, lcov)):
        if file:
            kind.require_room(file, inputs)
            file.parent.mkdir(parents=True, exist_ok=True)


def validate(
    logs: Annotated[
        list[Path], typer.Argument(metavar="[DIR] LOG...", help="- is standard input.")
    ],
    out: Annotated[Path, typer.Option(hidden=True)] = DEFAULT_OUT,
    as_json: Json = False,
    junit: Junit = None,
    allow: Allow = None,
) -> None:
    """Say whether the model allows what a firmware did."""
    with errors_reported(as_json):
        model, logs = design_among(logs)
        if not logs:
            raise BadInput("name a log as well as the design")
        _prepare_for(junit, inputs=logs)
        with Activity() as activity, activity.watch("validate") as progress:
            results = validate_logs(logs, progress, model, allow or ())
        if junit:
            write_junit(junit, results)
        finish(results, as_json)
