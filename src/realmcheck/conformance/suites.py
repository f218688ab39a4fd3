"""The generated suites: which a target can take, their traces, and the stimuli of any trace."""

import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from realmcheck import paths
from realmcheck.checks.catalogue import shipped_proofs
from realmcheck.conformance import gpc_suite, monitor_suite, race_suite, rmm_suite
from realmcheck.conformance.arena import require_same_machine as require_same_machine
from realmcheck.conformance.judge import Referee, judge_for
from realmcheck.conformance.nanozone.suite import SUITE as NANOZONE_SUITE
from realmcheck.conformance.portal.suite import SUITE as PORTAL_SUITE
from realmcheck.conformance.suite import BadStep, Suite
from realmcheck.engines import java
from realmcheck.engines.search import Progress
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf
from realmcheck.formats.log import Event, Header

SUITES: dict[str, Suite] = {
    each.model: each
    for each in (
        rmm_suite.SUITE,
        monitor_suite.SUITE,
        gpc_suite.SUITE,
        PORTAL_SUITE,
        NANOZONE_SUITE,
        race_suite.SUITE,
        race_suite.DEEP_SUITE,
    )
}
MODELS = tuple(SUITES)

_generating = {model: threading.Lock() for model in MODELS}


def models_for(header: Header) -> list[str]:
    return [m for m, each in SUITES.items() if each.design == header.design and each.takes(header)]


def untested(models: Iterable[str], header: Header) -> list[str]:
    """Says what their suites leave out on a target with this header, if anything."""
    hooks = dict.fromkeys(hook for model in models for hook in SUITES[model].hooks)
    missing = ", ".join(hook for hook in hooks if hook not in header.offered)
    return [f"not tested: all that needs {missing}, which the header lacks"] if missing else []


def judge_of(header: Header, *, long_logs: bool = False) -> AbstractContextManager[Referee]:
    """The judge of the logs that have this header."""
    if header.design is None:
        return judge_for(header, long_logs=long_logs)
    for each in SUITES.values():
        if each.design == header.design and each.judge:
            return each.judge(header, long_logs=long_logs)
    raise Undecided(f"the header's design, {header.design}, has no model to judge it by")


def conditions_of(model: str, header: Header) -> list[str]:
    """What coverage is counted against."""
    return SUITES[model].conditions(header)


def suite(model: str, header: Header, progress: Progress) -> list[Path]:
    """The suite's traces, generated again whenever a model, the generator or the header changes."""
    return list(traces_of(model, header, progress))


def traces_of(model: str, header: Header, progress: Progress) -> dict[Path, itf.Trace | None]:
    """The suite's files, each with its trace if that has just been generated."""
    chosen = SUITES[model]
    fresh: dict[str, itf.Trace] = {}

    def generate_into(folder: Path) -> None:
        for trace in chosen.generate(header, progress):
            fresh[itf.write_untyped(trace, folder).name] = trace

    key = key_of(model, header if chosen.sized_by_header else None)
    with _generating[model]:
        files = sorted(paths.cached(f"suites/{model}-{key}", generate_into).iterdir())
    return {file: fresh.get(file.name) for file in files}


def key_of(model: str, header: Header | None, *settings: object) -> str:
    """Changes with anything that the suite's traces, their stimuli or their verdicts rest on."""
    sources = [*paths.MODELS.rglob("*.tla"), *paths.INVARIANTS.rglob("*.tla")]
    sources += [*paths.BRIDGE.rglob("*.java"), *SUITES[model].sources()]
    for package in ("conformance", "engines", "formats"):
        sources += [
            file for file in (paths.PACKAGE / package).rglob("*") if file.suffix in (".py", ".toml")
        ]
    return paths.digest(sources, header.json_line() if header else "", *settings)


def verdicts_file(model: str, header: Header) -> Path:
    jar = java.chosen_jar()
    key = key_of(model, header, paths.digest([jar] if jar else []))
    return paths.home() / "verdicts" / f"{model}-{key}.json"


def stimuli_of(file: Path, header: Header) -> list[Event]:
    return lowered(file, header)[1]


def lowered(
    file: Path, header: Header, trace: itf.Trace | None = None
) -> tuple[Suite, list[Event]]:
    """The stimuli of a trace, and the suite that knows its model."""
    trace = trace or itf.read_trace(file)
    if trace.model == itf.FOREIGN:
        cure = "`explore MODEL --load` finds its steps, and `save` writes a trace that names them"
        raise BadFile(file, 1, f"this trace names no model and no steps; {cure}")
    if trace.may_be_unreachable:
        raise Undecided(
            "a counterexample to induction starts in a state that may be unreachable, so it "
            "cannot be replayed; `explore --load` opens it, and `attack` searches from the start"
        )
    if (proof := shipped_proofs().get(trace.model)) and proof.manifest.extends:
        trace = replace(trace, model=proof.manifest.extends)
    if trace.model == "ideal":
        trace = replace(trace, model=rmm_suite.MODEL)
    if trace.model not in MODELS:
        raise Undecided(
            f"a trace of {trace.model} cannot be replayed; one of {', '.join(MODELS)} can"
        )
    if trace.model not in models_for(header):
        raise Undecided(f"the target does not take the calls of {trace.model}")
    try:
        return SUITES[trace.model], list(SUITES[trace.model].stimuli(trace, header))
    except BadStep.CAUSES as error:
        raise _misfit(file, 1, trace, error) from error
    except BadStep as error:
        raise _misfit(file, itf.line_of_state(file, error.state), trace, error.cause) from error


def _misfit(file: Path, line: int | None, trace: itf.Trace, error: Exception) -> BadFile:
    cause = f"{error} is unknown or missing" if isinstance(error, KeyError) else str(error)
    return BadFile(file, line, f"this does not fit the model {trace.model}: {cause}")
