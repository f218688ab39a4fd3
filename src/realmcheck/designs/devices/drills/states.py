"""Each command in each state of each object."""

import functools
from collections.abc import Iterator, Mapping

from realmcheck.designs.devices.drills import moves
from realmcheck.designs.devices.drills.scene import Bench, Step, plugged_in
from realmcheck.designs.rmm2.bus import STREAM_TABLE_SIZE
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import titled
from realmcheck.formats.log import Header

States = Iterator[tuple[str, Bench]]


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
        bench.tell("converse", endpoint)
        yield end, bench
    stopping = _after(bench, steps["STOP endpoint"])
    yield from _half_done("stopping", stopping)
    yield "stopped", _after(stopping, lambda twin: twin.tell("converse", endpoint))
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


DRILLS = (lives, of_vdevs, of_pdevs, of_the_smmu)
