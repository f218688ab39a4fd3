"""Runs the user's own Apalache: its type checker, and its bounded search."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from realmcheck.engines import stepper
from realmcheck.engines.instance import CONSTANT_INIT, ROOT, Instance
from realmcheck.engines.processes import last_lines, run
from realmcheck.engines.search import Search
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, comparable, members

FOUND_A_VIOLATION = 12

_TYPE_ERROR = re.compile(r"\[(\w+)\.tla:(\d+):[^\]]*\]: (.*?)\s+E@", re.S)


def launcher() -> str:
    chosen = os.environ.get("REALMCHECK_APALACHE", "apalache-mc")
    if found := shutil.which(chosen):
        return str(Path(found).absolute())
    raise Undecided(
        f"Apalache ({chosen}) is not installed, and is in no package registry; unpack a release of "
        "apalache-mc/apalache and put apalache-mc on PATH, or name it in REALMCHECK_APALACHE"
    )


def _run(instance: Instance, scratch: Path, arguments: list[str]) -> tuple[int, str]:
    # Apalache looks for modules only beside the root.
    for folder in reversed(instance.library):
        for module in folder.glob("*.tla"):
            shutil.copyfile(module, scratch / module.name)
    status, output = run([launcher(), *arguments], folder=scratch)
    if error := _TYPE_ERROR.search(output):
        raise BadFile(instance.source_of(error[1]) or instance.folder, int(error[2]), error[3])
    return status, output


def typecheck(instance: Instance) -> None:
    with instance.written() as scratch:
        status, output = _run(instance, scratch, ["typecheck", f"{instance.module}.tla"])
    if status != 0:
        raise Undecided(f"Apalache could not check the types:\n{last_lines(output)}")


def search(
    instance: Instance, *, length: int, invariants: Iterable[str], evidence: Iterable[str]
) -> Search:
    with instance.written() as scratch:
        (scratch / f"{ROOT}.cfg").write_text("\n".join([*instance.directives, ""]))
        options = [f"--config={ROOT}.cfg", f"--cinit={CONSTANT_INIT}", f"--length={length}"]
        options += ["--no-deadlock", "--run-dir=run"]
        status, output = _run(instance, scratch, ["check", *options, f"{ROOT}.tla"])
        version = re.search(r"APALACHE version: (\S+)", output)
        engine = f"Apalache {version[1]}" if version else "Apalache"
        stored = scratch / "run" / "violation.itf.json"
        if status == FOUND_A_VIOLATION and stored.exists():
            states = itf.loads(stored.read_text())["states"]
            return _retraced(instance, engine, states, invariants, evidence)
    if status != 0:
        raise Undecided(f"Apalache stopped without a verdict:\n{last_lines(output)}")
    return Search(
        engine, doubt=f"no violation within {length} steps; longer runs were not searched"
    )


def _retraced(
    instance: Instance,
    engine: str,
    states: list[Record],
    invariants: Iterable[str],
    evidence: Iterable[str],
) -> Search:
    """Follows Apalache's states in the stepper, which confirms them and labels the steps."""
    steps: list[Step] = []
    number = 0
    with stepper.started(instance) as model:
        for state in states:
            choices = model.steps_from(number) if steps else model.initial()
            for number, step in choices:  # noqa: B007 - the next round starts from `number`
                if comparable(step.state) == comparable({v: state[v] for v in step.state}):
                    steps.append(step)
                    break
            else:
                raise Undecided(
                    f"TLC does not allow step {len(steps)} of Apalache's counterexample"
                )
        violated = [name for name in invariants if not model.evaluate_in(number, name)]
        if not violated:
            raise Undecided("TLC finds no violation at the end of Apalache's counterexample")
        seen = {name: members(model.evaluate_in(number, name)) for name in evidence}
    return Search(engine, violated[0], steps, seen)
