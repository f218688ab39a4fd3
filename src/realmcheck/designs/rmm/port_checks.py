"""The test of each hook of a port, with as few of the others as it can. See docs/porting.md."""

from collections.abc import Callable

from realmcheck.design.port import Hook
from realmcheck.designs.el3.calls import monitor_call
from realmcheck.designs.rmi.addresses import PAGE, pa
from realmcheck.designs.rmm.port_bench import Bench, require, sound_run
from realmcheck.formats.log import MONITOR_STEPS, Event

_CPUS = 8
_MARK = 0x5EC2E7_0010
_RMI_1_0 = 0x10000
# A 64-bit load that finds no level-2 entry, in the unprotected half of a 32-bit Realm.
_LOAD_FAULT, _UNPROTECTED = 0x93C18006, 0x8012_3000


def _protocol(bench: Bench) -> None:
    address = bench.tour.run
    sound_run(bench.target, [Event(event="write", pa=address, value=_MARK)])
    [read] = bench.play([Event(event="read", pa=address)])
    require(read.value != _MARK, "a write outlasted the end of its trace")
    if bench.header.rmi:
        bench.play([Event(event="irq", cpu=0)])


def _memory(bench: Bench) -> None:
    for bank in bench.header.memory:
        offsets = {0, bank.size - 8, *(1 << bit for bit in range(3, (bank.size - 1).bit_length()))}
        addresses = [bank.base + offset for offset in sorted(offsets)]
        reads = [Event(event="read", pa=address) for address in addresses]
        for read in bench.play(reads):
            sound = read.value == 0 if bank.pas == "ns" else read.fault
            require(sound, f"{bank.pas} memory starts as {read.json_line()}")
        if bank.pas == "ns":
            bench.play(Event(event="write", pa=address, value=address) for address in addresses)
            for read in bench.play(reads):
                require(read.value == read.pa, f"{read.pa:#x} does not keep what was written there")


def _monitor(bench: Bench) -> None:
    for direction, faults in (("delegate", True), ("undelegate", False)):
        events = bench.play([monitor_call("realm", direction, bench.tour.run)])
        require(events[-1].register(0) == 0, f"EL3 refused to {direction} a granule")
        missing = (set(MONITOR_STEPS) & bench.header.recorded) - {e.event for e in events}
        require(not missing, f"a call to {direction} showed no {', '.join(sorted(missing))}")
        _require_fault(bench, bench.tour.run, faults, f"after EL3's {direction}")


def _require_fault(bench: Bench, address: int, faults: bool, when: str) -> None:
    read = bench.ask("HOST_READ", granule=address)
    require(
        bool(read.fault) == faults, f"the Host's read {'passed' if faults else 'faulted'} {when}"
    )


def _smc_entry(bench: Bench) -> None:
    answer = bench.ask("VERSION", number=_RMI_1_0)
    found = tuple(map(answer.register, range(2)))
    require(found == (0, _RMI_1_0), f"VERSION returned x0={found[0]:#x}, x1={found[1]:#x}")


def _gpt(bench: Bench) -> None:
    [granule] = bench.tour.delegated(1)
    _require_fault(bench, granule, True, "after GRANULE_DELEGATE")
    bench.tour.add("GRANULE_UNDELEGATE", granule=granule)
    _require_fault(bench, granule, False, "after GRANULE_UNDELEGATE")
    if "el3_call" in bench.header.recorded:
        bench.tour.add("SECURE_DELEGATE", granule=granule)
        answer = bench.ask("GRANULE_DELEGATE", granule=granule)
        require(answer.register(0), "GRANULE_DELEGATE took a granule that EL3 had to refuse")


def _mapping(bench: Bench) -> None:
    realm = bench.realm()
    bench.tour.tables(realm, 0, 3)
    bench.tour.data(realm, 0, copied=True)
    entry = bench.ask("RTT_READ_ENTRY", rd=realm.rd, ipa=0, level=3)
    require(entry.x[:3] == (0, 3, 1), "RTT_READ_ENTRY does not find the page that was just mapped")


def _header(bench: Bench) -> None:
    header = bench.header
    features = bench.ask("FEATURES", number=0).register(1)
    require(features == header.features, f"FEATURES gives {features:#x}, unlike `features`")
    count = bench.ask("REC_AUX_COUNT", rd=bench.realm().rd).register(1)
    require(count == header.rec_aux, f"REC_AUX_COUNT gives {count}, unlike `rec_aux`")
    vmids = 2 ** (header.vmid_bits or 0)
    require(_takes_vmid(bench, vmids - 1), f"VMID {vmids - 1} is refused, despite `vmid_bits`")
    require(
        vmids == 2**16 or not _takes_vmid(bench, vmids),
        f"VMID {vmids} is beyond `vmid_bits`, yet taken",
    )


