"""Runs TLC, and trusts only an explicit report that it finished."""

import json
import re
import signal
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from realmcheck.engines.processes import OutOfTime, child, last_lines
from realmcheck.engines.search import DEADLOCK, CutShort, Extent, Progress, Search, Walks
from realmcheck.engines.tla import java
from realmcheck.engines.tla.diagnosis import (
    doubt,
    evaluation_problem,
    parse_problem,
    require_known_safeguards,
)
from realmcheck.engines.tla.instance import ROOT, TAKEN, Instance
from realmcheck.engines.tla.soundness import unsound_among
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, members

# TLC's message codes, from tlc2.output.EC.
INVARIANT_VIOLATED = {2107, 2110}
DEADLOCK_REACHED = 2114
TEMPORAL_VIOLATED = 2116
# By the first state, and by a step.
PROPERTY_VIOLATED = {2108, 2112}
BACK_TO_STATE = 2122
FINISHED_WITHOUT_ERROR = 2193
FINAL_STATISTICS = 2199
INITIAL_STATES = (2190, 2191)
VERSION = 2262
TRACE_FOLLOWS = {2121, 2264}
OUT_OF_STACK = 1005
OUT_OF_RESOURCES = {1001, 1002, 1003, OUT_OF_STACK}
ERROR_SEVERITIES = {1, 2}

_MESSAGE = re.compile(r"@!@!@STARTMSG (\d+):(\d) @!@!@\n(.*?)\n?@!@!@ENDMSG \1 @!@!@", re.S)
_DISTINCT = re.compile(r"([\d,]+) distinct states found")
_REPORT = "realmcheck:"
_EXTENT = re.compile(r"realmcheck-extent:(\{.*\})\n")

# The project's models take about 10 seconds for so many.
_MANY_STATES = 2_500
_BRIEF_HEAP = 256 * java.MEGABYTE
_BESIDE_THE_HEAP = 200 * java.MEGABYTE


def search(
    instance: Instance,
    *,
    workers: int,
    brief: bool,
    evidence: Iterable[str],
    progress: Progress,
    states: int | None = None,
    walks: Walks | None = None,
) -> Search:
    """With one worker, a counterexample is a shortest one, unless temporal or found by `walks`.

    `brief` favours start-up over speed, as far as suits the number of `states` that is expected.
    """
    # With several workers, the default TLC can miss a temporal violation (tlaplus issue 971),
    # and a seed does not settle the walks.
    workers = 1 if instance.temporal or walks else workers
    operators = {
        "evidence": evidence,
        "init": instance.named("INIT"),
        "next": instance.named("NEXT"),
        "invariants": instance.named("INVARIANT"),
        "temporal": instance.named("PROPERTY"),
    }
    options = [*_jvm_options(workers, brief, states), instance.own_modules_option]
    options += [f"-Drealmcheck.{key}={','.join(names)}" for key, names in operators.items()]
    arguments = ["-tool", "-workers", str(workers), "-fp", "0", "-checkpoint", "0"]
    if instance.temporal:
        # TLC would also judge the unfinished graph at intervals, so the load would pick the trace.
        arguments += ["-lncheck", "final"]
    if walks:
        arguments += ["-simulate", f"num={walks.count}", "-depth", str(walks.steps)]
        arguments += ["-seed", str(walks.seed)]
    with (instance if walks else _counting(instance)).written() as scratch:
        jvm = java.command(
            "Checker", scratch=scratch, library=instance.library.folders, options=options
        )
        output = _output_of([*jvm, *arguments, ROOT], scratch, progress)
    return interpret(instance, output)


def _counting(instance: Instance) -> Instance:
    """Walks choose among the disjuncts of the next-state relation, so theirs must stay as it is."""
    [relation] = instance.named("NEXT")
    directives = [line for line in instance.directives if line != f"NEXT {relation}"]
    definitions = instance.definitions | {"RealmcheckNext": f"{relation} /\\ {TAKEN}"}
    return replace(
        instance, directives=[*directives, "NEXT RealmcheckNext"], definitions=definitions
    )


def memory_needed(*, brief: bool) -> int:
    """What to reckon with for one search. A brief one stays far below its heap."""
    return (min(java.heap(), _BRIEF_HEAP) if brief else java.heap()) + _BESIDE_THE_HEAP


def _jvm_options(workers: int, brief: bool, states: int | None) -> list[str]:
    options = [
        f"-Xmx{java.heap()}",
        "-XX:MaxDirectMemorySize=256m",
        "-XX:+UseSerialGC" if workers == 1 else "-XX:+UseParallelGC",
        "-XX:+ExitOnOutOfMemoryError",
        "-Duser.language=en",
    ]
    if brief:
        options += java.THRIFTY_COMPILER if (states or 0) >= _MANY_STATES else [java.QUICK_COMPILER]
        options += [java.SMALL_NURSERY] if workers == 1 and java.heap() >= _BRIEF_HEAP else []
    return options


