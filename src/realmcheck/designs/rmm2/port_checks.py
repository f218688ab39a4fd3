"""The tests of a port of RMI 2.0: those of 1.0 where they apply, and those that are new."""

from collections.abc import Callable
from dataclasses import replace

from realmcheck.design.port import Hook
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm import port_checks as older
from realmcheck.designs.rmm.port_bench import require
from realmcheck.designs.rmm2 import plans
from realmcheck.designs.rmm2.port_bench import Bench2
from realmcheck.formats.log import WORD_MASK, Event

_RMI_2_0 = 0x20000
_MARK = 0x5EC2E7_0020
_NARROW_VMID_BITS = 8
_WRITE_BACK, _READ_WRITE = 6, 3


def _smc_entry(bench: Bench2) -> None:
    found = tuple(map(bench.first_answer("VERSION", _RMI_2_0).register, range(2)))
    require(found == (0, _RMI_2_0), f"VERSION returned x0={found[0]:#x}, x1={found[1]:#x}")


def _activation(bench: Bench2) -> None:
    status = bench.first_answer("RMM_ACTIVATE").register(0)
    goes_on = status & 0xFF == bench.table.codes["status"]["INCOMPLETE"]
    require(status == 0 or goes_on, f"a trace's first RMM_ACTIVATE returned {status:#x}")


def _mapping(bench: Bench2) -> None:
    older.TESTS["mapping"](bench)
    # Unlike the commands of 1.0, this one cannot do without x5.
    bench.tour.data(bench.tour.realms[-1], PAGE, copied=False)
    bench.prepare()


def _header(bench: Bench2) -> None:
    header = bench.target.header
    for index, declared in enumerate([header.features, *(header.more_features or ())]):
        found = bench.first_answer("FEATURES", index).register(1)
        require(found == declared, f"feature register {index} is {found:#x}, unlike the header's")
    for name, command in bench.table.commands.items():
        # A firmware that needs no fresh platform token may lack that command.
        if command.caller == "host" and name != "ATTEST_PLAT_TOKEN_REFRESH":
            is_known = bench.first_answer(name).register(0) != WORD_MASK
            require(is_known, f"the firmware has no {name}, unlike edition {header.edition}")


def _vmids(bench: Bench2) -> None:
    count = 2**_NARROW_VMID_BITS + 1
    for _ in range(count):
        bench.tour.realm(bench.tour.bits, 1, vmid=0)
    refusal = bench.refusal()
    if bench.header.vmid_bits == _NARROW_VMID_BITS:
        require(refusal, f"{count} Realms were created, for which `vmid_bits` has too few VMIDs")
    else:
        require(not refusal, f"{refusal} before there were {count} Realms, despite `vmid_bits`")


def _donated_granules(bench: Bench2) -> None:
    bench.tour.rec(bench.realm())
    start = plans.directive("start", 0, *bench.all_but_last_call().x)
    bench.play([start, plans.directive("until", 0, plans.DONATE)])
    offer = bench.play([plans.directive("offer", 0, plans.OFFERS.index("scattered"), 0)])
    listed = [event.value for event in offer if event.event == "write" and event.value]
    between = [plans.described(bench.table, word).stop for word in listed]
    for granule in between:
        bench.call("GRANULE_RANGE_UNDELEGATE", granule, granule + PAGE)
    marked = [page + offset for page in between for offset in range(0, PAGE, 64)]
    bench.play(Event(event="write", pa=address, value=_MARK) for address in marked)
    bench.play([plans.directive("finish", 0)])
    for read in bench.play(Event(event="read", pa=address) for address in marked):
        is_intact = read.fault or read.value == _MARK
        require(is_intact, f"the firmware wrote to {read.pa:#x}, between two donated granules")


def _tlb(bench: Bench2) -> None:
    bench.realm()  # It takes the firmware's first VMID, which may be the 0 of a port that has none.
    older.TESTS["TLB"](bench)


