"""Loading traces and the catalogue's attacks, and saving what has been found."""

import threading
from collections.abc import Sequence
from pathlib import Path

from realmcheck import paths
from realmcheck.design.catalogue import Model, Row, every_shipped, shipped_models
from realmcheck.design.suite import BadStep
from realmcheck.engines.search import Progress
from realmcheck.engines.tla.stepper import EvaluationError
from realmcheck.errors import BadFile, BadInput, not_among
from realmcheck.explore import logs, stored
from realmcheck.explore.history import Node
from realmcheck.explore.onward import onward_scope
from realmcheck.explore.scope import InductionScope, Scope
from realmcheck.explore.search import Limits, search
from realmcheck.explore.session import Session
from realmcheck.formats import itf, log
from realmcheck.formats.manifests.schema import Check
from realmcheck.formats.output import Kind
from realmcheck.testing.suites import shipped_suites
from realmcheck.views.diagram import Diagram

_DIAGRAM = Kind("a diagram", r'<svg[^>]* aria-label="The steps of ')


def _model_among(models: Sequence[Model], name: str, path: Path) -> Model:
    if found := next((model for model in models if model.name == name), None):
        return found
    if name in shipped_suites():
        raise BadFile(path, None, f"a trace of {name} is only for `realmcheck replay`")
    command = "realmcheck explore ITS_FOLDER --load FILE"
    raise BadFile(path, None, f"this is a trace of {name}; open it with: {command}")


def _scope_of(trace: itf.Trace, model: Model) -> Scope:
    about = trace.about
    if onward := onward_scope(model, trace):
        return onward
    scope = Scope.of(model, about.get("bounds", {}), about.get("without", []))
    if "unmet" in about:
        first = trace.steps[0].state
        return InductionScope(model, scope.bounds, scope.without, first, str(about["unmet"]))
    return scope


def load(session: Session, path: Path, models: Sequence[Model], scope: Scope | None = None) -> str:
    """Opens a trace or a log of one of `models`, or of ours. Another tool's is one of `scope`."""
    models = [*models, *every_shipped()]
    if path.suffix in (".jsonl", ".gz"):
        with log.opened(path) as (header, numbered):
            events = list(numbered)
        model = _model_among(models, logs.model_name(models, header, events), path)
        trace, note, overlap = logs.trace_of(model, path, header, events)
        left_out = len(trace.labels) - session.retrace(_scope_of(trace, model), trace.steps)
        if left_out := left_out + trace.about.get("omitted", 0):
            note = f"The model has no step for {left_out} of the log's calls.\n{note}"
        session.here.note, session.here.overlap = note.strip(), overlap
        return f"Loaded {path.name}."
    trace = itf.read_trace(path)
    try:
        if trace.model == itf.FOREIGN:
            _load_foreign(session, path, trace, scope)
        elif stored.KEY in trace.about:
            _model_among(models, trace.model, path)
            stored.restore(
                session, trace, lambda t: _scope_of(t, _model_among(models, t.model, path))
            )
        else:
            _load_behaviour(session, path, trace, _model_among(models, trace.model, path))
    except BadFile:
        raise
    except (BadInput, EvaluationError, *BadStep.CAUSES) as error:
        raise BadFile(path, None, f"this does not fit the model {trace.model}: {error}") from error
    return f"Loaded {path.name}."


def _load_behaviour(session: Session, path: Path, trace: itf.Trace, model: Model) -> None:
    followed = session.retrace(_scope_of(trace, model), trace.steps)
    if followed < len(trace.labels):
        action = trace.labels[followed]["action"]
        raise BadFile(
            path,
            itf.line_of_state(path, followed + 1),
            f"{model.name} does not allow state {followed + 1}, {action}, "
            "within the trace's bounds; the steps before it are loaded",
        )
    session.here.violates = str(trace.about.get("invariant", ""))
    session.here.loop = trace.about.get("loop")
    if trace.may_be_unreachable:
        session.here.note = (
            "This is a counterexample to induction: its first state may be unreachable."
        )


def _load_foreign(session: Session, path: Path, trace: itf.Trace, scope: Scope | None) -> None:
    """Apalache's first state has the constants too, and Quint puts its module before a name."""
    if scope is None:
        cure = "name it: realmcheck explore MODEL --load FILE"
        raise BadFile(path, None, f"this trace does not say which model it is of; {cure}")
    states = [{k.rpartition("::")[2]: v for k, v in step.state.items()} for step in trace.steps]
    scope = scope.with_constants(states[0])
    variables = session.guide(scope).starts()[0][1].state.keys() - scope.unsaved
    if missing := sorted(name for name in variables if any(name not in each for each in states)):
        raise BadFile(path, None, f"it lacks {scope.model.name}'s variable {missing[0]}")
    if (followed := session.deduce(scope, states)) < len(states):
        raise BadFile(
            path,
            itf.line_of_state(path, followed),
            f"{scope.model.name} does not reach state {followed} with these bounds and "
            "safeguards; the states before it are loaded",
        )
    session.here.loop = trace.about.get("loop")


def attacks_of(model: Model) -> list[Row]:
    """A safeguard with no attack in the manifest is tried under the first check's bounds."""
    listed = [row for row in model.rows if row.is_attack]
    attacked = {name for row in listed for name in row.check.without}
    bounds = model.rows[0].bounds
    return listed + [
        Row(model, Check(name=name, bounds=bounds, without=[name], expected="violated"))
        for name in model.manifest.safeguards
        if name not in attacked
    ]


def open_attack(
    session: Session, model: Model, name: str, progress: Progress, cancelled: threading.Event
) -> str:
    """Goes to where the attack begins. One that is not stored is searched for."""
    rows = {row.name: row for row in attacks_of(model)}
    if name not in rows:
        raise BadInput(not_among("attack", name, rows))
    row, file = rows[name], paths.STORED_ATTACKS / (name + itf.SUFFIX)
    if row.model in shipped_models().values() and file.is_file():
        load(session, file, [model])
    else:
        session.open(Scope.of(row.model, row.bounds, row.check.without))
        outcome = search(session, row.check.violates or "", Limits(), progress, cancelled)
        if not session.here.broken:
            return outcome
    length = session.here.place
    session.jump(0)
    if not length:
        return "Without this safeguard, the honest set-up alone breaks an invariant."
    return f"The attack's {length} step{'s lie' if length != 1 else ' lies'} ahead."


def diagram_of(nodes: list[Node]) -> Diagram:
    last = nodes[-1]
    return Diagram(
        title=last.scope.model.name,
        left_out=last.scope.about["left_out"],
        set_up=sum(node.is_set_up for node in nodes) - 1,
        scenes=[node.scene for node in nodes if not node.is_set_up],
        observations=last.observations,
        verdict=last.verdict,
    )


def save(session: Session, path: Path) -> Path:
    """The branch as a diagram if the name ends in .svg, and otherwise the whole exploration."""
    here, end = session.here, session.here.line[-1]
    try:
        if path.suffix == ".svg":
            return _DIAGRAM.write(path, diagram_of(end.path).svg())
        name = path.name.removesuffix(".json").removesuffix(".itf")
        return itf.write_trace(stored.whole(session.nodes, here, end, name), path.parent)
    except OSError as error:
        raise BadInput(f"cannot save to {path}: {error.strerror}; choose another name") from error
