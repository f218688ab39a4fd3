"""`verify`: a whole tier."""

from pathlib import Path

import typer

from realmcheck.arch import campaign as arch_campaign
from realmcheck.checking import proofs, selection
from realmcheck.checking.hunting import campaign as hunting
from realmcheck.checking.run import Settings
from realmcheck.checking.schedule import run_rows
from realmcheck.cli.options import Json, Out, Scheduler, TierOption, Timeout
from realmcheck.cli.output import errors_reported, finish, require_writable
from realmcheck.design.port import Buildable
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats.manifests.table import TIERS
from realmcheck.formats.results import Result
from realmcheck.paths import DEFAULT_OUT
from realmcheck.targets.builds import every_target
from realmcheck.testing import campaign
from realmcheck.views.progress import Activity
from realmcheck.views.report import write_report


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
    try:
        typer.echo(f"Report: {write_report(results, title, out)}", err=True)
    except OSError as error:
        typer.echo(f"realmcheck: cannot write {error.filename}: {error.strerror}", err=True)
    except BadInput as error:
        typer.echo(f"realmcheck: {error}", err=True)
    except Exception as error:
        typer.echo(f"realmcheck: internal error in the report: {error!r}", err=True)
