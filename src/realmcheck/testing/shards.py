"""Spreads a replay's traces over a cluster. Those that diverge there are investigated here."""

import contextlib
import functools
import itertools
import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from realmcheck.checking.executors import Executor, Portable
from realmcheck.checking.schedule import run_jobs
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.judging.judge import Judge
from realmcheck.targets.builds import buildable_named, command_of
from realmcheck.targets.target import Target
from realmcheck.testing.replay import Attempt, Replayer
from realmcheck.testing.scripts import Recording, Script

# A script's name and lines, the name of its suite, which itself cannot be pickled, and its log.
_Sent: TypeAlias = tuple[str, list[str], str | None, Recording | None]

# Each shard has to start a judge of its own.
_SMALLEST_SHARD = 4


def attempted(
    executor: Executor,
    target: Target,
    timeout: float,
    allow: Sequence[str],
    scripts: Sequence[Script],
    progress: Progress,
) -> list[Attempt | None]:
    """There are none if the scripts are too few to share out."""
    count = min(executor.width, len(scripts) // _SMALLEST_SHARD)
    if count < 2:
        return []
    # Neighbours begin alike, which a judge remembers.
    size = math.ceil(len(scripts) / count)
    jobs = [
        (target.name, _job(target, timeout, allow, scripts[start : start + size]))
        for start in range(0, len(scripts), size)
    ]
    progress(f"{len(scripts)} traces in {len(jobs)} shards")
    return list(itertools.chain(*run_jobs(jobs, executor=executor)))


def _job(
    target: Target, timeout: float, allow: Sequence[str], scripts: Sequence[Script]
) -> Portable[Sequence[Attempt | None]]:
    """A worker builds one of the project's targets for itself, and is sent any other."""
    own = [] if buildable_named(target.name) else [Path(target.command[0])]
    sent = [(s.name, s.lines, s.suite.name if s.suite else None, s.recording) for s in scripts]
    header = target.header.json_line()
    work = functools.partial(_run_shard, target.name, own, header, timeout, allow, sent)
    return Portable(work, lambda why: [Attempt(doubt=why)] * len(scripts), own)


def _run_shard(
    name: str,
    own: list[Path],
    header: str,
    timeout: float,
    allow: Sequence[str],
    sent: list[_Sent],
    progress: Progress,
) -> Sequence[Attempt | None]:
    """It stops at a hang, since only the replay as a whole knows what keeps hanging."""
    with contextlib.ExitStack() as running:
        try:
            executable = own[0] if own else command_of(name)
            target = running.enter_context(Target(name, executable, timeout))
        except BadInput as error:
            raise Undecided(f"a worker is sent the target's one file, and there {error}") from error
        if target.header.json_line() != header:
            raise Undecided(f"on a worker, {name} has another header than here")
        unwanted = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="realmcheck-")))
        replayer = Replayer(
            target, running.enter_context(Judge(target.dialect(allow=allow))), unwanted
        )
        running.enter_context(replayer.fidelity)
        attempts = []
        for script, lines, model, recording in sent:
            progress(script)
            suite = replayer.suites.taken.get(model or "")
            attempts.append(replayer.attempt(Script(script, lines, suite, recording=recording)))
            if attempts[-1].hung:
                break
        return [*attempts, *[None] * (len(sent) - len(attempts))]
