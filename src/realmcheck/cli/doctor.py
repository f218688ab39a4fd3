"""Says which tools are missing and what to install, or which hook of a port is wrong."""

import dataclasses
import os
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from realmcheck import paths
from realmcheck.arch import tools as arch_tools
from realmcheck.cli.options import Flash, Json, Rmm, TfA, target_for
from realmcheck.cli.output import console, errors_reported, finish_json
from realmcheck.design.plugin import shipped_designs
from realmcheck.engines.processes import require, run
from realmcheck.engines.tla import apalache, java
from realmcheck.errors import Undecided
from realmcheck.formats.values import Record
from realmcheck.targets.builds import command_of
from realmcheck.targets.doctor import examine_port
from realmcheck.targets.image.flash import Images


def _version(program: str, package: str) -> str:
    status, output = run([require(program, package), "--version"])
    if status != 0:
        raise Undecided(f"{program} does not run; on Debian or Ubuntu: apt-get install {package}")
    return output.splitlines()[0]


def _tlc() -> str:
    jar = java.chosen_jar() or paths.home() / "tlc" / java.JAR_NAME
    return str(jar) if jar.exists() else f"{require('mvn', 'maven')} will fetch it on first use"


# Each tool, whether `verify` needs it, and how to find it.
_TOOLS: list[tuple[str, bool, Callable[[], str]]] = [
    ("java", True, lambda: _version("java", java.JDK_PACKAGE)),
    ("javac", True, lambda: _version("javac", java.JDK_PACKAGE)),
    ("TLC", True, _tlc),
    ("C compiler", True, lambda: _version(os.environ.get("CC", "cc"), "gcc libc6-dev")),
    *(tool for _, design in shipped_designs() for tool in design.tools),
    ("Apalache", False, apalache.launcher),
    *arch_tools.doctor_rows(),
]


def examine() -> list[Record]:
    """It fetches and builds nothing."""
    tools = []
    for name, required, find in _TOOLS:
        try:
            found, detail = True, find()
        except Undecided as error:
            found, detail = False, str(error)
        tools.append({"name": name, "required": required, "found": found, "detail": detail})
    return tools


def _finish_port(target: str, images: Images, as_json: bool) -> NoReturn:
    hooks = list(examine_port(target, command_of(target, images=images)))
    status = int(any(hook.state == "faulty" for hook in hooks))
    if as_json:
        finish_json(status, hooks=[dataclasses.asdict(hook) for hook in hooks])
    for hook in hooks:
        console().print(f"{hook.state:10}{hook.name:20}{hook.detail}".rstrip())
        if hook.cure:
            console().print(f"{'':30}{hook.cure}.")
    if any(hook.cure for hook in hooks):
        console().print("If the port already does that, the fault is the firmware's: try `replay`.")
    elif status:
        console().print("An image has no port, so the fault is the firmware's: try `replay`.")
    raise typer.Exit(status)


def doctor(
    as_json: Json = False,
    target: Annotated[
        str | None,
        typer.Option(metavar="NAME|COMMAND", help="Test this port, hook by hook, instead."),
    ] = None,
    image: Flash = None,
    tf_a: TfA = None,
    rmm: Rmm = None,
) -> None:
    """Say what is installed and what is missing."""
    with errors_reported(as_json):
        images = Images(image, tf_a, rmm)
        if (target := target_for(target, images)) is not None:
            _finish_port(target, images, as_json)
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
