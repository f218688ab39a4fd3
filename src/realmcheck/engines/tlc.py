"""Runs TLC, and trusts only an explicit report that it finished."""

import json
import os
import re
from collections.abc import Iterable

from realmcheck.engines import java
from realmcheck.engines.diagnosis import doubt, evaluation_problem, parse_problem
from realmcheck.engines.instance import ROOT, Instance
from realmcheck.engines.processes import child, last_lines
from realmcheck.engines.search import DEADLOCK, Progress, Search
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, members

# TLC's message codes, from tlc2.output.EC.
INVARIANT_VIOLATED = {2107, 2110}
DEADLOCK_REACHED = 2114
TEMPORAL_VIOLATED = 2116
BACK_TO_STATE = 2122
FINISHED_WITHOUT_ERROR = 2193
FINAL_STATISTICS = 2199
INITIAL_STATES = (2190, 2191)
VERSION = 2262
TRACE_FOLLOWS = {2121, 2264}
OUT_OF_RESOURCES = {1001, 1002, 1003, 1005}
ERROR_SEVERITIES = {1, 2}

_MESSAGE = re.compile(r"@!@!@STARTMSG (\d+):(\d) @!@!@\n(.*?)\n?@!@!@ENDMSG \1 @!@!@", re.S)
_DISTINCT = re.compile(r"([\d,]+) distinct states found")
_REPORT = "realmcheck:"


def search(
    instance: Instance, *, workers: int, brief: bool, evidence: Iterable[str], progress: Progress
) -> Search:
    """With one worker, a counterexample is a shortest one. `brief` favours start-up over speed."""
    # With several workers, the default TLC can miss a temporal violation (tlaplus issue 971).
    workers = 1 if instance.temporal else workers
    options = [
        f"-Xmx{os.environ.get('REALMCHECK_HEAP', '1g')}",
        "-XX:MaxDirectMemorySize=256m",
        "-XX:+UseSerialGC" if workers == 1 else "-XX:+UseParallelGC",
        *(java.QUICK_START if brief else []),
        "-Duser.language=en",
        f"-Drealmcheck.evidence={','.join(evidence)}",
    ]
    lines = []
    with instance.written() as scratch:
        command = java.command(
            "Checker", scratch=scratch, library=instance.library, options=options
        )
        command += ["-tool", "-workers", str(workers), "-fp", "0", "-checkpoint", "0", ROOT]
        with child(command, folder=scratch) as (_, _, output):
            for line in output:
                lines.append(line)
                if line.startswith("Progress(") and (found := _DISTINCT.search(line)):
                    progress(f"{found[1]} states")
    return interpret(instance, "".join(lines))


def interpret(instance: Instance, output: str) -> Search:
    if problem := parse_problem(instance, output):
        raise problem
    found = [(int(code), int(level), text) for code, level, text in _MESSAGE.findall(output)]
    messages = {code: text for code, _, text in found}
    errors = {c: text for c, level, text in found if level in ERROR_SEVERITIES}
    if errors.keys() & OUT_OF_RESOURCES or "OutOfMemoryError" in output:
        raise Undecided("TLC ran out of memory or stack; try REALMCHECK_HEAP=4g, or smaller bounds")
    violated = instance.temporal if TEMPORAL_VIOLATED in errors else _violated(errors)
    others = errors.keys() - INVARIANT_VIOLATED - {DEADLOCK_REACHED} - TRACE_FOLLOWS
    if others and not violated:
        raise evaluation_problem(instance, [errors[code] for code in errors if code in others])

    _, reported, last = output.rpartition("\n" + _REPORT)
    report: Record = json.loads(last.partition("\n")[0]) if reported else {}
    finished = report.get("code") == 0 and {FINISHED_WITHOUT_ERROR, FINAL_STATISTICS} <= set(
        messages
    )
    if not ("trace" in report if violated else finished):
        raise Undecided(f"TLC stopped without a verdict:\n{last_lines(output)}")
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
        doubt=doubt(instance, report, current_tlc=java.is_current_tlc()),
    )


def _loop(messages: dict[int, str], steps: list[Step]) -> int:
    """If TLC names no state to go back to, the last one stutters."""
    back = re.search(r"\d+", messages.get(BACK_TO_STATE, ""))
    return int(back[0]) - 1 if back else len(steps) - 1


def _violated(errors: dict[int, str]) -> str | None:
    for code in errors.keys() & INVARIANT_VIOLATED:
        return errors[code].split()[1]
    return DEADLOCK if DEADLOCK_REACHED in errors else None
