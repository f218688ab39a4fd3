"""Each command, and each honest sequence, between the halves of an operation.

What an intrusion has left may show only later. So the Host then locks and starts the device
again without the Realm's consent, and at last gives it to another Realm.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from realmcheck.designs.devices.drills import moves
from realmcheck.designs.devices.drills.scene import REGISTER_PAGES, Bench, Step, plugged_in
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import titled
from realmcheck.formats.log import Header

# A gap's name, the bench in it, and what closes it.
Gaps = Iterator[tuple[str, Bench, Step]]
_INTRUSIONS = moves.OF_VDEV | moves.SEQUENCES
_BEYOND = {name: moves.OF_PDEVS[name] for name in ("STOP endpoint", "stream KEY_REFRESH")}


def _endings(title: str, bench: Bench) -> Plans:
    """At first the Host does not unmap, since a mapping that stays is what would do harm."""
    own, theirs = bench.own, bench.handed_to(bench.b)
    bench.tell("converse", *own.objects)
    bench.observe()
    for heir in (replace(theirs, base=own.base + REGISTER_PAGES * PAGE), theirs):
        bench.do(own, "UNLOCK", "LOCK", "START")
        bench.observe()
        bench.do(own, "UNLOCK", "DESTROY")
        # By way of ERROR, from where the device is unlocked whatever state it was left in.
        bench.begin("CREATE", heir)
        bench.do(heir, "ABORT", "UNLOCK", "LOCK", "START")
        bench.observe()
        if heir != theirs:
            bench.do(heir, "UNLOCK", "DESTROY")
            bench.unmap(bench.a)
    bench.accept(theirs)
    yield title, bench.ended()


def _through(gaps: Gaps, intrusions: dict[str, Step]) -> Plans:
    for gap, bench, close in gaps:
        for name, intrusion in intrusions.items():
            twin = bench.fork()
            intrusion(twin)
            close(twin)
            yield from _endings(titled(gap, name), twin)


def _in_operations(header: Header) -> Gaps:
    bench = plugged_in(header)
    own = bench.own
    for name in moves.OPERATIONS:
        twin = bench.fork()
        if name == "UNLOCK":
            twin.unmap(twin.a)
        twin.begin(name, own)
        unsent = twin.fork()
        yield f"{name} pending", twin, lambda _: None
        twin.tell("communicate", *own.objects)
        yield f"{name} sent", twin, lambda _: None
        twin.tell("carry", *own.objects)
        yield f"{name} answered", twin, lambda _: None
        unsent.begin("ABORT", own)
        yield f"{name} aborted", unsent, lambda _: None
        bench.do(own, name)
        bench.request(own, "GET_INFO")
        if name == "START":
            bench.accept(own)


def in_operations(header: Header) -> Plans:
    return _through(_in_operations(header), moves.OF_VDEV | moves.OF_REALM | _BEYOND)


def _refresh(calls: Sequence[str], bench: Bench) -> None:
    bench.on_stream("KEY_REFRESH", bench.endpoint)
    for name, end in itertools.product(calls, ("port", "endpoint")):
        moves.OF_PDEVS[f"{name} {end}"](bench)
    bench.tell("converse", *bench.own.objects)
    bench.settle_stream(bench.endpoint)


def beside_the_stream(header: Header) -> Plans:
    """The PDEVs have an operation of their own meanwhile, on the same device."""
    courses = (["COMMUNICATE"], ["ABORT"], ["COMMUNICATE", "ABORT"])
    steps: dict[str, Step] = {
        titled("refresh", *calls): functools.partial(_refresh, calls) for calls in courses
    }
    return _through(_in_operations(header), steps)


def _in_requests(header: Header) -> Gaps:
    bench = plugged_in(header)
    own = bench.own
    bench.do(own, *moves.OPERATIONS[:-1])
    bench.request(own, "GET_INFO")
    bench.map(own)
    for name in moves.REALM_CALLS:

        def resume(twin: Bench, name: str = name) -> None:
            twin.resume(name, twin.a, in_full=True)

        def complete(twin: Bench) -> None:
            twin.name(own)
            resume(twin)

        def validate(twin: Bench) -> None:
            twin.validate(twin.a)
            twin.load(twin.a)

        twin = bench.fork()
        twin.ask(name, own)
        twin.read_exit()
        yield f"{name} asked", twin, complete
        twin.name(own)
        yield f"{name} named", twin, resume
        if name == "VALIDATE_MAPPING":
            twin.enter(twin.a)
            yield f"{name} mapping", twin, validate
        bench.request(own, name)


def in_requests(header: Header) -> Plans:
    return _through(_in_requests(header), _INTRUSIONS)


DRILLS = (in_operations, beside_the_stream, in_requests)
