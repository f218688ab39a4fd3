"""The `explore` command."""

import contextlib
import os
import signal
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from realmcheck.cli.options import Without
from realmcheck.cli.output import INTERRUPTED, errors_reported
from realmcheck.design.catalogue import shipped_models
from realmcheck.errors import BadInput
from realmcheck.paths import DEFAULT_OUT


def explore(
    model: Annotated[
        str | None,
        typer.Argument(metavar="MODEL", help="A model, a check for its bounds, or a folder."),
    ] = None,
    web: Annotated[bool, typer.Option("--web", help="Serve a page on loopback.")] = False,
    without: Without = None,
    load: Annotated[
        Path | None, typer.Option(metavar="TRACE|LOG", help="Go on from a trace or a reproducer.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="K=V", help="Change a bound.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="NAME|COMMAND", help="The firmware to replay on.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, a free one.")] = 0,
    out: Annotated[Path, typer.Option(help="Where `save` writes by default.")] = DEFAULT_OUT,
) -> None:
    """Play the attacker: step through a model, in the terminal or in a browser."""
    # No other command should wait for prompt-toolkit and jinja2 to load.
    from realmcheck.explore import files
    from realmcheck.explore.scope import scope_named
    from realmcheck.explore.session import Session
    from realmcheck.explore.terminal import prompt
    from realmcheck.explore.terminal.commands import Commands
    from realmcheck.explore.web.page import Page
    from realmcheck.explore.web.server import listening

    with errors_reported(False), Session() as session:
        scope = scope_named(model, settings or [], without or []) if model else None
        if load:
            files.load(session, load, [scope.model] if scope else [], scope)
            changed = session.here.scope.switched(without or [], on=False).with_settings(
                settings or []
            )
            if changed != session.here.scope:
                prompt.tell([session.rescope(changed)])
        elif scope:
            session.open(scope)
        elif not web or without or settings:
            raise BadInput(f"name a folder, or a model: {', '.join(shipped_models())}")

        if web:
            with listening(Page(session, target, shows_catalogue=not load), port) as (url, server):
                _serve(url, server.serve_forever)
            return
        commands = Commands(session, out, target)
        prompt.tell(commands.welcome())
        if not sys.stdin.isatty():
            raise typer.Exit(prompt.run_script(session, commands))
        # At the prompt, an interrupt cancels one command. These still end the session.
        for ending in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, _end)
        prompt.run_prompt(session, commands)


def _end(*_: object) -> NoReturn:
    raise SystemExit(INTERRUPTED)


def _serve(url: str, serve_forever: Callable[[], None]) -> None:
    print(f"Explore at {url} until Ctrl-C.", flush=True)
    # Other users can read the browser's command line, so that names a file of ours.
    with tempfile.NamedTemporaryFile("w", prefix="realmcheck-", suffix=".html") as redirect:
        print(f'<meta http-equiv="refresh" content="0;url={url}">', file=redirect, flush=True)
        # With no display, the browser would be one that takes over this terminal.
        if sys.stdout.isatty() and (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            page = Path(redirect.name).as_uri()
            threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            serve_forever()
