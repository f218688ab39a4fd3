"""From a firmware's log, such as a divergence's reproducer, to steps of its model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from realmcheck.checks.catalogue import Model
from realmcheck.conformance import suites
from realmcheck.conformance.addresses import PAGE, pa
from realmcheck.conformance.judge import Divergence, Judge, Tally
from realmcheck.conformance.lift import FAILURES, Lifter
from realmcheck.conformance.nanozone import moves as nanozone_moves
from realmcheck.conformance.platform import interface_of, real_size_instance
from realmcheck.conformance.portal import layout as portal
from realmcheck.conformance.portal import lift as portal_lift
from realmcheck.conformance.portal.exchanges import exchanges
from realmcheck.engines import stepper
from realmcheck.engines.stepper import Stepper, held
from realmcheck.explore import onward
from realmcheck.explore.moves import matching
from realmcheck.explore.scope import Scope
from realmcheck.explore.session import Session
from realmcheck.formats.itf import Step
from realmcheck.formats.log import REALM_STIMULI, Header, Numbered
from realmcheck.formats.values import Record, members
from realmcheck.views.narration import NOBODY

_RULINGS_REMEMBERED = 5000


def model_name(header: Header, events: Sequence[Numbered]) -> str:
    has_rmi = any(event.event == "call" for _, event in events)
    return header.design or ("rmm" if has_rmi else "delegation")


def follow_log(
    session: Session, model: Model, path: Path, header: Header, events: Sequence[Numbered]
) -> None:
    """Goes as far as the first divergence. The steps have the model's results, not the log's."""
    notes = []
    if model.name == "rmm":
        with stepper.started(real_size_instance(header)) as real_size:
            judge = Judge(header, real_size, _RULINGS_REMEMBERED)
            divergence = judge.first_divergence(path, events, Tally(), complete=False)
            labels = list(_rmm_labels(real_size, path, header, _up_to(divergence, events)))
        if any(each.phase == "begin" for each in Lifter(path, header).exchanges(events)):
            notes.append("Calls that overlap in the log are taken in the order in which they end.")
        left_out = _retraced(session, onward.real_size_scope(model, header, labels, {}), labels)
    else:
        with suites.judge_of(header) as referee:
            divergence = referee.first_divergence(path, events, Tally(), complete=False)
        if model.name == "delegation":
            left_out = _follow_monitor(session, model, header, _up_to(divergence, events))
        else:
            labels = _design_labels(model, _up_to(divergence, events))
            left_out = _retraced(session, onward.design_scope(model, labels, {}), labels)
    if left_out:
        notes.append(f"The model has no step for {left_out} of the log's calls.")
    if divergence:
        notes.append(f"The firmware diverges here, at line {divergence.line} of its log:")
        notes.append(divergence.explanation)
    session.here.note = "\n".join(notes)


def _up_to(divergence: Divergence | None, events: Sequence[Numbered]) -> list[Numbered]:
    return [(line, event) for line, event in events if not divergence or line <= divergence.line]


def _retraced(session: Session, scope: Scope, labels: list[Record]) -> int:
    return len(labels) - session.retrace(scope, [Step(label, {}) for label in [{}, *labels]])


def _rmm_labels(
    model: Stepper, path: Path, header: Header, events: list[Numbered]
) -> Iterator[Record]:
    """Where the interface allows several readings of a call, this takes the first."""
    machine, running = model.hold("Reset"), dict[int, Record]()
    no_word = model.evaluate("NoWord")
    for exchange in Lifter(path, header).exchanges(events):
        event, name, args = exchange.stimulus[1], exchange.name, exchange.args
        if event.event == "el3_call" and event.world == "secure" and exchange.phase != "cut off":
            name, args = f"SECURE_{args['direction'].upper()}", {"granule": args["pa"]}
        elif exchange.phase == "begin" or name.startswith(("EL3_", "PROBE", *FAILURES)):
            continue
        call = members(model.evaluate("Readings", name, args or {"#map": []}))[0]
        if event.event in REALM_STIMULI:
            call["rec"] = running.get(event.cpu, pa(0))
        elif "word" not in args:
            call["word"] = no_word
        call = members(model.evaluate("WithBuffer", held(machine), call))[0]
        if event.event in REALM_STIMULI and event.cpu not in running:
            yield {"action": name, "args": {}}
            continue
        tried = model.apply("Try", held(machine), call)
        machine, result = tried["next"], tried["label"]["result"] or {}
        if result.get("runs") and name == "REC_ENTER":
            running[event.cpu] = call["rec"]
        elif result.get("exit"):
            running.pop(event.cpu, None)
        is_unnamed = name.startswith(("UNKNOWN_", "OTHER_"))
        yield tried["label"] | ({"raw": {"x": list(map(hex, event.x))}} if is_unnamed else {})


def _design_labels(model: Model, events: list[Numbered]) -> list[Record]:
    """A request that the firmware refused changed nothing, so only the last such is kept."""
    requests: list[tuple[Record, bool]] = []
    if model.name == portal.MODEL:
        lifter, system = portal_lift.Lifter(), NOBODY
        for exchange in exchanges(events):
            answered = exchange.answer and exchange.answer.event not in FAILURES
            for move in lifter.lift(exchange) if answered else ():
                if isinstance(move, portal_lift.Move):
                    request = move.request
                    system = request["realm"] if move.granted and request.get("genuine") else system
                    by_system = {"realm": system} if request["name"] == "RSI_DEV_MNG_DONE" else {}
                    requests.append((by_system | request, move.granted))
    else:
        lifted = ((nanozone_moves.lifted(event), not event.fault) for _, event in events)
        requests = [(found[0], granted) for found, granted in lifted if found]
    known = onward.steps_of_design(model)
    return [
        {"action": request["name"], "args": _given(request)}
        for index, (request, granted) in enumerate(requests, start=1)
        if request["name"] in known and (granted or index == len(requests))
    ]


def _given(request: Record) -> Record:
    given = ((k, v) for k, v in request.items() if k != "name" and v is not False)
    return {name: value for name, value in given if value not in ("", NOBODY)}


def _follow_monitor(session: Session, model: Model, header: Header, events: list[Numbered]) -> int:
    """Each call of EL3 runs to its end on one CPU. Counts those that the model never makes."""
    calls = [event for _, event in events if event.event == "el3_call"]
    addresses = [
        address
        for address in dict.fromkeys(call.register(1) for call in calls)
        if address % PAGE == 0 and any(address // PAGE in bank.granules for bank in header.memory)
    ]
    granules = {address: f"g{number}" for number, address in enumerate(addresses, start=1)}
    session.open(Scope.of(model, {"GranuleCount": max(len(granules), 1)}, []))
    left_out = 0
    for call in calls:
        direction = interface_of(header).monitor_direction(call.register(0))
        words = ["EL3_CALL", "cpu=cpu1", f"world={call.world}", f"direction={direction}"]
        steps = matching(session.moves(), [*words, f"granule={granules.get(call.register(1))}"])
        left_out += not steps
        while steps:
            session.take(steps[0].number)
            own = [move for move in session.moves() if move.arguments.get("cpu") == "cpu1"]
            steps = [] if steps[0].label["action"] == "EL3_RETURN" else own
    return left_out
