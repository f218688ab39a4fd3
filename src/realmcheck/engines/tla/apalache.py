"""Runs the user's own Apalache, and trusts only an explicit report that it found nothing."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from realmcheck.engines.processes import last_lines, run
from realmcheck.engines.search import Search
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.diagnosis import parse_problem
from realmcheck.engines.tla.flattening import FLAT, flattened
from realmcheck.engines.tla.instance import CONSTANT_INIT, ROOT, Instance
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, members

FOUND_A_VIOLATION = 12

_TYPE_ERROR = re.compile(r"\[(\w+)\.tla:(\d+):[^\]]*\]: (.*?)\s+E@", re.S)
_OUTCOME = re.compile(r"^The outcome is: (\w+)", re.M)
_CHECKED = re.compile(r"^State (\d+): \w+ invariant \d+ holds", re.M)
_TIME_STAMP = re.compile(r" +[A-Z]@\d\d:\d\d:\d\d\.\d+$", re.M)


@dataclass(frozen=True)
class Report:
    engine: str
    # NoError, Error, or ExecutionsTooShort: no behaviour has the length that was asked for.
    outcome: str
    # After how many steps some invariant was shown to hold.
    checked: frozenset[int]
    counterexample: list[Record] = field(default_factory=list)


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
    if instance.replaced:
        raise Undecided("Apalache's types have no room for what a [contract] adds; use TLC")
    for folder in reversed(instance.library.folders):
        for module in folder.glob("*.tla"):
            shutil.copyfile(module, scratch / module.name)
    try:
        return run([launcher(), *arguments], folder=scratch)
    except OSError as error:
        raise Undecided(f"Apalache ({launcher()}) cannot be run: {error.strerror}") from error


def _engine(instance: Instance, output: str) -> str:
    """Its name and version, unless it refused the model."""
    if error := _TYPE_ERROR.search(output):
        source = instance.source_of(error[1])
        line, cause = int(error[2]) if source else None, " ".join(error[3].split())
        raise BadFile(source or instance.folder, line, cause)
    if problem := parse_problem(instance, _TIME_STAMP.sub("", output)):
        raise problem
    if "Ran out of heap memory" in output:
        raise Undecided("Apalache ran out of memory; try JVM_ARGS=-Xmx8g, or smaller bounds")
    version = re.search(r"APALACHE version: (\S+)", output)
    return f"Apalache {version[1]}" if version else "Apalache"


def _ending(output: str) -> str:
    return last_lines(_TIME_STAMP.sub("", output))


def typecheck(instance: Instance) -> str:
    """The engine that accepted the types."""
    flat = flattened(instance)
    with instance.written() as scratch:
        (scratch / f"{FLAT}.tla").write_text(flat.text, encoding="utf-8")
        status, output = _run(instance, scratch, ["typecheck", f"{FLAT}.tla"])
        if status != 0 and not _TYPE_ERROR.search(output):
            # Flattening itself may be at fault.
            status, output = _run(instance, scratch, ["typecheck", f"{instance.module}.tla"])
    return interpret_types(instance, status, flat.located(output))


def interpret_types(instance: Instance, status: int, output: str) -> str:
    engine = _engine(instance, output)
    if status != 0 or "Type checker [OK]" not in output:
        raise Undecided(f"Apalache could not check the types:\n{_ending(output)}")
    return engine


def check(instance: Instance, length: int, tuning: Sequence[str] = ()) -> Report:
    """Looks for a violation of the instance's invariants within `length` steps."""
    options = [f"--config={ROOT}.cfg", f"--cinit={CONSTANT_INIT}", f"--length={length}"]
    options += ["--no-deadlock", "--run-dir=run"]
    options += [f"--tuning-options={':'.join(tuning)}"] if tuning else []
    with instance.written() as scratch:
        (scratch / f"{ROOT}.cfg").write_text("\n".join([*instance.directives, ""]))
        status, output = _run(instance, scratch, ["check", *options, f"{ROOT}.tla"])
        stored = scratch / "run" / "violation.itf.json"
        return interpret(instance, status, output, stored.read_text() if stored.exists() else None)


def interpret(instance: Instance, status: int, output: str, violation: str | None) -> Report:
    """Apalache also exits with 0 when its solver gave up, and when nothing can happen."""
    engine = _engine(instance, output)
    outcome = found[1] if (found := _OUTCOME.search(output)) else ""
    report = Report(engine, outcome, frozenset(map(int, _CHECKED.findall(output))))
    if (status, outcome) == (FOUND_A_VIOLATION, "Error") and violation:
        trace = itf.loads(violation)
        # Its states have the constants too.
        variables = [{name: state[name] for name in trace["vars"]} for state in trace["states"]]
        return replace(report, counterexample=variables)
    if status == 0 and outcome in ("NoError", "ExecutionsTooShort") and "EXITCODE: OK" in output:
        return report
    raise Undecided(f"Apalache stopped without a verdict:\n{_ending(output)}")


def search(
    instance: Instance,
    *,
    length: int,
    invariants: Iterable[str],
    evidence: Iterable[str],
    named: Instance | None = None,
) -> Search:
    """A counterexample is told in the terms of `named`: the same, with names for its numbers."""
    report = check(instance, length)
    if report.counterexample:
        return retraced(named or instance, report, invariants, evidence)
    doubt = f"no violation within {length} steps; longer runs were not searched"
    if report.outcome != "NoError":
        doubt = f"no violation, but no run of the model has {length} steps"
    return Search(report.engine, doubt=doubt)


def retraced(
    instance: Instance, report: Report, invariants: Iterable[str], evidence: Iterable[str]
) -> Search:
    """Follows Apalache's states in TLC's stepper, which confirms them and labels the steps."""
    # Under a view, the stepper would take a state for any other with the same view.
    unmerged = [line for line in instance.directives if not line.startswith("VIEW")]
    steps: list[Step] = []
    number = 0
    with stepper.started(replace(instance, directives=unmerged)) as model:
        for state in report.counterexample:
            choices = model.steps_from(number) if steps else model.initial()
            for number, step in choices:  # noqa: B007 - the next round starts from `number`
                if instance.is_same_state(step.state, state):
                    steps.append(step)
                    break
            else:
                raise Undecided(
                    f"TLC does not allow step {len(steps)} of Apalache's counterexample"
                )
        violated = next((name for name in invariants if not model.evaluate_in(number, name)), None)
        if not violated:
            raise Undecided("TLC finds no violation at the end of Apalache's counterexample")
        seen = {name: members(model.evaluate_in(number, name)) for name in evidence}
    return Search(report.engine, violated, steps, seen)
