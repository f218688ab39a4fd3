"""Tests a port hook by hook, with the tests that the designs have. See docs/porting.md."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from realmcheck.design.plugin import shipped_designs
from realmcheck.design.port import Fault
from realmcheck.errors import BadInput, Undecided
from realmcheck.judging.dialects import judges_of
from realmcheck.targets.arena import arena_of
from realmcheck.targets.target import Target


@dataclass(frozen=True)
class Diagnosis:
    name: str
    # "absent" is a part that the header does not offer, and "untested" one behind a faulty hook,
    # or whose test needs more memory than there is.
    state: Literal["ok", "faulty", "untested", "absent"]
    detail: str = ""
    cure: str = ""


def examine_port(name: str, command: Path | Sequence[str]) -> Iterator[Diagnosis]:
    with contextlib.ExitStack() as running:
        try:
            target = running.enter_context(Target(name, command))
        except BadInput as error:
            yield Diagnosis(
                "boot", "faulty", str(error), "`boot` must return; the header comes first"
            )
        else:
            yield from _examine(target)


def _examine(target: Target) -> Iterator[Diagnosis]:
    if not judges_of(target.header):
        raise Undecided(f"RMI version {target.header.rmi} is not modelled in this release")
    try:
        arena_of(target.header)
    except Undecided as error:
        yield Diagnosis("boot", "faulty", str(error), "Declare more in `memory`")
        return
    yield Diagnosis("boot", "ok")
    # It has no port to cure.
    is_image = target.header.runs_image
    # For each hook that cannot be relied on, the faulty one behind that.
    culprits: dict[str, str] = {}
    designs = (each for _, each in shipped_designs() if each.judges and each.judges(target.header))
    for hook in (hook for design in designs for hook in design.hooks):
        if missing := [event for event in hook.events if event not in target.header.recorded]:
            yield Diagnosis(hook.name, "absent", f"the header's `events` has no `{missing[0]}`")
        elif culprit := next((culprits[other] for other in hook.after if other in culprits), None):
            culprits[hook.name] = culprit
            yield Diagnosis(hook.name, "untested", f"it needs {culprit}")
        else:
            try:
                hook.test(target)
            except Fault as fault:
                culprits[hook.name] = hook.name
                yield Diagnosis(hook.name, "faulty", str(fault), "" if is_image else hook.cure)
            except Undecided as obstacle:
                yield Diagnosis(hook.name, "untested", str(obstacle))
            else:
                yield Diagnosis(hook.name, "ok")
