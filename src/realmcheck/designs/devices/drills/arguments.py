"""Each argument and parameter of each device command wrong, or the alias of another object."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from realmcheck.designs.devices.drills import moves
from realmcheck.designs.devices.drills.scene import ABSENT, INFO, REGISTERS, Bench, plugged_in
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.bus import STREAM_TABLE_SIZE
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import titled
from realmcheck.designs.rmm2.plans import ADDRESS_LIST, NO_ADDRESSES, ONE_DESCRIPTOR
from realmcheck.formats.log import WORD_MASK, Header

_GRANULES = (
    "rd",
    "rec",
    "pdev",
    "vdev",
    "parent",
    "of_vdev",
    "endpoint",
    "port",
    "psmmu",
    "params",
)
_ADDRESSES = ("base", "top", "addr", "pa")
_ADDRESS_FIELDS = ("pdev_1", "pdev_2", "request", "response", "host_bridge")
# Of a VDEV, and of a stream.
_MOST_RANGES = (8, 16)
_NUMBERS = (0, 1, 2, 3, 9, 17, 0x100, 0x200, 1025, PAGE + 1, 2**16, 2**32, WORD_MASK)


@dataclass(frozen=True)
class _Call:
    """One that succeeds on its bench. `page` writes its parameters, with changes."""

    bench: Bench
    name: str
    arguments: tuple[int, ...]
    page: Callable[..., object] = lambda *_, **__: None
    fields: tuple[str, ...] = ()

    def make(self, bench: Bench, arguments: tuple[int, ...], **changes: int) -> None:
        self.page(bench, **changes)
        if self.name.startswith("PDEV_STREAM_") and len(arguments) > 1:
            function = bench.table.commands[self.name].id
            bench.tell("on stream", bench.other_endpoint, function, *arguments)
        else:
            bench.call(self.name, *arguments)


def _comm_page(bench: Bench, **changes: int) -> None:
    bench.give(**{"request": bench.shared, "response": bench.list} | changes)


def _calls(header: Header) -> Iterator[_Call]:
    """On the way from a first device in use to a second one that has come and gone."""
    bench = plugged_in(header)
    bench.assign(bench.other)
    own, page, pdev, port = bench.own, bench.params, bench.other_endpoint, bench.other_port
    comm = _comm_page, ("comm_status", "request", "response", "response_len")
    bench.make_ready(port)
    fields: tuple[str, ...]
    fields = ("pdev_flags", "host_bridge", "pdev_id", "rid_base", "rid_top", "pdev_hash")
    yield _Call(bench, "PDEV_CREATE", (pdev, page), lambda b, **c: b.pdev_params(pdev, **c), fields)
    bench.call("PDEV_CREATE", pdev, bench.pdev_params(pdev))
    yield _Call(bench, "PDEV_COMMUNICATE", (pdev, page), *comm)
    yield _Call(bench, "PDEV_ABORT", (pdev,))
    bench.tell("converse", pdev)
    fields = ("key_len", "metadata_len", "key_algorithm")
    yield _Call(bench, "PDEV_SET_PUBKEY", (pdev, page), Bench.key_params, fields)
    bench.call("PDEV_SET_PUBKEY", pdev, bench.key_params())
    bench.tell("converse", pdev)
    yield from (_Call(bench, name, (pdev,)) for name in ("PDEV_GET_STATE", "PDEV_STOP"))
    stopped = bench.fork()
    stopped.call("PDEV_STOP", pdev)
    stopped.tell("converse", pdev)
    yield _Call(stopped, "PDEV_DESTROY", (pdev,))
    fields = ("pdev_1", "pdev_2", "ide_sid", "stream_range_count")
    yield _Call(
        bench, "PDEV_STREAM_CONNECT", (page,), lambda b, **c: b.stream_params(pdev, **c), fields
    )
    bench.begin_connecting(pdev)
    bench.tell("converse both", pdev, port)
    yield _Call(bench, "PDEV_STREAM_COMPLETE", (pdev, port))
    bench.on_stream("COMPLETE", pdev)
    for name in moves.STREAM_CALLS[:-1]:
        yield _Call(bench, f"PDEV_STREAM_{name}", (pdev, port))

    yield _Call(Bench(header), "PSMMU_ACTIVATE", (bench.smmu, page), Bench.give, ("psmmu_flags",))
    yield _Call(bench, "PSMMU_DEACTIVATE", (bench.smmu,))
    table = bench.smmu, bench.functions[2].id // STREAM_TABLE_SIZE * STREAM_TABLE_SIZE
    yield _Call(bench, "PSMMU_ST_L2_CREATE", table)
    bench.call("PSMMU_ST_L2_CREATE", *table)
    yield _Call(bench, "PSMMU_ST_L2_DESTROY", table)

    fields = ("vdev_flags", "tdi_id", "vdev_range_count")
    yield _Call(
        bench, "VDEV_CREATE", (*own.objects, page), lambda b, **c: b.vdev_params(own, **c), fields
    )
    bench.begin("CREATE", own)
    yield _Call(bench, "VDEV_COMMUNICATE", (*own.objects, page), *comm)
    yield _Call(bench, "VDEV_ABORT", own.objects)
    bench.tell("converse", *own.objects)
    yield _Call(bench, "VDEV_GET_STATE", (own.at,))
    yield from (_Call(bench, name, own.objects) for name in ("VDEV_DESTROY", "VDEV_LOCK"))
    bench.do(own, "LOCK")
    for name in ("START", "GET_INTERFACE_REPORT", "UNLOCK"):
        yield _Call(bench, f"VDEV_{name}", own.objects)
    yield _Call(
        bench, "VDEV_GET_MEASUREMENTS", (*own.objects, page), Bench.give, ("measure_flags",)
    )
    rd, rec, extent = own.guest.rd, own.guest.rec, (REGISTERS, REGISTERS + PAGE)
    yield _Call(
        bench, "RTT_DEV_MAP", (rd, own.at, *extent, ONE_DESCRIPTOR, bench.descriptor(own.base))
    )
    bench.map(own)
    yield _Call(bench, "RTT_DEV_UNMAP", (rd, *extent, NO_ADDRESSES, 0))
    bench.request(own, "GET_INFO")
    bench.ask("VALIDATE_MAPPING", own)
    yield _Call(bench, "VDEV_COMPLETE", (rec, own.at))
    bench.name(own)
    bench.enter(own.guest)
    yield _Call(bench, "RTT_DEV_VALIDATE", (rd, rec, *extent))


def _granules(bench: Bench, right: int) -> list[int]:
    """Those that can be nothing come first, so that an alias which is taken hides none of them."""
    own, other = bench.own, bench.other
    return [
        *(right + 8, bench.outside, 0, 2**52 + right, own.base + 2 * PAGE, other.base),
        *(bench.a.rd + PAGE, bench.a.rec, bench.b.rec, bench.a.rd, bench.b.rd, bench.port),
        *(bench.other_port, bench.endpoint, bench.other_endpoint, own.at, other.at),
        *(bench.spares[0], bench.tour.undelegated),
    ]


def _addresses(bench: Bench, right: int) -> list[int]:
    unprotected = bench.a.unprotected
    near = (right + 8, right - PAGE, right + PAGE, right + 2 * PAGE)
    return [*near, unprotected + PAGE, 2 * unprotected, 0, -PAGE]


def _wrong_values(call: _Call, argument: str, right: int) -> list[int]:
    bench = call.bench
    if argument in _GRANULES:
        values = _granules(bench, right)
    elif argument in _ADDRESSES:
        values = _addresses(bench, right)
    elif argument == "oaddr":
        values = [bench.descriptor(at) for at in _granules(bench, bench.own.base + PAGE)[1:]]
    else:
        values = [right + 1, right + 2**32, *_NUMBERS]
    return [value for value in values if value != right]


def of_the_host(header: Header) -> Plans:
    for call in _calls(header):
        names = call.bench.table.commands[call.name].arguments
        for number, right in enumerate(call.arguments):
            twin = call.bench.fork()
            for value in _wrong_values(call, names[number], right):
                call.make(twin, (*call.arguments[:number], value, *call.arguments[number + 1 :]))
            call.make(twin, call.arguments)
            yield titled(call.name, names[number]), twin.ended()
        for field in call.fields:
            # One that is taken would end the trying, so each has its own trace.
            bench = call.bench
            right = {"pdev_1": bench.other_endpoint, "pdev_2": bench.other_port}.get(
                field, bench.shared
            )
            for value in _granules(bench, right) if field in _ADDRESS_FIELDS else _NUMBERS:
                twin = call.bench.fork()
                call.make(twin, call.arguments, **{field: value})
                twin.call("PDEV_GET_STATE", twin.other_endpoint)
                twin.call("VDEV_GET_STATE", twin.own.at)
                yield titled(call.name, field, hex(value)), twin.plan


def of_handles(header: Header) -> Plans:
    """A handle may be made from an address, so a forged one moves with the PDEV that is named."""
    bench = plugged_in(header)
    for pdev in (bench.other_port, bench.other_endpoint):
        bench.make_ready(pdev)
    endpoint, pdevs = bench.endpoint, (bench.port, bench.other_port, bench.other_endpoint)
    for name in moves.STREAM_CALLS:
        function = bench.table.commands[f"PDEV_STREAM_{name}"].id
        for number, (first, second) in enumerate(itertools.permutations((endpoint, *pdevs), 2)):
            twin = bench.fork()
            for error in (-1, 1, 7, PAGE - 2, 2**32, 0):
                twin.tell("off stream", endpoint, function, first, second, first - endpoint + error)
            yield titled("handle", name, number), twin.ended()


def of_lists(header: Header) -> Plans:
    bench = plugged_in(header)
    own, rd = bench.own, bench.a.rd
    bench.do(own, "CREATE", "LOCK")
    bench.write(bench.list, [bench.descriptor(own.base + PAGE), bench.descriptor(own.base)])
    flags, extent = bench.flags("", ADDRESS_LIST, 2), (REGISTERS, REGISTERS + 2 * PAGE)
    for name, first in (("RTT_DEV_MAP", (rd, own.at)), ("RTT_DEV_UNMAP", (rd,))):
        for place in (bench.list + 4, bench.spares[0], bench.outside, bench.list):
            bench.call(name, *first, *extent, flags, place)
        for page in (REGISTERS, REGISTERS + PAGE):
            bench.call("RTT_READ_ENTRY", rd, page, 3)
    yield "lists", bench.ended()


def _odd_ranges(bench: Bench, first: int) -> dict[str, list[int]]:
    """For an object that may have the two pages from `first` on."""
    second, third, end = first + PAGE, first + 2 * PAGE, first + 3 * PAGE
    taken, memory = bench.other.base, bench.spares[0]
    last = bench.functions[-1]
    return {
        **{
            f"{count} pages": [first + (n + 1) // 2 * PAGE for n in range(2 * count)]
            for most in _MOST_RANGES
            for count in (most, most + 1)
        },
        "none": [],
        "two": [first, second, second, third],
        "two out of order": [second, third, first, second],
        "empty": [first, first],
        "reversed": [second, first],
        "unaligned base": [first + 8, second],
        "unaligned top": [first, second + 8],
        "unaligned around a page": [first + 8, third + 8],
        "overlapping": [first, third, second, end],
        "twice": [first, second, first, second],
        "taken": [taken, taken + PAGE],
        "second is taken": [first, second, taken + PAGE, taken + 2 * PAGE],
        "around what is taken": [taken - PAGE, taken + 4 * PAGE],
        "rest of another function": [first, second, taken + 2 * PAGE, taken + 4 * PAGE],
        "another device": [last.base, last.base + PAGE],
        "beyond device memory": [last.base, last.base + last.size + PAGE],
        "memory": [memory, memory + PAGE],
        "outside": [bench.outside, bench.outside + PAGE],
        "wrapping": [first, -PAGE],
    }


def of_ranges(header: Header) -> Plans:
    bench = plugged_in(header)
    bench.assign(bench.other)
    own, second = bench.own, bench.other_endpoint
    for title, ranges in _odd_ranges(bench, own.base).items():
        first = ranges[-2] + -ranges[-2] % PAGE if ranges else own.base
        twin, vdev = bench.fork(), replace(own, base=first)
        twin.call("VDEV_CREATE", *own.objects, twin.vdev_params(own, ranges))
        twin.tell("converse", *own.objects)
        twin.do(own, "LOCK", "START")
        twin.map(vdev)
        twin.request(vdev, "GET_INFO", "VALIDATE_MAPPING")
        twin.observe()
        twin.do(own, "UNLOCK")
        yield titled("vdev", title), twin.ended()
    bench.make_ready(bench.other_port)
    rival = bench.fork()
    bench.make_ready(second)
    for title, ranges in _odd_ranges(bench, bench.functions[2].base).items():
        twin = bench.fork()
        twin.begin_connecting(second, ranges)
        twin.settle_stream(second)
        yield titled("stream", title), twin.ended()
    for sid in (0, 1):
        twin = bench.fork()
        twin.call("PDEV_STREAM_CONNECT", twin.stream_params(second, pdev_2=twin.port, ide_sid=sid))
        yield titled("stream on the same port", sid), twin.ended()
    shared = bench.other.function
    rival.make_ready(second, pdev_id=shared, rid_base=shared, rid_top=shared + 2)
    rival.connect(second)
    yield "stream-same-requesters", rival.ended()


def of_identities(header: Header) -> Plans:
    bench = plugged_in(header)
    bench.assign(bench.own)
    own, other, plain = bench.own, bench.other, bench.guest(with_devices=False)
    for title, vdev in {
        "same name": replace(other, guest=bench.a),
        "two names": replace(other, guest=bench.a, name=own.name + 2**32),
        "same function": replace(other, function=own.function),
        "function of another device": replace(other, function=bench.functions[2].id),
        "function beyond its device": replace(other, function=other.function + 1),
        "without devices": replace(other, guest=plain),
    }.items():
        twin = bench.fork()
        twin.do(vdev, "CREATE", "LOCK", "START")
        twin.request(vdev, *moves.REALM_CALLS)
        yield titled("vdev", title), twin.ended()
    bench = Bench(header)
    bench.make_ready(bench.endpoint, pdev_id=other.function, rid_base=other.function)
    bench.plug_in(bench.endpoint)
    for vdev in (own, other):
        bench.do(vdev, "CREATE")
    yield "vdev-function-before-its-device", bench.ended()


def of_realms(header: Header) -> Plans:
    bench = plugged_in(header)
    own, guest = bench.own, bench.a
    bench.assign(bench.other)
    bench.do(own, *moves.OPERATIONS[:-1])
    bench.map(own)
    bench.request(own, "GET_INFO")
    wrong = {
        "device": [own.name + 1, own.name + 2**32],
        "flags": [2],
        "plane": [1, 2**32],
        "addr": [INFO + 8, INFO + 512, INFO + PAGE - 512, ABSENT, ABSENT + PAGE, REGISTERS],
    }
    for name in moves.REALM_CALLS:
        right, names = bench.arguments_of(name, own), bench.table.commands[f"VDEV_{name}"].arguments
        variants = [
            ((*right[:n], value & WORD_MASK, *right[n + 1 :]), 0, f"{names[n]} {value:#x}")
            for n in range(len(right))
            for value in wrong.get(names[n], [])
            + (_addresses(bench, right[n]) if names[n] in _ADDRESSES else [])
            if name == "VALIDATE_MAPPING" or names[n] != "flags"
        ]
        variants += [(right, 1 << n, f"nonce {n}") for n in range(3) if "lock" in names]
        for arguments, spoilt, title in variants:
            twin = bench.fork()
            twin.rsi(guest, f"VDEV_{name}", *arguments, spoilt=spoilt)
            twin.name(own)
            twin.resume(name, guest)
            yield titled(name, title), twin.ended()
    for name, named in itertools.product(moves.REALM_CALLS, ("none", "the other realms")):
        twin = bench.fork()
        twin.ask(name, own)
        if named != "none":
            twin.name(replace(twin.other, guest=guest))
        twin.resume(name, guest)
        yield titled(name, "named", named), twin.ended()


DRILLS = (of_the_host, of_handles, of_lists, of_ranges, of_identities, of_realms)
