"""What `generate` and `replay` do for one target, from building it to the results."""

import contextlib
import functools
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from realmcheck.checks.executors import Portable, executor_at
from realmcheck.conformance import shards, suites
from realmcheck.conformance.builds import executable_of
from realmcheck.conformance.judge import Deferred
from realmcheck.conformance.known import known_from, read_known, write_known
from realmcheck.conformance.replay import Options, Replayer
from realmcheck.conformance.scripts import files_in
from realmcheck.conformance.target import DEFAULT_TIMEOUT, Target
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided, not_among
from realmcheck.formats import itf, log
from realmcheck.formats.log import Header
from realmcheck.formats.results import Result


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
    further: Sequence[str] = (),
    scheduler: str | None = None,
) -> list[Result]:
    """With no files, every generated suite that the target can take, and the `further` ones."""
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
            target = running.enter_context(Target(name, executable_of(name), timeout))
            models = _models_to_replay(name, target.header, further)
            if scheduler is not None:
                cluster = running.enter_context(executor_at(scheduler))
                spread = functools.partial(shards.attempted, cluster, target, timeout)
                options = replace(options, elsewhere=spread)
            judge = Deferred(target.header, suites.judge_of, running)
            replayer = running.enter_context(Replayer(target, judge, out, options))
            results = [replayer.replay_file(file, progress) for file in files] or [
                _suite_replayed(replayer, name, model, progress) for model in models
            ]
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


def replay_job(name: str, out: Path, further: Sequence[str] = ()) -> Portable[list[Result]]:
    """Every usual suite, and the `further` ones, on one of the project's own targets."""
    work = functools.partial(replay, name, [], out, further=further)
    return Portable(work, lambda why: [Result(name=name, verdict="undecided", reason=why)], out=out)


def _usual(models: list[str]) -> list[str]:
    return [model for model in models if not suites.SUITES[model].on_request]


def _models_to_replay(name: str, header: Header, further: Sequence[str]) -> list[str]:
    taken = _models_taken(name, header)
    if untaken := [model for model in further if model not in taken]:
        raise Undecided(f"the target's header does not offer what {untaken[0]} needs")
    return [*_usual(taken), *further]


def _suite_replayed(replayer: Replayer, name: str, model: str, progress: Progress) -> Result:
    started = time.monotonic()
    try:
        result = replayer.replay_suite(model, progress)
    except Undecided as error:
        result = Result(name=f"{name}/{model}", model=model, verdict="undecided", reason=str(error))
    result.seconds = round(time.monotonic() - started, 2)
    return result


def generate(name: str, model: str | None, out: Path, progress: Progress) -> list[Result]:
    if model and model not in suites.MODELS:
        raise BadInput(not_among("model with a suite", model, suites.MODELS))
    with Target(name, executable_of(name)) as target:
        header = target.header
    taken = _models_taken(name, header)
    if model and model not in taken:
        raise BadInput(f"the target {name} does not take the calls of {model}")
    return [
        _saved(m, header, out / "traces" / m, progress)
        for m in ([model] if model else _usual(taken))
    ]


def _models_taken(name: str, header: Header) -> list[str]:
    if models := suites.models_for(header):
        return models
    if header.design:
        raise Undecided(f"no suite of the design {header.design} fits the header of {name}")
    raise BadInput(f"the header of {name} has neither `rmi` nor `el3_call` among its `events`")


def _saved(model: str, header: Header, folder: Path, progress: Progress) -> Result:
    started = time.monotonic()
    files = suites.suite(model, header, progress)
    traces = [itf.read_trace(file) for file in files]
    earlier = set(folder.glob(f"{model}-[0-9]*{itf.SUFFIX}"))
    for file in earlier:
        itf.KIND.require_room(file)
    for file in earlier - {itf.write_trace(trace, folder) for trace in traces}:
        file.unlink()
    result = Result(name=model, model=model, verdict="holds", traces=len(files), trace=folder)
    suites.SUITES[model].describe(traces, header, result)
    result.seconds = round(time.monotonic() - started, 2)
    return result
