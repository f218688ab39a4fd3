"""Each command in each state of each object."""

import functools
import itertools
from collections.abc import Iterator, Mapping

from realmcheck.designs.devices.drills import moves
from realmcheck.designs.devices.drills.scene import Bench, Step, plugged_in
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.bus import STREAM_TABLE_SIZE
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import titled
from realmcheck.formats.log import Header

States = Iterator[tuple[str, Bench]]

_MOST_LENT = 4
# Of the SMMU's own formats.
_SPAN_OF_A_TABLE, _STREAM_ENTRY_BYTES, _VALID_AND_BYPASSING = 7, 64, 0b1001


def _each_in_each(states: States, steps: Mapping[str, Step], sequel: Step) -> Plans:
    for state, bench in states:
        for name, step in steps.items():
            twin = bench.fork()
            step(twin)
            sequel(twin)
            yield titled(state, name), twin.ended()


def _after(bench: Bench, *steps: Step) -> Bench:
    twin = bench.fork()
    for step in steps:
        step(twin)
    return twin


def lives(header: Header) -> Plans:
    bench = plugged_in(header)
    for guest in (bench.a, bench.b, bench.a):
        vdev = bench.handed_to(guest)
        bench.do(vdev, "CREATE")
        bench.request(vdev, "GET_INFO", in_full=True)
        bench.do(vdev, "LOCK", "GET_MEASUREMENTS", "GET_INTERFACE_REPORT", "START")
        bench.accept(vdev)
        bench.act("dma_write", vdev.function, 8, guest.rd)
        bench.load(guest, 8)
        bench.observe()
        bench.take_away(vdev)
        bench.observe()
    bench.call("GRANULE_RANGE_UNDELEGATE", vdev.base, bench.other.base)
    bench.read(vdev.base)
    bench.unplug(bench.endpoint)
    twin = bench.fork()
    bench.take_back([bench.port, bench.endpoint, vdev.at])
    yield "handover", bench.plan
    twin.plug_in(twin.endpoint)
    twin.assign(twin.other)
    yield "plugged-in-again", twin.ended()

    bench = plugged_in(header)
    bench.plug_in(bench.other_endpoint)
    for vdev in (bench.own, bench.other):
        bench.assign(vdev)
    for endpoint in (bench.endpoint, bench.other_endpoint):
        bench.on_stream("KEY_REFRESH", endpoint)
        bench.settle_stream(endpoint)
    bench.observe()
    bench.take_away(bench.own)
    yield "side-by-side", bench.ended()


def _vdev_states(header: Header) -> States:
    bench = plugged_in(header)
    own = bench.own
    for state, names in (
        ("unlocked", ["CREATE"]),
        ("locked", ["LOCK"]),
        ("started", ["GET_MEASUREMENTS", "GET_INTERFACE_REPORT", "START"]),
    ):
        bench.do(own, *names)
        bench.request(own, "GET_INFO")
        yield state, bench
    yield "aborted unused", _after(bench, lambda twin: moves.fail(twin, own))
    bench.accept(own)
    yield "in use", bench
    yield "aborted", _after(bench, lambda twin: moves.fail(twin, own))
    failing = (moves.OF_VDEV[name] for name in ("GET_MEASUREMENTS", "communicate", "fail"))
    yield "failed", _after(bench, *failing)
    yield "reset", _after(bench, moves.OF_VDEV["reset"])


def of_vdevs(header: Header) -> Plans:
    beyond = ("STOP endpoint", "STOP port", "stream DISCONNECT", "stream KEY_REFRESH")
    steps = moves.OF_VDEV | moves.OF_REALM | {name: moves.OF_PDEVS[name] for name in beyond}
    return _each_in_each(
        _vdev_states(header), steps, lambda bench: bench.tell("converse", *bench.own.objects)
    )


def _half_done(state: str, bench: Bench) -> States:
    """Of an operation of the endpoint's, which has just been begun."""
    yield f"{state} pending", bench
    active = _after(bench, *(moves.OF_PDEVS[f"COMMUNICATE {end}"] for end in ("port", "endpoint")))
    yield f"{state} active", active
    yield f"{state} failed", _after(active, moves.OF_PDEVS["fail endpoint"])
    yield f"{state} aborted", _after(active, moves.OF_PDEVS["ABORT endpoint"])


def _pdev_states(header: Header) -> States:
    bench, steps = Bench(header), moves.OF_PDEVS
    endpoint = bench.endpoint
    for step in (moves.OF_SMMU["activate smmu"], moves.OF_SMMU["create table"]):
        step(bench)
    yield "new port", _after(bench, lambda twin: twin.make_ready(endpoint), steps["CREATE port"])
    bench.make_ready(bench.port)
    for state, begin, end in (
        ("new", "CREATE endpoint", "needs key"),
        ("has key", "SET_PUBKEY endpoint", "ready"),
    ):
        steps[begin](bench)
        yield from _half_done(state, bench)
        failing = ("COMMUNICATE", "fail", "ABORT", "STOP")
        yield (
            f"{state} failed and stopping",
            _after(bench, *(steps[f"{n} endpoint"] for n in failing)),
        )
        bench.tell("converse", endpoint)
        yield end, bench
        if end == "needs key":
            yield from _half_done("stopping keyless", _after(bench, steps["STOP endpoint"]))
    yield (
        "port stopped",
        _after(bench, steps["STOP port"], lambda twin: twin.tell("converse", twin.port)),
    )
    stopping = _after(bench, steps["STOP endpoint"])
    yield from _half_done("stopping", stopping)
    stopped = _after(stopping, lambda twin: twin.tell("converse", endpoint))
    yield "stopped", stopped
    yield from _half_done("stopping again", _after(stopped, steps["STOP endpoint"]))
    for state, begin, end in (
        ("connecting", "connect", "connected"),
        ("refreshing", "stream KEY_REFRESH", "refreshed"),
        ("disconnecting", "stream DISCONNECT", "disconnected"),
    ):
        steps[begin](bench)
        yield from _half_done(state, bench)
        bench.tell("converse both", endpoint, bench.port)
        yield f"{state} through", bench
        steps["stream COMPLETE"](bench)
        yield end, bench
        for which in ("endpoint", "port") if end == "connected" else ():
            stopped = _after(bench, steps[f"STOP {which}"])
            stopped.tell("converse", getattr(bench, which))
            yield f"{end} with its {which} stopped", stopped