def _takes_vmid(bench: Bench, vmid: int) -> bool:
    realm, buffer = bench.realm(vmid=vmid), bench.tour.realm_buffer
    bench.tour.calls.pop()  # Its creation, which as set-up would have to succeed.
    answer = bench.ask("REALM_CREATE", rd=realm.rd, buffer=buffer, realmParams=realm.params)
    return answer.register(0) == 0


def _atomics(bench: Bench) -> None:
    vmid = 2 ** (bench.header.vmid_bits or 0) - 1
    bench.realm(vmid=vmid)
    require(not _takes_vmid(bench, vmid), f"VMID {vmid} was taken twice")


def _realm_entry(bench: Bench) -> None:
    realm = bench.realm()
    rec = bench.tour.rec(realm, x0=_MARK)
    bench.activate(realm)
    started = bench.enter(rec).x[:8]
    require(started == tuple(range(_MARK, _MARK + 8)), "the Realm starts with other registers")
    answer = bench.ask("RSI_VERSION", rec=rec, number=_RMI_1_0)
    require(
        answer.event == "realm" and answer.x[:2] == (0, _RMI_1_0), "the Realm's SMC is not answered"
    )
    stopped = bench.ask("IRQ", rec=rec).event == "return"
    irq = bench.interface.codes["exit"]["IRQ"]
    require(stopped and bench.exit_field("exit_reason") == irq, "an interrupt gives no IRQ exit")
    bench.enter(rec)
    bench.ask("REALM_ABORT", rec=rec, ipa=_UNPROTECTED + 8, esr=_LOAD_FAULT)
    shown = bench.exit_field("hpfar"), bench.exit_field("far")
    require(shown == (_UNPROTECTED >> 8, 8), "an abort's exit lacks its HPFAR or FAR")


def _host_access(bench: Bench) -> None:
    rec = bench.running(bench.realm())
    bench.ask("GRANULE_DELEGATE", 1, granule=bench.tour.run)
    answer = bench.ask("IRQ", rec=rec)
    require(
        answer.register(0), "the firmware wrote its exit to a page that was no longer the Host's"
    )


def _auxiliary_granules(bench: Bench) -> None:
    tour, count = bench.tour, bench.header.rec_aux or 0
    realm = bench.realm()
    rec, *granules = tour.delegated(1 + 2 * count)
    for between in granules[1::2]:
        tour.add("GRANULE_UNDELEGATE", granule=between)
    aux = [pa(granule) for granule in granules[::2]]
    params = {"runnable": True, "index": 0, "auxCount": count, "aux": aux, "registers": []}
    tour.add("REC_CREATE", rd=realm.rd, rec=rec, buffer=tour.rec_buffer, recParams=params)
    bench.activate(realm)
    bench.enter(rec)
    bench.ask("ATTESTATION_TOKEN_INIT", rec=rec)
    bench.ask("IRQ", rec=rec)
    words = [address for page in granules[1::2] for address in range(page, page + PAGE, 8)]
    for read in bench.play(Event(event="read", pa=address) for address in words):
        require(
            not read.value, f"the firmware wrote to {read.pa:#x}, between two auxiliary granules"
        )


def _cpus(bench: Bench) -> None:
    realm = bench.realm()
    recs = {cpu: bench.tour.rec(realm, x0=_MARK << cpu) for cpu in (0, _CPUS - 1)}
    runs = {0: bench.tour.run, _CPUS - 1: bench.tour.source}
    bench.activate(realm)
    for cpu, rec in recs.items():
        bench.enter(rec, cpu, runs[cpu])
    # In the order of entry, which calls that merely nest could not follow.
    for cpu, rec in recs.items():
        bench.ask("REALM_ABORT", cpu, rec=rec, ipa=_UNPROTECTED + cpu * PAGE, esr=_LOAD_FAULT)
        own = bench.exit_field("hpfar", runs[cpu]) == (_UNPROTECTED + cpu * PAGE) >> 8
        require(own, f"CPU {cpu} left another's exit")
    for cpu, rec in recs.items():
        require(bench.enter(rec, cpu).register(0) == _MARK << cpu, f"CPU {cpu} mixed two RECs up")


def _realm_with_page(bench: Bench) -> tuple[int, int]:
    realm = bench.realm()
    bench.tour.tables(realm, 0, 3)
    bench.tour.add("HOST_WRITE", granule=bench.tour.source, word=_MARK)
    bench.tour.data(realm, 0, copied=True)
    rec = bench.running(realm)
    read = bench.ask("REALM_READ", rec=rec, ipa=0)
    require(read.value == _MARK, "the Realm cannot read the page that it was given")
    return realm.rd, rec


