"""The generated suites: which a target can take, their traces, and the stimuli of any trace."""

import threading
from dataclasses import replace
from pathlib import Path

from realmcheck import paths
from realmcheck.conformance import monitor_suite, rmm_suite
from realmcheck.conformance.enlarge import Enlarger
from realmcheck.conformance.lower import Lowering
from realmcheck.conformance.platform import interface_of
from realmcheck.engines.search import Progress
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.log import Event, Header

MODELS = (rmm_suite.MODEL, monitor_suite.MODEL)

_generating = {model: threading.Lock() for model in MODELS}


def models_for(header: Header) -> list[str]:
    taken = {rmm_suite.MODEL: "call", monitor_suite.MODEL: "el3_call"}
    return [model for model in MODELS if taken[model] in header.recorded]


def conditions_of(model: str, header: Header) -> list[str]:
    """What coverage is counted against."""
    table = interface_of(header)
    return (
        table.conditions + table.orderings if model == rmm_suite.MODEL else monitor_suite.CONDITIONS
    )


def suite(model: str, header: Header, progress: Progress) -> list[Path]:
    """The suite's traces, generated again whenever a model, the generator or the header changes."""

    def generate_into(folder: Path) -> None:
        is_rmm = model == rmm_suite.MODEL
        for trace in rmm_suite.generate(header, progress) if is_rmm else monitor_suite.generate():
            itf.write_trace(trace, folder)

    sources = [*paths.MODELS.rglob("*.tla"), *paths.BRIDGE.glob("*.java")]
    for package in ("conformance", "formats"):
        sources += [
            file for file in (paths.PACKAGE / package).rglob("*") if file.suffix in (".py", ".toml")
        ]
    key = paths.digest(sources, header.json_line() if model == rmm_suite.MODEL else "")
    with _generating[model]:
        return sorted(paths.cached(f"suites/{model}-{key}", generate_into).iterdir())


def stimuli_of(file: Path, header: Header) -> list[Event]:
    trace = itf.read_trace(file)
    if trace.model == "ideal":
        trace = replace(trace, model=rmm_suite.MODEL)
    if trace.model not in MODELS:
        raise Undecided(
            f"only traces of {' and '.join(MODELS)} can be replayed; one of {trace.model} needs "
            "calls that overlap in a chosen order"
        )
    if trace.model not in models_for(header):
        raise Undecided(f"the target does not take the calls of {trace.model}")
    state = None
    try:
        if trace.model == monitor_suite.MODEL:
            return list(monitor_suite.stimuli(trace, header))
        enlarger = None if "header" in trace.about else Enlarger(trace, header)
        if not enlarger:
            require_same_machine(Header.model_validate(trace.about["header"]), header)
        lowering = Lowering(header)
        stimuli: list[Event] = []
        # An attack is followed by the forbidden observation that it ends in.
        for state, label in enumerate([*trace.labels, *trace.about.get("evidence", [])[:1]], 1):  # noqa: B007
            for real in enlarger.labels(label) if enlarger else [label]:
                stimuli += lowering.stimuli(real)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        cause = f"{error} is unknown or missing" if isinstance(error, KeyError) else str(error)
        line = itf.line_of_state(file, state) if state else 1
        raise BadFile(file, line, f"this does not fit the model {trace.model}: {cause}") from error
    return stimuli


def require_same_machine(source: Header, target: Header) -> None:
    """Elsewhere the same calls would mostly be refused, and would conform without testing much."""
    held = all(any(_within(bank, other) for other in target.memory) for bank in source.memory)
    if not held or (source.rmi and source.rec_aux != target.rec_aux):
        raise Undecided(
            "it was made for other memory or another rec_aux than the target has; "
            "`generate --target` makes traces for this one"
        )


def _within(bank: log.Range, other: log.Range) -> bool:
    return other.base <= bank.base and bank.base + bank.size <= other.base + other.size