def _settle(bench: Bench) -> None:
    bench.settle_stream(bench.endpoint)


def of_pdevs(header: Header) -> Plans:
    steps = moves.OF_PDEVS | {"create vdev": moves.OF_VDEV["CREATE"]}
    return _each_in_each(_pdev_states(header), steps, _settle)


def _begun(name: str, steps: int, bench: Bench) -> None:
    function = bench.own.function
    further = {
        "ACTIVATE": [bench.give()],
        "DEACTIVATE": [],
    }.get(name, [function - function % STREAM_TABLE_SIZE])
    bench.start(0, f"PSMMU_{name}", bench.smmu, *further)
    for _ in range(steps):
        bench.direct("step", 0)


def _smmu_states(header: Header) -> States:
    bench = Bench(header)
    for pdev in (bench.port, bench.endpoint):
        bench.make_ready(pdev)
    bench.connect(bench.endpoint)
    yield "inactive", bench
    for name, state in (
        ("ACTIVATE", "active"),
        ("ST_L2_CREATE", "with table"),
        ("ST_L2_DESTROY", "without table"),
        ("DEACTIVATE", "inactive again"),
    ):
        for steps in range(2):
            yield f"{name} {steps}", _after(bench, functools.partial(_begun, name, steps))
        _begun(name, 0, bench)
        bench.direct("finish", 0)
        yield state, bench
        if state == "with table":
            yield "with vdev", _after(bench, lambda twin: twin.assign(twin.own))


def _put_to_use(bench: Bench) -> None:
    bench.direct("finish", 0)
    for name in ("activate smmu", "create table"):
        moves.OF_SMMU[name](bench)
    bench.assign(bench.other)


def of_the_smmu(header: Header) -> Plans:
    steps = moves.OF_SMMU | {"create vdev": lambda bench: bench.do(bench.own, "CREATE")}
    return _each_in_each(_smmu_states(header), steps, _put_to_use)


def of_neighbours(header: Header) -> Plans:
    """Two transactions with one device, where the second comes while a response is owed."""
    bench = plugged_in(header)
    own, other = bench.own, bench.other
    bench.do(own, "CREATE")
    bench.do(other, "CREATE")
    parties: dict[str, tuple[Step, tuple[int, ...]]] = {
        "vdev": (moves.OF_VDEV["LOCK"], own.objects),
        "sibling": (lambda twin: twin.begin("LOCK", other), other.objects),
        "pdev": (moves.OF_PDEVS["stream KEY_REFRESH"], (bench.endpoint,)),
    }
    for first, second in itertools.permutations(parties, 2):
        (begin, ahead), (follow, behind) = parties[first], parties[second]
        for ending in ("converse", "fail"):
            twin = _after(bench, begin, follow)
            for objects in (ahead, behind):
                twin.tell("communicate", *objects)
            twin.tell(ending, *ahead)
            twin.tell("converse", *behind)
            twin.settle_stream(twin.endpoint)
            twin.call("VDEV_GET_STATE", other.at)
            yield titled(first, "then", second, ending), twin.ended()


def of_forged_tables(header: Header) -> Plans:
    """What the Host donates to the SMMU already holds tables that let a function bypass it."""
    bench = Bench(header)
    function = bench.own.function
    table, entry = divmod(function, STREAM_TABLE_SIZE)
    forged, lent = bench.pages(1).start, bench.pages(_MOST_LENT, _MOST_LENT)
    for granule in (forged, *lent):
        bench.write(granule + 8 * table, [forged | _SPAN_OF_A_TABLE])
        bench.write(granule + _STREAM_ENTRY_BYTES * entry, [_VALID_AND_BYPASSING])
        bench.call("GRANULE_RANGE_DELEGATE", granule, granule + PAGE)
    for pdev in (bench.port, bench.endpoint):
        bench.make_ready(pdev)
    bench.connect(bench.endpoint)
    for name in ("activate smmu", "create table"):
        twin = bench.fork()
        twin.direct("lend", 0, *lent)
        moves.OF_SMMU[name](twin)
        for agent in ("dma_read", "rogue_read"):
            twin.act(agent, function, twin.a.rd)
        _put_to_use(twin)
        yield titled("forged tables", name), twin.ended()
        moves.OF_SMMU[name](bench)


DRILLS = (lives, of_vdevs, of_pdevs, of_the_smmu, of_neighbours, of_forged_tables)