def _output_of(command: list[str], scratch: Path, progress: Progress) -> str:
    lines, extent = [], Extent()
    try:
        with child(command, folder=scratch) as (process, _, printed):
            for line in printed:
                if counts := _EXTENT.fullmatch(line):
                    extent = Extent(**json.loads(counts[1]))
                    progress(str(extent) if extent.states else "")
                else:
                    lines.append(line)
            killed = process.wait() == -signal.SIGKILL
    except OutOfTime as error:
        raise CutShort(str(error), extent) from error
    output = "".join(lines)
    if killed:
        cure = "try a smaller REALMCHECK_HEAP, or smaller bounds"
        raise CutShort("TLC was killed, as happens when the system lacks memory", extent, cure)
    _require_resources(output, extent)
    return output


def _require_resources(output: str, extent: Extent) -> None:
    codes = {int(code) for code, _, _ in _MESSAGE.findall(output)}
    if OUT_OF_STACK in codes:
        raise CutShort("TLC ran out of stack", extent, "look for a recursion that does not end")
    if codes & OUT_OF_RESOURCES or "OutOfMemoryError" in output:
        cure = f"try REALMCHECK_HEAP={4 * java.heap() // java.MEGABYTE}m, or smaller bounds"
        raise CutShort("TLC ran out of memory", extent, cure)
    if "No space left on device" in output:
        raise CutShort("TLC ran out of disk space", extent, "set TMPDIR to a roomier folder")


def interpret(instance: Instance, output: str) -> Search:
    if problem := parse_problem(instance, output):
        raise problem
    found = [(int(code), int(level), text) for code, level, text in _MESSAGE.findall(output)]
    messages = {code: text for code, _, text in found}
    errors = {c: text for c, level, text in found if level in ERROR_SEVERITIES}
    _require_resources(output, Extent())
    is_property = not errors.keys().isdisjoint({TEMPORAL_VIOLATED, *PROPERTY_VIOLATED})
    violated = instance.temporal if is_property else _violated(errors)
    others = errors.keys() - INVARIANT_VIOLATED - {DEADLOCK_REACHED} - TRACE_FOLLOWS
    if others and not violated:
        raise evaluation_problem(instance, [errors[code] for code in errors if code in others])

    _, reported, last = output.rpartition("\n" + _REPORT)
    report: Record = json.loads(last.partition("\n")[0]) if reported else {}
    simulated = Extent(**report["simulated"]) if "simulated" in report else None
    closing = set() if simulated else {FINISHED_WITHOUT_ERROR, FINAL_STATISTICS}
    finished = report.get("code") == 0 and closing <= set(messages)
    if not ("trace" in report if violated else finished):
        raise Undecided(f"TLC stopped without a verdict:\n{last_lines(output)}")
    require_known_safeguards(instance, report["safeguards"])
    counted = _DISTINCT.search(messages.get(FINAL_STATISTICS, ""))
    initial = re.findall(
        r"(\d+)(?: of them)? distinct", "".join(messages.get(c, "") for c in INITIAL_STATES)
    )
    version = re.search(r"Version (\S+)", messages.get(VERSION, ""))
    steps = [Step(step["step"], step["state"]) for step in report.get("trace", [])]
    return Search(
        engine=f"TLC {version[1]}" if version else "TLC",
        violated=violated,
        counterexample=steps,
        loop=_loop(messages, steps) if TEMPORAL_VIOLATED in errors else None,
        evidence={name: members(value) for name, value in report.get("evidence", {}).items()},
        distinct_states=int(counted[1].replace(",", "")) if counted and not violated else None,
        initial_states=int(initial[0]) if initial else 0,
        reached=frozenset(report["reached"]),
        asked=frozenset(s["name"] for s in report["safeguards"] if s["construct"] == "asked"),
        doubt=None
        if violated
        else doubt(instance, unsound_among(report["unsound"]), report["omissions"]),
        simulated=simulated,
    )


def _loop(messages: dict[int, str], steps: list[Step]) -> int:
    """If TLC names no state to go back to, the last one stutters."""
    back = re.search(r"\d+", messages.get(BACK_TO_STATE, ""))
    return int(back[0]) - 1 if back else len(steps) - 1


def _violated(errors: dict[int, str]) -> str | None:
    for code in errors.keys() & INVARIANT_VIOLATED:
        return errors[code].split()[1]
    return DEADLOCK if DEADLOCK_REACHED in errors else None
