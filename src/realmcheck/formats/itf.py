"""Traces, stored in the Informal Trace Format of Apalache and Quint."""

import functools
import itertools
import json
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck.errors import BadFile
from realmcheck.formats import itf_values
from realmcheck.formats.files import read_text
from realmcheck.formats.output import Kind
from realmcheck.formats.values import Record, Value, compact, members

VERSION = 1
SUFFIX = ".itf.json"
KIND = Kind("a trace", r'\{.*"#meta".*"realmcheck"\s*:')
# Stands for the model of another tool's trace, whose steps have no labels either.
FOREIGN = ""


@dataclass(frozen=True)
class Step:
    """A state, and the label of the step that led to it: `action`, `args` and what came of it."""

    label: Record
    state: Record

    @functools.cached_property
    def untyped(self) -> str:
        """Generated traces have most of their steps in common."""
        return compact({"#meta": self.label, **self.state})


@dataclass(frozen=True)
class Trace:
    """The first step holds the initial state, and has an empty label."""

    model: str
    name: str
    steps: list[Step]
    about: Record = field(default_factory=dict)

    @property
    def may_be_unreachable(self) -> bool:
        """A counterexample to induction starts in any state of the inductive invariant."""
        return self.about.get("unmet") in ("consecution", "implication")

    @property
    def evidence(self) -> list[Record]:
        """The forbidden observations that it ends in."""
        evidence = self.about.get("evidence") or []
        return members(evidence) if isinstance(evidence, dict) else list(evidence)

    @property
    def set_up_length(self) -> int:
        return len(list(itertools.takewhile(lambda label: label.get("setup"), self.labels)))

    @property
    def labels(self) -> list[Record]:
        return [step.label for step in self.steps[1:]]


def loads(text: str) -> Value:
    return json.loads(text, object_hook=itf_values.decoded)


def text_of(trace: Trace) -> str:
    types, states = itf_values.columns([step.state for step in trace.steps])
    lines = [
        compact({"#meta": {"index": index, **step.label}, **state})
        for index, (step, state) in enumerate(zip(trace.steps, states, strict=True))
    ]
    return _document(trace, {"varTypes": types}, lines)


def _document(trace: Trace, types: Record, states: list[str]) -> str:
    """One state a line, so that a change to a stored trace reads well as a diff."""
    meta = {"format": "ITF", "realmcheck": VERSION, "model": trace.model, "name": trace.name}
    meta |= trace.about | types
    loop = f',\n"loop":{compact(meta.pop("loop"))}' if "loop" in meta else ""
    variables, listed = compact(list(trace.steps[0].state)), ",\n".join(states)
    return f'{{"#meta":{compact(meta)},\n"vars":{variables}{loop},\n"states":[\n{listed}\n]}}\n'


def write_trace(trace: Trace, folder: Path) -> Path:
    return KIND.write(folder / (trace.name + SUFFIX), text_of(trace))


def write_untyped(trace: Trace, folder: Path) -> Path:
    """For the cache: it is quick, and only `read_trace` takes it."""
    path = folder / (trace.name + SUFFIX)
    path.write_text(_document(trace, {}, [step.untyped for step in trace.steps]))
    return path


def read_trace(path: Path) -> Trace:
    try:
        document = loads(read_text(path))
    except json.JSONDecodeError as error:
        raise BadFile(path, error.lineno, f"this is not JSON: {error.msg}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise BadFile(path, None, f"this is not ITF: {error}") from error
    meta = document.get("#meta", {}) if isinstance(document, dict) else None
    is_foreign = (
        isinstance(meta, dict) and "vars" in document and not {"model", "realmcheck"} & {*meta}
    )
    if not isinstance(meta, dict) or not (is_foreign or isinstance(meta.get("model"), str)):
        raise BadFile(path, 1, 'a trace must name its model: {"#meta": {"model": ...}}')
    if (version := meta.pop("realmcheck", VERSION)) != VERSION:
        found = json.dumps(version)
        raise BadFile(path, 1, f"trace version {found} is unknown; this release reads {VERSION}")
    states = document.get("states")
    if not isinstance(states, list) or not states:
        raise BadFile(path, None, "the trace has no `states`")
    steps = [_step(path, index, state, is_foreign) for index, state in enumerate(states)]
    told = {} if is_foreign else meta.keys() - {"format", "model", "name", "varTypes"}
    about = {key: meta[key] for key in meta if key in told}
    about |= {"loop": document["loop"]} if document.get("loop") is not None else {}
    return Trace(meta.get("model", FOREIGN), path.name.removesuffix(SUFFIX), steps, about)


def _step(path: Path, index: int, state: Value, is_foreign: bool) -> Step:
    label = state.pop("#meta", {}) if isinstance(state, dict) else None
    if isinstance(label, dict) and is_foreign:
        return Step({}, state)
    if not isinstance(label, dict) or (index > 0 and not isinstance(label.get("action"), str)):
        raise BadFile(path, line_of_state(path, index), f"state {index} has no #meta.action")
    label.pop("index", None)
    return Step(label, state)


def line_of_state(path: Path, index: int) -> int | None:
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if any(f'"index":{index}{end}' in line.replace(" ", "") + "," for end in ",}"):
            return number
    return None
