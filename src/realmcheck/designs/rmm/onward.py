"""Exploring `rmm` on from a firmware's log, at that firmware's sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from realmcheck.design.catalogue import Model, Row
from realmcheck.design.dialect import Exchange
from realmcheck.design.onward import Onward
from realmcheck.designs.rmi.addresses import PAGE, pa
from realmcheck.designs.rmi.dialect import RmiDialect
from realmcheck.designs.rmi.platform import platform_of
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.stepper import Stepper, held
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import FAILURES, REALM_STIMULI, Header, Numbered
from realmcheck.formats.values import Record, as_tla, members, set_of
from realmcheck.judging.pairing import Pairing
from realmcheck.targets.arena import arena_of

_SPARE_GRANULES = 2
_INDEXING = ("CPU_ON", "AFFINITY_INFO")
_FROM_THE_LOG = ("Pas", "Ipas", "Levels", "Descriptors", "RealmParams", "RecParams")
# It takes any address within a page for a command's, since a small page is one word.
_ONLY_WHEN_SMALL = ("WholePagesOnly",)


class _RealSize(Onward):
    def instance(self, row: Row) -> Instance:
        header = Header.model_validate(self.about["header"])
        whole = self.offering(row.instance(symmetric=False), "RmmOnward")
        arena, issued = arena_of(header, 1), row.bounds["Issued"]
        assert isinstance(issued, list)
        spares = arena[len(arena) // 2 :][:_SPARE_GRANULES]
        values = {
            "Platform": platform_of(header),
            "Issued": set_of(name for name in issued if name not in _INDEXING),
            "Indexing": set_of(name for name in issued if name in _INDEXING),
            "SpareGranules": set_of(address // PAGE for address in spares),
            "Depth": 0,
        }
        constants = whole.constants | {name: as_tla(value) for name, value in values.items()}
        bind = {name: operator for name, operator in whole.bind.items() if name not in values}
        bind |= {name: f"Logged{name}" for name in _FROM_THE_LOG}
        bind |= {"EntryFlags": "PlainEntry", "Scripts": "NoScript"}
        return replace(whole, constants=constants, bind=bind)


def onward(model: Model, trace: Trace) -> Onward | None:
    """A generated trace, like one that was explored on from a log, has a firmware's sizes."""
    if "header" not in trace.about:
        return None
    header = Header.model_validate(trace.about["header"]).model_dump(exclude_defaults=True)
    bounds = {name: model.manifest.bounds[name] for name in ("Issued", "EveryArgument")}
    return _RealSize(trace.labels, bounds, {"header": header}, _ONLY_WHEN_SMALL)


def retrace(model: Model, path: Path, header: Header, events: Sequence[Numbered]) -> Trace:
    dialect = RmiDialect(model, header)
    with stepper.started(dialect.instance()) as real_size:
        read = dialect.reader(path, real_size)
        questions = [q for each in Pairing(path, header).exchanges(events) for q in read(each)]
        steps = [Step(label, {}) for label in [{}, *_labels(real_size, questions)]]
    return Trace(model.name, "log", steps, {"header": header.model_dump(exclude_defaults=True)})


def _labels(model: Stepper, questions: list[Exchange]) -> Iterator[Record]:
    """Where the interface allows several readings of a call, this takes the first."""
    machine, running = model.hold("Boot"), dict[int, Record]()
    no_word = model.evaluate("NoWord")
    for exchange in questions:
        event, name, args = exchange.stimulus[1], exchange.name, exchange.args or {}
        if event.event == "el3_call" and event.world == "secure" and exchange.phase != "cut off":
            name, args = f"SECURE_{args['direction'].upper()}", {"granule": args["pa"]}
        elif (
            exchange.phase == "begin"
            or name.startswith(("EL3_", "PROBE"))
            or event.event in FAILURES
        ):
            continue
        call = members(model.evaluate("Readings", name, args or {"#map": []}))[0]
        if event.event in REALM_STIMULI:
            call["rec"] = running.get(event.cpu, pa(0))
        elif "word" not in args:
            call["word"] = no_word
        if name == "INSTRUCTION" and exchange.last[1].event == "return":
            call["latitude"] = "exits"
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
