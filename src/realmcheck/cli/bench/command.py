"""Measures the commands as a user runs them. A ratio compares runs of one call."""

from collections.abc import Callable
from typing import Annotated, Literal

import typer

from realmcheck.cli.bench.checks import measure_check, measure_pool
from realmcheck.cli.bench.explore import measure_steps
from realmcheck.cli.bench.guidance import measure_guidance
from realmcheck.cli.bench.recall import measure_recall
from realmcheck.cli.bench.replays import measure_suite
from realmcheck.cli.bench.validation import measure_scale, measure_validation
from realmcheck.cli.models.hunt import MOST_SECONDS
from realmcheck.cli.options import Allow, Json
from realmcheck.cli.output import console, errors_reported, finish_json
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput
from realmcheck.views.benchmarks import print_figures
from realmcheck.views.progress import Activity


def bench(
    events: Annotated[int, typer.Option(min=100, help="The length of the shorter log.")] = 25_000,
    as_json: Json = False,
    only: Annotated[
        Literal["check", "pool", "suite", "validate", "scale", "explore", "hunt", "fuzz"] | None,
        typer.Option(help="Run one benchmark alone. `hunt`, `fuzz` and `scale` run only so."),
    ] = None,
    seconds: Annotated[
        float,
        typer.Option(
            min=1, max=MOST_SECONDS, help="For `hunt`, each flaw's time; for `fuzz`, each run's."
        ),
    ] = 120,
    compared: Annotated[
        int, typer.Option(min=0, help="For `hunt`: how many flaws TLC and random walks get too.")
    ] = 12,
    model: Annotated[
        list[str] | None, typer.Option(metavar="MODEL|DIR", help="For `hunt`: only this one.")
    ] = None,
    megabytes: Annotated[
        int, typer.Option(min=10, max=16_384, help="For `scale`: the size of the larger Realm.")
    ] = 1000,
    sample: Annotated[int, typer.Option(min=1, help="For `fuzz`: how many mutants.")] = 300,
    runs: Annotated[int, typer.Option(min=1, help="For `fuzz`: how many on each side.")] = 2,
    seed: Annotated[int, typer.Option(help="For `fuzz`: of the mutants and the first run.")] = 0,
    target: Annotated[
        str | None, typer.Option(help="Measure `suite` alone, on this firmware.")
    ] = None,
    build: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Compiles that firmware from nothing, in a shell."),
    ] = None,
    allow: Allow = None,
) -> None:
    """Measure speed, each figure beside its baseline from the same run. It takes minutes."""
    benchmarks: dict[str, Callable[[Progress], dict[str, float]]] = {
        "check": measure_check,
        "pool": measure_pool,
        "suite": lambda progress: measure_suite(progress, target, build, allow or ()),
        "validate": lambda progress: measure_validation(events, progress),
        "explore": measure_steps,
    }
    figures: dict[str, float] = {}
    finds: dict[str, float | None] = {}
    with errors_reported(as_json):
        if (target is None) != (build is None) or (target and only not in (None, "suite")):
            raise BadInput("--target and --build go together, and with no benchmark but `suite`")
        only = "suite" if target else only
        with Activity() as activity, activity.watch("bench") as progress:
            if only == "hunt":
                figures, finds = measure_recall(progress, seconds, compared, model or [])
            elif only == "fuzz":
                figures = measure_guidance(progress, seconds, sample, seed, runs)
            elif only == "scale":
                figures = measure_scale(megabytes, progress)
            else:
                for name in [only] if only else benchmarks:
                    figures |= benchmarks[name](progress)
        if as_json:
            finish_json(0, (), figures=figures, **({"finds": finds} if finds else {}))
        print_figures(console(), figures)
        for name in (name for name, taken in finds.items() if taken is None):
            console().print(f"missed  {name}")