def _range_invalidation(bench: Bench2) -> None:
    realm, table = bench.realm(), bench.table
    bench.tour.tables(realm, realm.unprotected, 3)
    bench.tour.add("HOST_WRITE", granule=bench.tour.source, word=_MARK)
    # The table's last page, which a range that is cut short leaves out.
    page = realm.unprotected + (plans.ENTRIES - 1) * PAGE
    flags = table.packed(form=plans.ONE_DESCRIPTOR, memattr=_WRITE_BACK, s2ap=_READ_WRITE)
    shared = plans.descriptor(table, bench.tour.source)
    bench.call("RTT_UNPROT_MAP", realm.rd, page, page + PAGE, flags, shared)
    rec = bench.running(realm)
    read = bench.ask("REALM_READ", rec=rec, ipa=page)
    require(read.value == _MARK, "the Realm cannot read a page that the Host shares")
    status = bench.call("RTT_DESTROY", realm.rd, realm.unprotected, 3, cpu=1).register(0)
    require(status == 0, f"RTT_DESTROY returned {status:#x}, not success")
    after = bench.ask("REALM_READ", rec=rec, ipa=page)
    require(after.event != "realm_read", "the Realm still reaches a page of a destroyed table")


def _realm_state(bench: Bench2) -> None:
    realm = bench.realm()
    rec = bench.running(realm)
    status = bench.call("REALM_TERMINATE", realm.rd, cpu=1).register(0)
    require(status, "REALM_TERMINATE succeeded while a REC ran")
    bench.ask("IRQ", rec=rec)
    run = bench.race(
        plans.call(bench.table, "REC_ENTER", rec, bench.tour.run),
        plans.call(bench.table, "REALM_TERMINATE", realm.rd, cpu=1),
    )
    require(run.exhausted, "not every schedule of REC_ENTER and REALM_TERMINATE was run")
    for outcome in run.outcomes():
        last = {event.cpu: event for event in outcome.events if event.event in ("return", "realm")}
        refused = last[1].register(0) == bench.table.codes["status"]["ERROR_REALM"]
        if last[0].event == "realm":
            require(last[1].register(0), "a REC was entered while REALM_TERMINATE succeeded")
        else:
            require(not refused, "REC_ENTER and REALM_TERMINATE refused each other")


def _hook(name: str, test: Callable[[Bench2], None], cure: str, *needs: tuple[str, ...]) -> Hook:
    return Hook(name, lambda target: test(Bench2(target)), cure, *needs)


def _as_in_1_0(name: str, test: Callable[[Bench2], None] | None = None) -> Hook:
    [hook] = (hook for hook in older.HOOKS if hook.name == name)
    return _hook(name, test or older.TESTS[name], hook.cure, hook.after, hook.events)


_CALLS = ("call",)
HOOKS = [
    *map(_as_in_1_0, ("protocol", "memory", "monitor")),
    _as_in_1_0("SMC entry", _smc_entry),
    _hook(
        "activation",
        _activation,
        "`boot` must leave RMM_ACTIVATE to the trace",
        ("SMC entry",),
        _CALLS,
    ),
    replace(
        _as_in_1_0("GPT"),
        cure="The RMM's calls to EL3, FIRME's GPI_SET among them, must reach the monitor that "
        "owns the GPT, and return its status",
        after=("memory", "monitor", "activation"),
    ),
    _as_in_1_0("mapping", _mapping),
    _as_in_1_0("header", _header),
    _hook(
        "VMIDs",
        _vmids,
        "Declare the firmware's `vmid_bits`. The platform's test-and-set must report the old bit, "
        "wherever it is in the word",
        ("header",),
        _CALLS,
    ),
    _hook(
        "donated granules",
        _donated_granules,
        "If the firmware maps them side by side, copy them to a window and back",
        ("header",),
        _CALLS,
    ),
    replace(_as_in_1_0("Realm entry"), after=("donated granules",)),
    *map(_as_in_1_0, ("Host access", "CPUs", "stage 2")),
    _as_in_1_0("TLB", _tlb),
    _hook(
        "range invalidation",
        _range_invalidation,
        "Pass `ripas2e1is` and its kin to kit_tlbi, or their whole range to kit_stage2_invalidate",
        ("TLB",),
        ("realm_read",),
    ),
    _as_in_1_0("locks"),
    _hook(
        "Realm state",
        _realm_state,
        "The platform's compare-and-swap must fail if the word differs, and call kit_share before "
        "it compares, not after",
        ("locks", "Realm entry"),
        ("call", "race"),
    ),
]
