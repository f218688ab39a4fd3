"""Says whether the models allow recorded logs."""

import contextlib
import itertools
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from realmcheck.design.catalogue import Model
from realmcheck.engines.search import Progress
from realmcheck.errors import BadFile, BadInput, RealmcheckError
from realmcheck.formats import log
from realmcheck.formats.captures import Omissions
from realmcheck.formats.results import Result
from realmcheck.judging.dialects import dialect_for
from realmcheck.judging.judge import Judge, Tally

_EVENTS_PER_REPORT = 20


def validate_logs(
    paths: Sequence[Path],
    progress: Progress = lambda _: None,
    model: Model | None = None,
    allow: Sequence[str] = (),
) -> list[Result]:
    results = []
    judge: Judge | None = None
    with contextlib.ExitStack() as running:
        for path in paths:
            started = time.monotonic()
            result = Result(name=str(path), verdict="undecided")
            own_keys: set[str] = set()
            omitted = Omissions()
            try:
                with log.opened(path, omitted) as (header, events):
                    own_keys.update(header.own_keys)
                    if judge is None or judge.header != header:
                        running.close()
                        judge = None
                        dialect = dialect_for(header, model, path, allow)
                        judge = running.enter_context(Judge(dialect, long_logs=True))
                    _judge_log(judge, path, _noting(path, events, own_keys, progress), result)
            except RealmcheckError as error:
                # One broken log among several must not cost the others their verdicts.
                if isinstance(error, BadInput) and len(paths) == 1:
                    raise
                result.reason, result.bad_input = str(error), isinstance(error, BadInput)
            result.passed_over, result.cut_line = omitted.messages or None, omitted.cut_line
            result.ignored_keys = sorted(own_keys) or None
            result.seconds = round(time.monotonic() - started, 2)
            results.append(result)
    return results


def _noting(
    path: Path, events: Iterable[log.Numbered], own_keys: set[str], progress: Progress
) -> Iterator[log.Numbered]:
    for count, event in zip(itertools.count(), events):
        if count % _EVENTS_PER_REPORT == 0:
            progress(f"{path.name}, line {event[0]:,}")
        own_keys.update(event[1].own_keys)
        yield event


def _judge_log(judge: Judge, path: Path, events: Iterable[log.Numbered], result: Result) -> None:
    tally = Tally()
    divergence = judge.first_divergence(path, events, tally, complete=False)
    if not divergence and not tally.calls:
        raise BadFile(
            path, 1, "the log has no calls that were answered, so there is nothing to judge"
        )
    result.verdict = "diverges" if divergence else "conforms"
    result.calls, result.unjudged = tally.calls, tally.unjudged
    if conditions := judge.dialect.conditions():
        result.count_coverage(conditions, tally.hit)
    result.conditions_missed = None
    if divergence:
        result.line, result.reason = divergence.line, divergence.explanation
