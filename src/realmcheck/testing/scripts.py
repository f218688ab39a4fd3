"""A trace or a log as the lines that a target is sent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from realmcheck import paths
from realmcheck.design.suite import Suite
from realmcheck.engines.search import Progress
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats import itf, log
from realmcheck.formats.log import Event, Header, Numbered
from realmcheck.targets.arena import require_same_machine
from realmcheck.targets.target import event_in
from realmcheck.testing.suites import Suites


@dataclass(frozen=True)
class Recording:
    file: Path
    header: Header
    events: Sequence[Numbered]


@dataclass(frozen=True)
class Script:
    name: str
    lines: list[str]
    # None for a log.
    suite: Suite | None = None
    # Why the target cannot run it.
    obstacle: str = ""
    # Of a log.
    own_keys: frozenset[str] = frozenset()
    recording: Recording | None = None

    @property
    def stimuli(self) -> list[Event]:
        return [event_in("a trace", line) for line in self.lines]


def files_in(path: Path) -> list[Path]:
    """The traces and logs in a folder. A file stands for itself."""
    if not path.is_dir():
        return [path]
    if files := sorted([*path.rglob(f"*{itf.SUFFIX}"), *path.rglob("*.jsonl")]):
        return files
    raise BadFile(path, None, f"the folder has no *{itf.SUFFIX} and no *.jsonl")


def script_of(file: Path, suites: Suites, trace: itf.Trace | None = None) -> Script:
    header = suites.header
    name = file.name.removesuffix(itf.SUFFIX).removesuffix(".jsonl")
    trace = trace or (itf.read_trace(file) if file.suffix == ".json" else None)
    try:
        if trace:
            return _script(name, *suites.lowered(file, trace), header)
        with log.opened(file) as (source, numbered):
            recording = Recording(file, source, list(numbered))
        events = [event for _, event in recording.events]
        stimuli = [event.as_stimulus() for event in events if event.event in log.STIMULI]
        own_keys = frozenset(source.own_keys).union(*(event.own_keys for event in events))
        require_same_machine(source, header, events)
        if (header.runs_image or source.runs_image) and source != header:
            restaging = [suite.restaged for suite in suites.taken.values() if suite.restaged]
            stimuli = restaging[0](events, source, header) if restaging else stimuli
        return replace(_script(name, None, stimuli, header), own_keys=own_keys, recording=recording)
    except Undecided as error:
        return Script(name, [], suites.taken.get(trace.model) if trace else None, str(error))


def _script(name: str, suite: Suite | None, stimuli: list[Event], header: Header) -> Script:
    directives = {"agent"} if suite and suite.react else set()
    if unknown := {stimulus.event for stimulus in stimuli} - header.recorded - directives:
        raise Undecided(f"the target does not take {', '.join(sorted(unknown))}")
    return Script(name, list(map(log.line_of, stimuli)), suite)


def scripts_of_suite(suites: Suites, suite: str, progress: Progress) -> list[Script]:
    """Lowered once for each header. The file has each distinct line once."""

    def lower_into(folder: Path) -> None:
        traces = suites.traces_of(suite, progress)
        scripts = [script_of(file, suites, trace) for file, trace in traces.items()]
        numbers: dict[str, int] = {}
        listed = [
            [s.name, s.obstacle, [numbers.setdefault(line, len(numbers)) for line in s.lines]]
            for s in scripts
        ]
        (folder / "scripts.json").write_text(json.dumps([list(numbers), listed]))

    folder = paths.cached(f"scripts/{suite}-{suites.key_of_stimuli(suite)}", lower_into)
    lines, listed = json.loads((folder / "scripts.json").read_text())
    return [
        Script(name, [lines[n] for n in numbers], suites.taken[suite], obstacle)
        for name, obstacle, numbers in listed
    ]
