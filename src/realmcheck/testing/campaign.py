"""What `generate` and `replay` do for one target, from building it to the results."""

import contextlib
import functools
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from realmcheck.checking.executors import Portable, executor_at
from realmcheck.design.catalogue import Model
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.manifests.table import Tier
from realmcheck.formats.results import Result
from realmcheck.judging.judge import Judge
from realmcheck.targets import coverage
from realmcheck.targets.builds import allowed_for, command_of
from realmcheck.targets.image.flash import NO_IMAGES, Images
from realmcheck.targets.target import DEFAULT_TIMEOUT, Target
from realmcheck.testing import shards
from realmcheck.testing.replay import Options, Replayer
from realmcheck.testing.scripts import files_in
from realmcheck.testing.suites import Suites
from realmcheck.testing.triage import suspects
from realmcheck.testing.triage.known import known_from, read_known, write_known


def replay(
    name: str,
    files: Sequence[Path],
    out: Path,
    progress: Progress,
    timeout: float = DEFAULT_TIMEOUT,
    *,
    record: Path | None = None,
    known: Path | None = None,
    new_known: Path | None = None,
    remember: bool = True,
    races: Tier = "quick",
    scheduler: str | None = None,
    allow: Sequence[str] = (),
    model: Model | None = None,
    lcov: Path | None = None,
    images: Images = NO_IMAGES,
) -> list[Result]:
    """With no files, every generated suite that the target can take, and that tier's races."""
    if record and scheduler is not None:
        raise BadInput("--record keeps the logs of this machine's runs, so leave out --scheduler")
    accepted = read_known(known) if known else None
    earlier = read_known(new_known) if new_known and new_known.exists() else accepted
    inputs = [file for path in files for file in files_in(path)]
    if record and record.suffix == ".jsonl":
        if len(inputs) != 1:
            raise BadInput(f"a second log would go to {record}; give --record a folder")
        log.KIND.require_room(record, inputs)
    options = Options(record, remember, None if new_known else accepted, bool(new_known), inputs)
    try:
        with contextlib.ExitStack() as running:
            target = running.enter_context(Target(name, command_of(name, model, images), timeout))
            allow = [*allow, *allowed_for(name, model)]
            judge = running.enter_context(Judge(target.dialect(model, allow)))
            names = _suites_to_replay(name, Suites(judge.dialect), races)
            is_instrumented = coverage.is_instrumented(target)
            if lcov and not is_instrumented:
                raise BadInput(
                    f"--coverage needs a target that GCC has built with --coverage; {name} is none"
                )
            if scheduler is not None:
                if model or target.command[1:]:
                    raise BadInput("a worker gets one executable, and no design or arguments")
                cluster = running.enter_context(executor_at(scheduler))
                spread = functools.partial(shards.attempted, cluster, target, timeout, allow)
                options = replace(options, elsewhere=spread)
            replayer = Replayer(target, judge, out, options)
            results = [replayer.replay_file(file, progress) for file in files] or [
                _suite_replayed(replayer, name, suite, progress) for suite in names
            ]
            found = [finding for result in results for finding in result.divergences or []]
            if lcov or (is_instrumented and not all(finding.known for finding in found)):
                _count_lines(target, replayer, results, lcov, progress)
    except Undecided as error:
        return [Result(name=name, verdict="undecided", reason=str(error))]
    # A run that is partly undecided shows too little to be the standard for others.
    if new_known and not any(r.undecided or r.verdict == "undecided" for r in results):
        write_known(new_known, accepted := known_from(results, target.header, earlier))
        for finding in (finding for result in results for finding in result.divergences or []):
            finding.known = True
    if accepted:
        accepted.apply(results, target.header, whole=not files)
    for result in results:
        result.withhold_pass()
    return results


def _count_lines(
    target: Target, replayer: Replayer, results: list[Result], lcov: Path | None, progress: Progress
) -> None:
    """A failure here costs no verdict, and is a fault of the run only if it was asked for."""
    found = [finding for result in results for finding in result.divergences or []]
    try:
        counts = suspects.covered(target, replayer.suites, replayer.scripts, found, progress)
    except Undecided as error:
        if lcov:
            results.append(Result(name=str(lcov), verdict="undecided", reason=str(error)))
        return
    if lcov:
        coverage.KIND.write(lcov, coverage.as_lcov(counts))


def replay_job(name: str, out: Path, races: Tier = "quick") -> Portable[list[Result]]:
    """Every usual suite, and that tier's races, on one of the project's own targets."""
    work = functools.partial(replay, name, [], out, races=races)
    return Portable(work, lambda why: [Result(name=name, verdict="undecided", reason=why)], out=out)


def _suites_to_replay(name: str, suites: Suites, races: Tier = "quick") -> list[str]:
    if not suites.taken and suites.header.design:
        raise Undecided(f"no suite of the design {suites.header.design} fits the header of {name}")
    if not suites.taken:
        raise BadInput(f"the header of {name} has neither `rmi` nor `el3_call` among its `events`")
    if all(suite.tier != races for suite in suites.taken.values()):
        raise Undecided("the target's header does not offer what races need")
    tiers = dict.fromkeys(("quick", races))
    return [each for tier in tiers for each, suite in suites.taken.items() if suite.tier == tier]


def _suite_replayed(replayer: Replayer, name: str, model: str, progress: Progress) -> Result:
    started = time.monotonic()
    try:
        result = replayer.replay_suite(model, progress)
    except Undecided as error:
        result = Result(name=f"{name}/{model}", model=model, verdict="undecided", reason=str(error))
    result.seconds = round(time.monotonic() - started, 2)
    return result


def generate(
    name: str,
    suite: str | None,
    out: Path,
    progress: Progress,
    model: Model | None = None,
    images: Images = NO_IMAGES,
) -> list[Result]:
    with Target(name, command_of(name, model, images)) as target:
        suites = Suites(target.dialect(model))
    usual = _suites_to_replay(name, suites)
    if suite and suite not in suites.taken:
        raise BadInput(f"the target {name} does not take the calls of {suite}")
    return [_saved(suites, s, out / "traces" / s, progress) for s in ([suite] if suite else usual)]


def _saved(suites: Suites, model: str, folder: Path, progress: Progress) -> Result:
    started = time.monotonic()
    files = suites.files(model, progress)
    traces = [itf.read_trace(file) for file in files]
    earlier = set(folder.glob(f"{model}-[0-9]*{itf.SUFFIX}"))
    for file in earlier:
        itf.KIND.require_room(file)
    for file in earlier - {itf.write_trace(trace, folder) for trace in traces}:
        file.unlink()
    result = Result(name=model, model=model, verdict="holds", traces=len(files), trace=folder)
    suites.taken[model].describe(traces, suites.header, result)
    result.seconds = round(time.monotonic() - started, 2)
    return result
