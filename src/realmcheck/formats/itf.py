"""Traces, stored in the Informal Trace Format of Apalache and Quint."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck.errors import BadFile
from realmcheck.formats.files import read_text
from realmcheck.formats.values import Record, Value, compact

VERSION = 1
SUFFIX = ".itf.json"

_INDEX = '{"#meta":{"index":'


@dataclass(frozen=True)
class Step:
    """A state, and the label of the step that led to it: `action`, `args` and what came of it."""

    label: Record
    state: Record

    @functools.cached_property
    def json_after_index(self) -> str:
        """Generated traces have most of their steps in common."""
        return compact({"#meta": {"index": 0, **self.label}, **encode(self.state)}).removeprefix(
            f"{_INDEX}0"
        )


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
    def labels(self) -> list[Record]:
        return [step.label for step in self.steps[1:]]


def encode(value: Value) -> Value:
    if isinstance(value, dict):
        return {name: encode(part) for name, part in value.items()}
    if isinstance(value, list):
        return [encode(part) for part in value]
    if isinstance(value, int) and not isinstance(value, bool):
        return {"#bigint": str(value)}
    return value


def _decode_object(fields: Record) -> Value:
    return int(fields["#bigint"]) if "#bigint" in fields else fields.get("#tup", fields)


def loads(text: str) -> Value:
    return json.loads(text, object_hook=_decode_object)


def write_trace(trace: Trace, folder: Path) -> Path:
    """One state a line, so that a change to a stored trace reads well as a diff."""
    meta = {"format": "ITF", "realmcheck": VERSION, "model": trace.model, "name": trace.name}
    states = ",\n".join(
        f"{_INDEX}{index}{step.json_after_index}" for index, step in enumerate(trace.steps)
    )
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (trace.name + SUFFIX)
    path.write_text(
        f'{{"#meta":{compact(meta | trace.about)},\n'
        f'"vars":{compact(list(trace.steps[0].state))},\n"states":[\n{states}\n]}}\n'
    )
    return path


def read_trace(path: Path) -> Trace:
    try:
        document = loads(read_text(path))
    except json.JSONDecodeError as error:
        raise BadFile(path, error.lineno, f"this is not JSON: {error.msg}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise BadFile(path, None, f"this is not ITF: {error}") from error
    meta = document.get("#meta") if isinstance(document, dict) else None
    if not isinstance(meta, dict) or not isinstance(meta.get("model"), str):
        raise BadFile(path, 1, 'a trace must name its model: {"#meta": {"model": ...}}')
    if (version := meta.pop("realmcheck", VERSION)) != VERSION:
        found = json.dumps(version)
        raise BadFile(path, 1, f"trace version {found} is unknown; this release reads {VERSION}")
    states = document.get("states")
    if not isinstance(states, list) or not states:
        raise BadFile(path, None, "the trace has no `states`")
    steps = [_step(path, index, state) for index, state in enumerate(states)]
    about = {key: value for key, value in meta.items() if key not in ("format", "model", "name")}
    return Trace(meta["model"], path.name.removesuffix(SUFFIX), steps, about)


def _step(path: Path, index: int, state: Value) -> Step:
    label = state.pop("#meta", {}) if isinstance(state, dict) else None
    if not isinstance(label, dict) or (index > 0 and not isinstance(label.get("action"), str)):
        raise BadFile(path, line_of_state(path, index), f"state {index} has no #meta.action")
    label.pop("index", None)
    return Step(label, state)


def line_of_state(path: Path, index: int) -> int | None:
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if any(f'"index":{index}{end}' in line.replace(" ", "") + "," for end in ",}"):
            return number
    return None
