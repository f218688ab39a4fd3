"""The commands."""

import gc
import signal
from pathlib import Path
from typing import Annotated

import typer

from realmcheck.arch import campaign as arch_campaign
from realmcheck.checking import proofs, selection
from realmcheck.checking.hunting import campaign as hunting
from realmcheck.checking.run import Settings
from realmcheck.checking.schedule import run_rows
from realmcheck.cli import arch
from realmcheck.cli.bench.command import bench
from realmcheck.cli.doctor import doctor
from realmcheck.cli.explore import explore
from realmcheck.cli.findings import findings
from realmcheck.cli.firmware import generate, replay, validate
from realmcheck.cli.fuzz import fuzz
from realmcheck.cli.hunt import MOST_SECONDS, hunt, hunts
from realmcheck.cli.mutate import mutate
from realmcheck.cli.new import new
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
from realmcheck.cli.output import console, errors_reported, finish, finish_json, require_writable
from realmcheck.cli.repin import repin
from realmcheck.design.catalogue import shipped_models, shipped_proofs
from realmcheck.design.port import Buildable
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats.manifests.schema import Engine
from realmcheck.formats.manifests.table import TIERS
from realmcheck.formats.results import Result
from realmcheck.paths import DEFAULT_OUT
from realmcheck.targets.builds import every_target
from realmcheck.testing import campaign
from realmcheck.views import listing
from realmcheck.views.progress import Activity

app = typer.Typer(
    help="An executable formal model of Arm CCA. Exit status: 0 all as expected, "
    "1 a violation or divergence, 2 bad input, 3 undecided.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def verify(
    tier: TierOption = "quick",
    out: Out = DEFAULT_OUT,
    as_json: Json = False,
    timeout: Timeout = None,
    scheduler: Scheduler = None,
) -> None:
    """Model-check, find the attacks, and replay the generated traces on firmware."""
    with errors_reported(as_json):
        require_writable(out)
        symbolic, not_run = proofs.for_verify(tier)
        rows = [*selection.rows_to_check([], tier, [], []), *symbolic]
        targets = [t for t in every_target().values() if t.tier in TIERS[: TIERS.index(tier) + 1]]
        unfetched = [r for t in targets if tier == "quick" and t.is_optional() for r in _lack(t)]
        # A sanitized build answers as the plain one, whose verdicts are then in the cache.
        targets.sort(key=lambda target: target.name.endswith("-sanitized"))
        replays = [
            (t.name, campaign.replay_job(t.name, out, tier if t.races else "quick"))
            for t in targets
            if t.name not in {result.name for result in unfetched}
        ]
        plan = hunting.Plan(out, hunting.SECONDS.get(tier, 0))
        quarries = selection.quarries([], []) if plan.seconds else []
        brief_hunts = [hunting.job_of(quarry, plan) for quarry in quarries]
        with Activity() as activity:
            results = run_rows(
                rows,
                Settings(out, timeout=timeout, scheduler=scheduler),
                activity.watch,
                [*replays, ("sail", arch_campaign.verify), *brief_hunts],
            )
        results += [*unfetched, *not_run]
        _report(results, f"verify, {tier} tier", out)
        finish(results, as_json, detail=True)


def _lack(target: Buildable) -> list[Result]:
    """Another project's firmware, which a machine that reaches no Debian mirror does not have."""
    try:
        target.program()
    except Undecided as error:
        return [Result(name=target.name, verdict="undecided", reason=str(error), optional=True)]
    return []


def _report(results: list[Result], title: str, out: Path) -> None:
    """A report that cannot be written must not cost the run its verdicts."""
    # No other command should wait for jinja2 to load.
    from realmcheck.views.report import write_report

    try:
        typer.echo(f"Report: {write_report(results, title, out)}", err=True)
    except OSError as error:
        typer.echo(f"realmcheck: cannot write {error.filename}: {error.strerror}", err=True)
    except BadInput as error:
        typer.echo(f"realmcheck: {error}", err=True)
    except Exception as error:
        typer.echo(f"realmcheck: internal error in the report: {error!r}", err=True)


@app.command("list")
def list_all(models: Models = None, as_json: Json = False) -> None:
    """List the models with their checks, invariants and safeguards, and the targets."""
    with errors_reported(as_json):
        listed = listing.inventory(
            selection.models_named(models or [*shipped_models(), *shipped_proofs()])
        )
        if as_json:
            finish_json(0, (), **listed)
        listing.print_inventory(console(), listed)


@app.command()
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


@app.command()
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


for command in (
    hunt,
    findings,
    generate,
    replay,
    fuzz,
    validate,
    explore,
    mutate,
    repin,
    new,
    bench,
    doctor,
):
    app.command()(command)
app.add_typer(arch.app, name="arch")


_ALLOCATIONS_PER_COLLECTION = 50_000


def main() -> None:
    # These too must unwind the run, so that no child is left behind.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if ending == signal.SIGINT or signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    # Traces and logs are many small objects without cycles, so collecting often is wasted.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    app(prog_name="realmcheck")
