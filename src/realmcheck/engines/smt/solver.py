"""Asks Z3. Its effort is limited in its own units of work, so that load changes no answer."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO

from realmcheck.engines import programs
from realmcheck.engines.processes import child
from realmcheck.errors import Undecided

_END = "realmcheck-end"
_VALUE = re.compile(r"\(\s*(\w+)\s+(?:\(-\s+(\d+)\)|([^\s()]+))\s*\)")


@dataclass(frozen=True)
class Effort:
    work: int
    # Z3's options, without their colons.
    options: Mapping[str, object] = field(default_factory=dict)


class Solver:
    def __init__(self, requests: IO[str], replies: IO[str]) -> None:
        self._requests, self._replies = requests, replies

    def check(self, script: str, effort: Effort) -> str:
        """sat, unsat or unknown. No earlier question has any bearing on it."""
        options = (f"(set-option :{k} {str(v).lower()})\n" for k, v in effort.options.items())
        start = f"(reset)\n(set-option :rlimit 0)\n{''.join(options)}"
        # With a scope, Z3 goes straight to its core, and keeps the triggers as they are written.
        reply = self._ask(f"{start}(push)\n{script}(set-option :rlimit {effort.work})\n(check-sat)")
        if reply not in ("sat", "unsat", "unknown"):
            raise Undecided(f"Z3 did not answer: {reply[:400]}")
        return reply

    def values(self, names: Sequence[str]) -> dict[str, str]:
        """In the model that it has just found."""
        reply = self._ask(f"(set-option :rlimit 0)(get-value ({' '.join(names)}))") if names else ""
        found = {name: text or f"-{number}" for name, number, text in _VALUE.findall(reply)}
        if not found.keys() >= set(names):
            raise Undecided(f"Z3 gave no model: {reply[:400]}")
        return found

    def _ask(self, request: str) -> str:
        with contextlib.suppress(BrokenPipeError):
            self._requests.write(f'{request}\n(echo "{_END}")\n')
            self._requests.flush()
        lines = []
        while (line := self._replies.readline()).strip() != _END:
            if not line:
                raise Undecided("Z3 ended unexpectedly; it may have run out of memory")
            lines.append(line)
        return "".join(lines).strip()


def name() -> str:
    return f"Z3 {programs.version_of(programs.z3())}"


@contextlib.contextmanager
def started() -> Iterator[Solver]:
    with child([programs.z3(), "-in"]) as (_, requests, replies):
        yield Solver(requests, replies)
