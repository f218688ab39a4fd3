"""Pairs of calls that race on one device."""

import itertools
from collections.abc import Iterator, Sequence

from realmcheck.designs.devices.drills import moves
from realmcheck.designs.devices.drills.scene import INFO, REGISTERS, SECRET, Bench, plugged_in
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import REALMS_CPU, Command, titled
from realmcheck.designs.rmm2.plans import NO_ADDRESSES, ONE_DESCRIPTOR, call, event
from realmcheck.formats.log import Event, Header

_SECOND_CPU, _LOOKING_CPU = 2, 3


def _raced(bench: Bench, racers: Sequence[Event]) -> list[Event]:
    """Nothing reacts after a race, so what follows only looks."""
    bench.plan.extend([event(event="race"), *racers, event(event="join")])
    for vdev in (bench.own, bench.other):
        bench.call("VDEV_GET_STATE", vdev.at, cpu=_LOOKING_CPU)
    bench.call("RTT_READ_ENTRY", bench.a.rd, REGISTERS, 3, cpu=_LOOKING_CPU)
    bench.act("rogue_read", bench.own.function, SECRET)
    return bench.plan


def _commands(bench: Bench) -> dict[str, Command]:
    """The page of parameters is that of the other Realm's VDEV, for the first one's function."""
    own, guest = bench.own, bench.a
    bench.vdev_params(bench.other, tdi_id=own.function)
    bench.set(bench.list, request=bench.shared, response=bench.shared)
    extent = REGISTERS, REGISTERS + PAGE
    plain = ("LOCK", "START", "UNLOCK", "ABORT", "DESTROY")
    return {
        **{name: (f"VDEV_{name}", *own.objects) for name in plain},
        "create": ("VDEV_CREATE", *bench.other.objects, bench.params),
        "create there": ("VDEV_CREATE", *bench.handed_to(bench.b).objects, bench.params),
        "communicate": ("VDEV_COMMUNICATE", *own.objects, bench.list),
        "complete": ("VDEV_COMPLETE", guest.rec, own.at),
        "map": (
            "RTT_DEV_MAP",
            guest.rd,
            own.at,
            *extent,
            ONE_DESCRIPTOR,
            bench.descriptor(own.base),
        ),
        "unmap": ("RTT_DEV_UNMAP", guest.rd, *extent, NO_ADDRESSES, 0),
        "validate": ("RTT_DEV_VALIDATE", guest.rd, guest.rec, *extent),
        "take info page": ("RTT_DATA_UNMAP", guest.rd, INFO, INFO + PAGE, NO_ADDRESSES, 0),
        "undelegate": ("GRANULE_RANGE_UNDELEGATE", own.base, own.base + PAGE),
        "stop": ("PDEV_STOP", bench.endpoint),
        "destroy table": ("PSMMU_ST_L2_DESTROY", bench.smmu, own.function),
    }


def _states(header: Header) -> Iterator[tuple[str, Bench, Sequence[str]]]:
    """Each with the commands that can succeed in it. Those race against all."""
    bench = plugged_in(header)
    own = bench.own
    yield "no vdev", bench, ("create",)
    bench.begin("CREATE", own)
    yield "new", bench, ("communicate", "ABORT")
    bench.tell("converse", *own.objects)
    yield "unlocked", bench, ("LOCK", "DESTROY")
    bench.do(own, "LOCK", "START")
    yield "started", bench, ("UNLOCK", "map")
    bench.map(own)
    bench.request(own, "GET_INFO")
    bench.ask("VALIDATE_MAPPING", own)
    yield "asked", bench, ("complete",)
    bench.name(own)
    bench.enter(own.guest)
    yield "mapping", bench, ("validate", "unmap")


def of_the_host(header: Header) -> Plans:
    for state, ready, able in _states(header):
        bench = ready.fork()
        commands = _commands(bench)
        for one, other in itertools.combinations_with_replacement(commands, 2):
            if one in able or other in able:
                racers = [
                    call(bench.table, *commands[name], cpu=cpu)
                    for name, cpu in ((one, 0), (other, _SECOND_CPU))
                ]
                yield titled(state, one, other), _raced(bench.fork(), racers)


def against_the_realm(header: Header) -> Plans:
    """The entry that does a Realm's call."""
    ready = plugged_in(header)
    own = ready.own
    ready.do(own, "CREATE", "LOCK", "START")
    ready.request(own, "GET_INFO")
    for name in moves.REALM_CALLS:
        bench = ready.fork()
        bench.ask(name, own)
        bench.name(own)
        entry = call(bench.table, "REC_ENTER", own.guest.rec, bench.tour.run, cpu=REALMS_CPU)
        for title, command in _commands(bench).items():
            yield titled(name, title), _raced(bench.fork(), [entry, call(bench.table, *command)])
        ready.request(own, *[name] * (name == "DMA_ENABLE"))


RACES = (of_the_host, against_the_realm)
