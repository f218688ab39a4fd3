"""Starts a command, and loads no other: loading them all takes twice as long."""

import gc
import pkgutil
import signal
import sys
from collections.abc import Iterable

import typer

COMMANDS = {
    "verify": "models.verify:verify",
    "list": "models.inventory:list_all",
    "check": "models.check:check",
    "attack": "models.check:attack",
    "hunt": "models.hunt:hunt",
    "findings": "findings:findings",
    "generate": "firmware:generate",
    "replay": "firmware:replay",
    "fuzz": "fuzz:fuzz",
    "validate": "firmware:validate",
    "explore": "explore:explore",
    "mutate": "mutate:mutate",
    "repin": "models.repin:repin",
    "new": "models.new:new",
    "bench": "bench.command:bench",
    "doctor": "doctor:doctor",
    "arch": "arch:app",
}

_ALLOCATIONS_PER_COLLECTION = 50_000


def app_with(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        help="An executable formal model of Arm CCA. Exit status: 0 all as expected, "
        "1 a violation or divergence, 2 bad input, 3 undecided.",
        # Without one, a lone command would not be called by its name.
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        command = pkgutil.resolve_name(f"realmcheck.cli.{COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    # These too must unwind the run, so that no child is left behind.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if ending == signal.SIGINT or signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    # Traces and logs are many small objects without cycles, so collecting often is wasted.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    app_with(COMMANDS.keys() & sys.argv[1:2] or COMMANDS)(prog_name="realmcheck")
