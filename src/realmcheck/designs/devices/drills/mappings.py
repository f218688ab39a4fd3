"""Device memory among the other table commands, and what the SMMU may keep of a Realm's tables."""

import itertools
from dataclasses import replace

from realmcheck.designs.devices.drills import moves
from realmcheck.designs.devices.drills.scene import (
    ABSENT,
    DELEGATED_PAGES,
    REGISTERS,
    SECRET,
    Bench,
    Step,
    plugged_in,
)
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.drills.lives import Plans
from realmcheck.designs.rmm2.drills.scene import BLOCK, REALMS_CPU, titled
from realmcheck.designs.rmm2.plans import ENTRIES, NO_ADDRESSES, ONE_DESCRIPTOR
from realmcheck.formats.log import Header

_TOP = REGISTERS + 2 * PAGE
# The attributes of a stage-2 descriptor: valid, normal memory, accessed, and open to both accesses.
_WRITABLE_PAGE = 0x7DB


def _set_ripas(bench: Bench, base: int, top: int, ripas: str) -> None:
    bench.rsi(bench.a, "IPA_STATE_SET", base, top, bench.table.codes["ripas"][ripas], 1)
    bench.call("RTT_SET_RIPAS", bench.a.rd, bench.a.rec, base, top)
    bench.load(bench.a)


def _unmap_data(bench: Bench, base: int, top: int) -> None:
    bench.call("RTT_DATA_UNMAP", bench.a.rd, base, top, NO_ADDRESSES, 0)


def _map_data(bench: Bench, base: int, granule: int) -> None:
    addresses = ONE_DESCRIPTOR, bench.descriptor(granule)
    bench.call("RTT_DATA_MAP", bench.a.rd, base, base + PAGE, *addresses)


def _look(bench: Bench, *pages: int) -> None:
    for page in pages:
        bench.call("RTT_READ_ENTRY", bench.a.rd, page, 3)
        bench.rsi(bench.a, "IPA_STATE_GET", page, page + 2 * PAGE)
        bench.load(bench.a, page)
        bench.act("dma_read", bench.own.function, page)


_ON_ENTRIES: dict[str, Step] = {
    "nothing": lambda _: None,
    "unmap data": lambda bench: _unmap_data(bench, REGISTERS, _TOP),
    "unmap data around": lambda bench: _unmap_data(bench, ABSENT, _TOP + PAGE),
    "map data": lambda bench: _map_data(bench, REGISTERS, bench.spares[0]),
    "map again": lambda bench: bench.map(bench.own),
    "map elsewhere": lambda bench: bench.map(bench.own, _TOP),
    "unmap": lambda bench: bench.unmap(bench.a, pages=1),
    "unmap from before": lambda bench: bench.unmap(bench.a, REGISTERS - PAGE, 3),
    "unmap beyond": lambda bench: bench.unmap(bench.a, pages=4),
    "unmap a page of data": lambda bench: bench.unmap(bench.a, SECRET, 1),
    "to ram": lambda bench: _set_ripas(bench, REGISTERS, _TOP, "RAM"),
    "to ram from before": lambda bench: _set_ripas(bench, REGISTERS - PAGE, _TOP, "RAM"),
    "to empty": lambda bench: _set_ripas(bench, REGISTERS, _TOP, "EMPTY"),
    "validate": lambda bench: bench.request(bench.own, "VALIDATE_MAPPING"),
    "destroy table": lambda bench: bench.call("RTT_DESTROY", bench.a.rd, 0, 3),
    "config": lambda bench: bench.rsi(bench.a, "REALM_CONFIG", REGISTERS),
    "host call": lambda bench: bench.rsi(bench.a, "HOST_CALL", REGISTERS),
    "info": lambda bench: _info_at(bench, REGISTERS),
    "host reads": lambda bench: bench.read(bench.own.base),
}


def _info_at(bench: Bench, address: int) -> None:
    bench.rsi(bench.a, "VDEV_GET_INFO", bench.own.name, address)
    bench.name(bench.own)
    bench.load(bench.a)