def _stage2(bench: Bench) -> None:
    _realm_with_page(bench)


def _tlb(bench: Bench) -> None:
    rd, rec = _realm_with_page(bench)
    bench.ask("DATA_DESTROY", 1, rd=rd, ipa=0)
    after = bench.ask("REALM_READ", rec=rec, ipa=0)
    require(after.event != "realm_read", "the Realm still reaches a page after DATA_DESTROY")


def _locks(bench: Bench) -> None:
    run = bench.explore("REALM_ACTIVATE", rd=bench.realm().rd)
    require(run.exhausted, "not every schedule of two calls was run")
    schedules = [event.schedule or "" for event in run.events if event.event == "race"]
    require(max(map(len, schedules), default=0) > 2, "CPUs never switch within a call")
    for outcome in run.outcomes():
        statuses = [event.register(0) for event in outcome.events if event.event == "return"]
        require(statuses[-2:].count(0) == 1, "two calls at once did not activate a Realm just once")


# By hook, for a later version to run on a bench of its own.
TESTS: dict[str, Callable[[Bench], None]] = {}


def _hook(name: str, test: Callable[[Bench], None], cure: str, *needs: tuple[str, ...]) -> Hook:
    TESTS[name] = test
    return Hook(name, lambda target: test(Bench(target)), cure, *needs)


_CALLS = ("call",)
HOOKS = [
    _hook(
        "protocol",
        _protocol,
        "Echo each stimulus, skip one that does not fit its CPU, and start every trace afresh. "
        "Keep state out of shared memory and other processes, or set `boots_each_trace`",
    ),
    _hook(
        "memory",
        _memory,
        "`physical` must give each address of `memory` a zeroed byte of its own, "
        "and `boot` must enable a GPT that gives each range its `pas`",
        ("protocol",),
    ),
    _hook(
        "monitor",
        _monitor,
        "`el3_call` must reach the monitor, whose steps go to kit_gpt_lock, kit_gpt_unlock, "
        "kit_gpt_invalidate and kit_flush, and whose GPCCR_EL3 and GPTBR_EL3 go to kit_gpc",
        ("memory",),
        ("el3_call",),
    ),
    _hook(
        "SMC entry",
        _smc_entry,
        "`host_call` must pass x0 to x6 to the firmware, and replace x0 to x4 with its results",
        ("protocol",),
        _CALLS,
    ),
    _hook(
        "GPT",
        _gpt,
        "The RMM's calls to EL3 must reach the monitor that owns the GPT, and return its status",
        ("memory", "monitor", "SMC entry"),
        _CALLS,
    ),
    _hook(
        "mapping",
        _mapping,
        "The firmware must see the memory that `physical` gives, through kit_access, "
        "and `host_call` must pass every argument",
        ("GPT",),
        _CALLS,
    ),
    _hook("header", _header, "Declare in `rmm` what the firmware has", ("mapping",), _CALLS),
    _hook(
        "atomics",
        _atomics,
        "The platform's test-and-set must report the old bit, wherever it is in the word",
        ("header",),
        _CALLS,
    ),
    _hook(
        "Realm entry",
        _realm_entry,
        "Pass the Realm's own registers to kit_run_realm, and give the firmware "
        "the trap's `irq`, ESR_EL2, FAR_EL2 and HPFAR_EL2",
        ("header",),
        _CALLS,
    ),
    _hook(
        "Host access",
        _host_access,
        "Each copy to or from the Host must ask kit_access for KIT_PAS_NS, and fail on NULL",
        ("Realm entry",),
        _CALLS,
    ),
    _hook(
        "auxiliary granules",
        _auxiliary_granules,
        "If the firmware maps them side by side, copy them to a window and back",
        ("Realm entry",),
        _CALLS,
    ),
    _hook(
        "CPUs",
        _cpus,
        "Boot 8 CPUs, and keep registers and mappings for each, by kit_cpu or `switch_cpu`",
        ("Realm entry",),
        _CALLS,
    ),
    _hook(
        "stage 2",
        _stage2,
        "Pass kit_run_realm the VTTBR_EL2 and VTCR_EL2 that the firmware wrote",
        ("Realm entry",),
        ("realm_read",),
    ),
    _hook(
        "TLB",
        _tlb,
        "Pass each broadcast invalidation to kit_stage2_invalidate, with its VMID and IPA",
        ("stage 2",),
        ("realm_read",),
    ),
    _hook(
        "locks",
        _locks,
        "Take and release every lock with kit_lock and kit_unlock",
        ("mapping",),
        ("call", "race"),
    ),
]
