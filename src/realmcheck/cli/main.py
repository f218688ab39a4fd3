"""The commands."""

import functools
import signal
from pathlib import Path
from typing import Annotated

import typer

from realmcheck.checks import selection
from realmcheck.checks.run import Engine, Settings
from realmcheck.checks.schedule import run_rows
from realmcheck.cli.bench import measure_validation
from realmcheck.cli.doctor import examine
from realmcheck.cli.output import console, errors_reported, finish, finish_json, require_writable
from realmcheck.conformance import campaign
from realmcheck.conformance.target import DEFAULT_TIMEOUT
from realmcheck.conformance.validate import validate_logs
from realmcheck.errors import Undecided
from realmcheck.formats.manifest import Tier
from realmcheck.views import listing
from realmcheck.views.progress import Activity

DEFAULT_OUT = Path("realmcheck-out")
VERIFIED_TARGETS = {
    "quick": ["reference", "tf-a"],
    "ci": ["reference", "reference-sanitized", "tf-a"],
    "deep": ["reference", "reference-sanitized", "tf-a"],
}

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Out = Annotated[Path, typer.Option(help="The folder for traces and reproducers.")]
TierOption = Annotated[Tier, typer.Option(help="Run the checks of this tier and the quicker ones.")]
Models = Annotated[
    list[str] | None, typer.Argument(metavar="[MODEL]...", help="Models, or folders.")
]
Without = Annotated[
    list[str] | None, typer.Option(metavar="SAFEGUARD", help="Switch a safeguard off.")
]
TargetOption = Annotated[
    str, typer.Option(metavar="NAME|PATH", help="A target, or your executable.")
]

app = typer.Typer(
    help="An executable formal model of Arm CCA. Exit status: 0 all as expected, "
    "1 a violation or divergence, 2 bad input, 3 undecided.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def verify(tier: TierOption = "quick", out: Out = DEFAULT_OUT, as_json: Json = False) -> None:
    """Model-check, find the attacks, and replay the generated traces on firmware."""
    with errors_reported(as_json):
        require_writable(out)
        rows = selection.rows_to_check([], tier, [], [])
        replays = [
            (t, functools.partial(campaign.replay, t, [], out)) for t in VERIFIED_TARGETS[tier]
        ]
        with Activity() as activity:
            results = run_rows(rows, Settings(out), activity.watch, replays)
        finish(results, as_json, detail=True)


@app.command("list")
def list_all(models: Models = None, as_json: Json = False) -> None:
    """List the models with their checks, invariants and safeguards, and the targets."""
    with errors_reported(as_json):
        listed = listing.inventory(selection.models_named(models or []))
        if as_json:
            finish_json(0, (), **listed)
        listing.print_inventory(console(), listed)


@app.command()
def check(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME|DIR]...", help="Checks, models, or folders."),
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="K=V", help="Change a bound.")
    ] = None,
    without: Without = None,
    engine: Annotated[Engine, typer.Option(help="The model checker.")] = "tlc",
    length: Annotated[int, typer.Option(min=1, help="How many steps Apalache searches.")] = 10,
    tier: TierOption = "ci",
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
) -> None:
    """Model-check. With --set or --without, a model stands for its most apt check."""
    with errors_reported(as_json):
        rows = selection.rows_to_check(names or [], tier, settings or [], without or [])
        require_writable(out)
        with Activity() as activity:
            results = run_rows(rows, Settings(out, engine, length), activity.watch)
        finish(results, as_json, every_story=len(rows) == 1, detail=True)


@app.command()
def attack(
    models: Models = None, without: Without = None, out: Out = DEFAULT_OUT, as_json: Json = False
) -> None:
    """For each safeguard, find and tell the shortest attack when it is off."""
    with errors_reported(as_json):
        rows = selection.attack_rows(models or [], without or [])
        require_writable(out)
        with Activity() as activity:
            results = run_rows(rows, Settings(out), activity.watch)
        finish(results, as_json, every_story=True)


@app.command()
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


@app.command()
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


@app.command()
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


@app.command()
def bench(
    events: Annotated[int, typer.Option(min=100, help="The length of the shorter log.")] = 25_000,
    as_json: Json = False,
) -> None:
    """Measure `validate` on a log of the reference firmware, and on one ten times as long."""
    with errors_reported(as_json):
        with Activity() as activity, activity.watch("bench") as progress:
            figures = measure_validation(events, progress)
        if as_json:
            finish_json(0, figures=figures)
        for name, figure in figures.items():
            console().print(f"{name.replace('_', ' '):24}{figure:,}")


@app.command()
def doctor(as_json: Json = False) -> None:
    """Say what is installed and what is missing."""
    with errors_reported(as_json):
        tools = examine()
        status = (
            Undecided.exit_status if any(t["required"] and not t["found"] for t in tools) else 0
        )
        if as_json:
            finish_json(status, tools=tools)
        for tool in tools:
            state = "ok" if tool["found"] else "missing" if tool["required"] else "optional"
            console().print(f"{state:10}{tool['name']:12}{tool['detail']}")
        raise typer.Exit(status)


def main() -> None:
    # These too must unwind the run, so that no child is left behind.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if ending == signal.SIGINT or signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    app(prog_name="realmcheck")