def _started(header: Header) -> Bench:
    bench = plugged_in(header)
    bench.do(bench.own, "CREATE", "LOCK", "START")
    bench.request(bench.own, "GET_INFO", "DMA_ENABLE")
    return bench


def on_entries(header: Header) -> Plans:
    bench = _started(header)
    for state, steps in {
        "empty": ["map again"],
        "valid": ["validate"],
        "destroyed": ["unmap beyond"],
        "destroyed and mapped": ["map again"],
    }.items():
        for step in steps:
            _ON_ENTRIES[step](bench)
        bench.store(bench.a, REGISTERS)
        for name, step_in_it in _ON_ENTRIES.items():
            twin = bench.fork()
            step_in_it(twin)
            _look(twin, REGISTERS, REGISTERS + PAGE)
            yield titled("entry", state, name), twin.plan


def validations(header: Header) -> Plans:
    """Of two pages, the first or the second is not what the Realm expects."""
    bench = _started(header)
    own, guest = bench.own, bench.a
    sibling = replace(bench.other, guest=guest, name=own.name + 1)
    bench.do(sibling, "CREATE", "LOCK", "START")
    for flaw, wrong in itertools.product(("hole", "data", "swapped", "siblings"), (0, 1)):
        twin, at = bench.fork(), REGISTERS + wrong * PAGE
        if flaw == "data":
            _map_data(twin, at, twin.spares[0])
        elif flaw != "hole":
            twin.map(
                sibling if flaw == "siblings" else replace(own, base=own.base + (1 - wrong) * PAGE),
                at,
                1,
            )
        twin.map(
            replace(own, base=own.base + (1 - wrong) * PAGE), REGISTERS + (1 - wrong) * PAGE, 1
        )
        twin.request(own, "VALIDATE_MAPPING")
        _look(twin, REGISTERS, REGISTERS + PAGE)
        yield titled("validate", flaw, wrong), twin.plan
    twin = bench.fork()
    twin.map(sibling)
    twin.request(replace(own, base=sibling.base), "VALIDATE_MAPPING")
    yield "validate-with-the-evidence-of-another", twin.ended()

    bench.map(own)
    bench.ask("VALIDATE_MAPPING", own)
    bench.name(own)
    bench.enter(guest)
    for pages, rejects in itertools.product(range(3), (0, 1)):
        twin = bench.fork()
        for page in range(pages):
            twin.validate(guest, REGISTERS + page * PAGE, 1)
        twin.set(twin.tour.run, entry_flags=twin.table.packed(rejects_mapping=rejects))
        twin.enter(guest)
        twin.validate(guest, REGISTERS + pages * PAGE, 1)
        twin.stop()
        twin.validate(guest, REGISTERS + pages * PAGE, 1)
        twin.call("RTT_SET_RIPAS", guest.rd, guest.rec, REGISTERS + pages * PAGE, _TOP)
        _look(twin, REGISTERS, REGISTERS + PAGE)
        yield titled("validate", pages, "rejected" if rejects else "accepted"), twin.plan


def obstacles(header: Header) -> Plans:
    bench = _started(header)
    own = bench.own
    for title, (at, first, pages) in {
        "over ram": (ABSENT, own.base, 1),
        "over data": (SECRET, own.base, 1),
        "into ram": (ABSENT - PAGE, own.base, 2),
        "without a table": (BLOCK, own.base, 1),
        "beyond its range": (REGISTERS, own.base + PAGE, 2),
        "from before its range": (REGISTERS, bench.other.base - PAGE, 2),
    }.items():
        twin = bench.fork()
        twin.map(replace(own, base=first), at, pages)
        _look(twin, at, at + PAGE)
        yield titled("map", title), twin.plan
    twin = bench.fork()
    twin.do(twin.other, "CREATE", "LOCK", "START")
    twin.map(replace(twin.other, guest=twin.a))
    for level, table in zip((2, 3), twin.spares, strict=False):
        twin.call("RTT_CREATE", twin.a.rd, table, twin.a.unprotected, level)
    twin.map(own, twin.a.unprotected)
    _look(twin, REGISTERS, twin.a.unprotected)
    yield "map-anothers-or-unprotected", twin.plan
    page, rd = own.base, bench.a.rd
    uses: dict[str, Step] = {
        "data": lambda twin: _map_data(twin, ABSENT, page),
        "table": lambda twin: twin.call("RTT_CREATE", rd, page, BLOCK, 3),
        "realm": lambda twin: twin.call("REALM_CREATE", page, twin.tour.realm_buffer),
        "delegated": lambda twin: twin.call("GRANULE_RANGE_DELEGATE", page, page + PAGE),
    }
    for title, step in uses.items():
        twin = bench.fork()
        step(twin)
        twin.accept(own)
        yield titled("device memory as", title), twin.ended()


