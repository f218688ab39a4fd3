"""From a firmware's log, such as a divergence's reproducer, to steps of its model."""

from collections.abc import Sequence
from pathlib import Path

from realmcheck.design.catalogue import Model
from realmcheck.design.plugin import design_of, shipped_designs
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.modules import operators_in
from realmcheck.engines.tla.stepper import held
from realmcheck.errors import BadInput
from realmcheck.explore.onward import is_step
from realmcheck.explore.overlap import overlapping
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Header, Numbered
from realmcheck.formats.values import members
from realmcheck.judging.dialects import dialect_for
from realmcheck.judging.judge import Judge, Tally
from realmcheck.judging.pairing import Pairing
from realmcheck.testing.walks import tabled_dialect
from realmcheck.views.scenes import Scene


def model_name(models: Sequence[Model], header: Header, events: Sequence[Numbered]) -> str:
    """The first of these models that the log is one for, or else the project's that it is for."""
    designs = [*((model, design_of(model)) for model in models), *shipped_designs()]
    showing = (
        model.name
        for model, design in designs
        if design.shows and design.shows(events) and (not design.judges or design.judges(header))
    )
    if name := header.design or next(showing, None):
        return name
    raise BadInput(f"a log of RMI {header.rmi} cannot be explored; `validate` and `replay` take it")


def trace_of(
    model: Model, path: Path, header: Header, events: Sequence[Numbered]
) -> tuple[Trace, str, list[Scene]]:
    """As far as the first divergence, with a note on that, and with any calls that overlap."""
    own = model if model.manifest.judge or design_of(model).dialect else None
    with Judge(dialect_for(header, own, path).lenient()) as judge:
        divergence = judge.first_divergence(path, events, Tally(), complete=False)
        dialect = judge.dialect
    notes = []
    if any(each.phase == "begin" for each in Pairing(path, header).exchanges(events)):
        notes.append("Calls that overlap in the log are taken in the order in which they end.")
    if divergence:
        events = [(line, event) for line, event in events if line <= divergence.line]
        notes.append(f"The firmware diverges here, at line {divergence.line} of its log:")
        notes.append(divergence.explanation)
    trace = (design_of(model).retrace or _retrace)(model, path, header, events)
    return trace, "\n".join(notes), overlapping(dialect, events)


def _retrace(model: Model, path: Path, header: Header, events: Sequence[Numbered]) -> Trace:
    """A call that the firmware refused changed nothing, so only the last such is kept."""
    dialect = tabled_dialect(model, header)
    has_steps = "Steps" in operators_in(dialect.instance().modules())
    with stepper.started(dialect.instance()) as judge:
        read, blank = dialect.reader(path, judge), judge.evaluate("NoCall")
        state, steps = judge.hold("Unread"), [Step({}, {})]
        questions = [q for each in Pairing(path, header).exchanges(events) for q in read(each)]
        for question in questions:
            asked = held(state), question.for_judge()
            ruling = judge.apply("Judge", *asked)
            calls = judge.evaluate("Steps", *asked) if has_steps else [asked[1]["args"]["call"]]
            is_dropped = question is not questions[-1] and bool(members(ruling["failed"]))
            args = ({k: v for k, v in call.items() if v != blank[k]} for call in calls[is_dropped:])
            steps += [Step({"action": each.pop("name"), "args": each}, {}) for each in args]
            state = next(iter(ruling["next"]), state)
    kept = [step for step in steps[1:] if is_step(model, step.label["action"])]
    return Trace(model.name, "log", [steps[0], *kept], {"logged": True})
