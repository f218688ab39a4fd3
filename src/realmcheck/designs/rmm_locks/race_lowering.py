"""From a trace of `rmm-locks` to a race that has no schedule, so that the target runs them all.

The trace supplies the prepared state and each CPU's calls. Its order of steps is not passed on,
because a firmware's steps are not the model's.
"""

import itertools
from collections.abc import Iterator

from realmcheck.designs.rmi.lowering.enlarge import Enlarger
from realmcheck.designs.rmi.lowering.lower import Lowering
from realmcheck.designs.rmm_locks import race_probes
from realmcheck.designs.rmm_locks.conflicts import is_hosts, is_realms
from realmcheck.designs.rmm_locks.race_probes import FIRST_PAGE, small
from realmcheck.formats.itf import Trace
from realmcheck.formats.log import REQUIRED, Event, Header
from realmcheck.formats.values import Record

_STEPS = ("FETCH", "CLAIM", "LOCK")
_NO_CALLS = ("RELEASE", "IDLE", "WAIT")
_WITH_PARAMETERS = ("REALM_CREATE", "REC_CREATE", "REC_ENTER")
# Beyond any that the model has.
_FIRST_FRESH_GRANULE = 100


def stimuli(trace: Trace, header: Header) -> list[Event]:
    setup = [label for label in trace.labels if label.get("setup")]
    steps = [label for label in trace.labels if not label.get("setup")]
    calls = _calls_in([*steps, *trace.about.get("evidence", [])[:1]], setup)
    return _RaceLowering(trace, header, setup, calls).stimuli()


def _calls_in(steps: list[Record], setup: list[Record]) -> list[Record]:
    """In the order in which they begin. A call's later steps know more of its arguments."""
    buffers = [label["args"]["buffer"] for label in setup if "buffer" in label["args"]]
    # For what a call that never ends has not chosen yet.
    plain = {"ipa": FIRST_PAGE, "level": 3} | ({"buffer": buffers[0]} if buffers else {})
    calls: list[Record] = []
    under_way: dict[str, Record] = {}
    for step in steps:
        action, cpu, args = step["action"], step.get("cpu", ""), step["args"] or {}
        if action in _NO_CALLS:
            continue
        if cpu not in under_way:
            calls.append(under_way.setdefault(cpu, {"cpu": cpu}))
        if action in _STEPS:
            under_way[cpu] |= {"action": args["command"], "args": plain | (args["call"] or {})}
        else:
            under_way.pop(cpu).update(action=action, args=args)
    return calls


def _granules_in(value: object) -> set[int]:
    if isinstance(value, dict) and "offset" in value:
        return {value["granule"]} if "granule" in value and not value["high"] else set()
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {granule for part in parts for granule in _granules_in(part)}


class _RaceLowering:
    def __init__(
        self, trace: Trace, header: Header, setup: list[Record], calls: list[Record]
    ) -> None:
        self._setup, self._calls = setup, calls
        self._enlarger = Enlarger(trace.about["bounds"]["RootLevel"], header)
        self._lowering = Lowering(header)
        self._fresh = itertools.count(_FIRST_FRESH_GRANULE)
        self._granules = sorted(_granules_in([label["args"] for label in (*setup, *calls)]))
        # Locks go by address, and granules get their addresses in the order in which they are met.
        for granule in self._granules:
            mention = {"action": "HOST_READ", "args": {"granule": small(granule)}}
            list(self._enlarger.labels(mention))
        self._cpu_of_rec: dict[int, int] = {}
        self._cpus: dict[str, int] = {}
        # Of the further roots and auxiliary granules of each Realm and REC, the first and the last.
        self._companions: list[Record] = []

    def stimuli(self) -> list[Event]:
        before = [event for label in self._setup for event in self._prepared(label)]
        racers = []
        for call in self._with_own_buffers():
            *preparation, racer = self._lowered(call)
            before += preparation
            racers.append(_on(self._cpu_for(call), racer))
        return [*before, Event(event="race"), *racers, Event(event="join"), *self._probes()]

    def _lowered(self, label: Record) -> list[Event]:
        *companions, real = self._enlarger.labels(label)
        ends = companions[:1] + companions[1:][-1:]
        self._companions += [each["args"]["granule"] for each in ends]
        return [event for each in (*companions, real) for event in self._lowering.stimuli(each)]

    def _prepared(self, label: Record) -> list[Event]:
        events = self._lowered(label)
        result = label.get("result") or {}
        if label["action"] == "REC_ENTER" and result.get("runs"):
            self._cpu_of_rec[label["args"]["rec"]["granule"]] = events[-1].cpu
        elif result.get("exit"):
            del self._cpu_of_rec[label["args"]["rec"]["granule"]]
        return events

    def _with_own_buffers(self) -> Iterator[Record]:
        """All parameters are written before the race, so no two calls can have the same page."""
        # A Realm that exits writes to its run page.
        exits = any(is_realms(call["action"]) for call in self._calls)
        taken = [e["args"]["buffer"] for e in self._setup if exits and e["action"] == "REC_ENTER"]
        for call in self._calls:
            args = call["args"]
            if call["action"] in _WITH_PARAMETERS:
                if args["buffer"] in taken:
                    args = args | {"buffer": small(next(self._fresh))}
                taken.append(args["buffer"])
            yield call | {"args": args}

    def _cpu_for(self, call: Record) -> int:
        rec = call["args"].get("rec", {}).get("granule")
        if is_realms(call["action"]):
            return self._cpu_of_rec[rec]
        cpu = self._cpus.setdefault(call["cpu"], self._unused_cpu())
        if call["action"] == "REC_ENTER":
            self._cpu_of_rec.setdefault(rec, cpu)
        return cpu

    def _unused_cpu(self) -> int:
        used = {*self._cpus.values(), *self._cpu_of_rec.values()}
        return next(cpu for cpu in itertools.count() if cpu not in used)

    def _probes(self) -> Iterator[Event]:
        """The same for every outcome. A target skips those of a Realm that does not run."""
        entering = {self._cpus[c["cpu"]] for c in self._calls if c["action"] == "REC_ENTER"}
        for cpu in sorted({*entering, *self._cpu_of_rec.values()}):
            for label in race_probes.by_realm(self._calls):
                yield from (_on(cpu, event) for event in self._lowered(label))

        made = [label for label in (*self._setup, *self._calls) if is_hosts(label["action"])]
        companions, host = list(self._companions), self._unused_cpu()
        for label in race_probes.by_host(made, self._calls, self._granules, self._fresh):
            yield from (_on(host, event) for event in self._lowered(label))
        for granule in companions:
            for label in race_probes.reclaiming(granule):
                yield from (_on(host, event) for event in self._lowering.stimuli(label))


def _on(cpu: int, event: Event) -> Event:
    return event.model_copy(update={"cpu": cpu}) if "cpu" in REQUIRED[event.event] else event