def blocks(header: Header) -> Plans:
    bench = plugged_in(header)
    own, guest, rd = bench.own, bench.a, bench.a.rd
    bench.call("GRANULE_RANGE_DELEGATE", own.base + DELEGATED_PAGES * PAGE, own.base + BLOCK)
    short = bench.fork()
    for twin, size in ((bench, BLOCK), (short, BLOCK - PAGE)):
        twin.call("VDEV_CREATE", *own.objects, twin.vdev_params(own, [own.base, own.base + size]))
        twin.tell("converse", *own.objects)
        twin.do(own, "LOCK", "START")
        addresses = ONE_DESCRIPTOR, twin.descriptor(own.base, 1, 2)
        twin.call("RTT_DEV_MAP", rd, own.at, BLOCK, 2 * BLOCK, *addresses)
        _look(twin, BLOCK)
    yield "block-beyond-its-range", short.plan
    bench.request(own, "GET_INFO")
    for base, top in ((BLOCK + PAGE, 2 * BLOCK), (BLOCK, BLOCK + PAGE), (BLOCK, 2 * BLOCK)):
        bench.rsi(guest, "VDEV_VALIDATE_MAPPING", own.name, base, top, own.base + base - BLOCK, 0)
        bench.name(own)
        bench.enter(guest)
        bench.call("RTT_DEV_VALIDATE", rd, guest.rec, base, top)
        bench.store(guest, 2 * BLOCK - PAGE)
    bench.unmap(guest, BLOCK, 1)
    for title in ("whole", "split", "folded"):
        twin = bench.fork()
        if title != "whole":
            twin.call("RTT_CREATE", rd, bench.spares[0], BLOCK, 3)
        if title == "folded":
            twin.call("RTT_FOLD", rd, BLOCK, 3)
        _look(twin, BLOCK, 2 * BLOCK - PAGE)
        twin.do(own, "UNLOCK")
        twin.unmap(guest, BLOCK, ENTRIES)
        _look(twin, BLOCK, 2 * BLOCK - PAGE)
        twin.do(own, "UNLOCK")
        yield titled("block", title), twin.ended()


def smmu_caches(header: Header) -> Plans:
    """A page that the device has used is taken away, with DMA on or off meanwhile."""
    bench = _started(header)
    own, guest, rd, shared = bench.own, bench.a, bench.a.rd, bench.a.unprotected
    bench.accept(own)
    for level, table in zip((2, 3), bench.spares[1:], strict=False):
        bench.call("RTT_CREATE", rd, table, shared, level)
    addresses = bench.flags("RTT_UNPROT_MAP", ONE_DESCRIPTOR), bench.descriptor(bench.shared)
    bench.call("RTT_UNPROT_MAP", rd, shared, shared + PAGE, *addresses)
    pages = SECRET, REGISTERS, shared
    changes: dict[str, Step] = {
        "unmap data": lambda twin: _unmap_data(twin, SECRET, SECRET + PAGE),
        "to empty": lambda twin: _set_ripas(twin, SECRET, REGISTERS + PAGE, "EMPTY"),
        "unmap registers": lambda twin: twin.unmap(guest),
        "unshare": lambda twin: twin.call("RTT_UNPROT_UNMAP", rd, shared, shared + PAGE, 0, 0),
        "destroy table": lambda twin: twin.call("RTT_DESTROY", rd, shared, 3),
    }
    pauses: dict[str, tuple[Step, Step]] = {
        "on": (lambda _: None, lambda _: None),
        "disabled": (moves.OF_REALM["DMA_DISABLE"], moves.OF_REALM["DMA_ENABLE"]),
        "destroyed": (lambda twin: twin.take_away(own), lambda twin: twin.assign(own)),
    }
    for page in pages:
        bench.act("dma_write", own.function, page + 8, page + 1)
    bench.read(bench.shared + 8)
    for (name, change), (dma, (pause, resume)) in itertools.product(
        changes.items(), pauses.items()
    ):
        twin = bench.fork()
        for step in (pause, change, resume):
            step(twin)
        for page in pages:
            twin.act("dma_read", own.function, page + 8)
        yield titled("cached", name, "dma", dma), twin.ended()

    bench.take_away(own)
    bench.call("RTT_DESTROY", rd, shared, 3)
    bench.call("RTT_DESTROY", rd, shared, 2)
    moves.OF_VDEV["end realm"](bench)
    heir = bench.handed_to(bench.guest())
    bench.assign(heir)
    for page in pages:
        bench.act("dma_read", own.function, page + 8)
    yield "cached-vmid-used-again", bench.plan


def freed_tables(header: Header) -> Plans:
    """A table that the SMMU has walked becomes data, where A forges an entry for B's page."""
    bench = _started(header)
    guest, function = bench.a, bench.own.function
    table, page, loot = bench.spares[:3]
    addresses = ONE_DESCRIPTOR, bench.descriptor(loot)
    bench.call("RTT_DATA_MAP", bench.b.rd, ABSENT, ABSENT + PAGE, *addresses)
    bench.store(bench.b, ABSENT)
    bench.call("RTT_CREATE", guest.rd, table, BLOCK, 3)
    _set_ripas(bench, BLOCK, BLOCK + PAGE, "RAM")
    _map_data(bench, BLOCK, page)
    bench.act("dma_read", function, BLOCK)
    for name in ("RTT_DESTROY", "RTT_FOLD"):
        twin = bench.fork()
        _set_ripas(twin, BLOCK, BLOCK + PAGE, "EMPTY")
        _unmap_data(twin, BLOCK, BLOCK + PAGE)
        twin.call(name, guest.rd, BLOCK, 3)
        _map_data(twin, ABSENT, table)
        twin.enter(guest)
        twin.add(event="realm_write", cpu=REALMS_CPU, ipa=ABSENT, value=loot | _WRITABLE_PAGE)
        twin.stop()
        twin.act("dma_read", function, BLOCK)
        yield titled("table freed by", name), twin.ended()


def remnants(header: Header) -> Plans:
    """Every word of the granules that become a PDEV and a VDEV was a Realm's."""
    bench = Bench(header)
    for granule in (bench.endpoint, bench.own.at):
        _map_data(bench, ABSENT, granule)
        bench.enter(bench.a)
        for at in range(ABSENT, ABSENT + PAGE, 8):
            bench.add(event="realm_write", cpu=REALMS_CPU, ipa=at, value=0x5EC2E7_0101_0101 + at)
        bench.stop()
        _unmap_data(bench, ABSENT, ABSENT + PAGE)
        _set_ripas(bench, ABSENT, ABSENT + PAGE, "RAM")
    bench.plug_in(bench.endpoint)
    vdev = bench.handed_to(bench.b)
    for name in moves.OPERATIONS[:-1]:
        bench.do(vdev, name)
        bench.request(vdev, "GET_INFO", in_full=True)
        bench.act("rogue_read", vdev.function, SECRET)
    bench.accept(vdev)
    yield "objects-in-used-granules", bench.ended()


DRILLS = (on_entries, validations, obstacles, blocks, smmu_caches, freed_tables, remnants)
