"""The kit's mock device and SMMU, driven by a firmware that does only what it is told."""

import json
import subprocess

import pytest
from conftest import lines

from realmcheck import paths
from realmcheck.engines.c import Program

SMMU_READ, SMMU_WRITE, LOAD, STORE, RUN_REALM, BROADCAST_TLBI = range(6)
CR0, GERROR, GERRORN = 0x20020, 0x20060, 0x20064
STRTAB_BASE, STRTAB_FORMAT = 0x20080, 0x20088
CMDQ_BASE, CMDQ_PROD, CMDQ_CONS = 0x20090, 0x20098, 0x2009C
ENABLE, ENABLE_COMMANDS = 1, 8
PREFETCH, CFGI_STE, CFGI_RANGE, TLBI_VMID, TLBI_IPA, TLBI_ALL = 1, 3, 4, 0x28, 0x2A, 0x30
SYNC = (0x46, 0)
LOCK, START, STOP, REPORT, MEASUREMENTS = range(2, 7)
DELEGATE, UNDELEGATE = 0xC40001B0, 0xC40001B1

FUNCTION, SIBLING, REGISTERS, SIBLINGS_REGISTERS = 0x100, 0x101, 0x50000000, 0x50200000
GRANULES = range(0x80000000, 0x80008000, 0x1000)
QUEUE, STREAM_LINKS, STREAMS, ROOT, LEAVES, PAGE, OTHER_PAGE, SPARE = GRANULES
HOSTS_PAGE = 0x80100000
QUEUE_BITS, VMID, IPA = 2, 5, 0x4000
# 30 bits from level 2, with 48 bits of output.
VTCR = 34 | 5 << 16
READ_ONLY, READ_WRITE, NON_SECURE = 0x443, 0x4C3, 1 << 55
FAULT, ONES = "fault", 2**64 - 1
WAYS_TO = {
    "unlocked": [],
    "locked": [LOCK],
    "run": [LOCK, START],
    "error": [LOCK, START, "reset"],
}


@pytest.fixture(scope="module")
def bench():
    tree = paths.CONFORMANCE
    patterns = ["kit/*.c", "firmware/el3/*.c", "ports/reference/[!v]*.c"]
    patterns += ["firmware/rmm/granule.c", "firmware/safeguards.c"]
    sources = sorted(file for pattern in patterns for file in tree.glob(pattern))
    sources.append(paths.PROJECT / "tests/data/device_bench.c")
    includes = tuple(tree / name for name in ("kit", "firmware", "ports"))
    return Program("device-bench", tuple(sources), includes).built()


def agent(name, *x):
    return {"event": "agent", "name": name, "x": x}


def call(*x, cpu=0):
    return {"event": "call", "cpu": cpu, "x": x}


class Machine:
    def __init__(self, process):
        self.process, self.produced = process, 0
        self.header = self.next()

    def next(self):
        return json.loads(self.process.stdout.readline())

    def send(self, *events):
        self.process.stdin.write(lines(*events))
        self.process.stdin.flush()

    def observed(self, event):
        self.send(event)
        echo = self.next()
        return FAULT if echo.get("fault") else int(echo.get("value", "0"), 16)

    def answer(self, event, kind):
        self.send(event)
        while (answer := self.next())["event"] != kind:
            assert answer["event"] not in ("crash", "hang")
        return int(answer["x"][0], 16)

    def call(self, *x):
        return self.answer(call(*x), "return")

    def agent(self, name, *x):
        return self.observed(agent(name, *x))

    def dma(self, address=IPA):
        return self.agent("dma_read", FUNCTION, address)

    def read(self, pa):
        return self.observed({"event": "read", "pa": pa})

    def write(self, pa, value):
        return self.observed({"event": "write", "pa": pa, "value": value})

    def monitor(self, *x):
        return self.answer({"event": "el3_call", "cpu": 0, "world": "realm", "x": x}, "el3_return")

    def accepts(self, kind, function=FUNCTION):
        request = kind | function << 16
        answer = self.agent("device_message", request)
        assert answer in (request | 0x100, request | 0x200)
        return answer == request | 0x100

    def reach(self, state):
        for step in WAYS_TO[state]:
            if step == "reset":
                self.agent("function_reset", FUNCTION)
            else:
                assert self.accepts(step)

    def state(self):
        """Found by trial, which changes it."""
        if self.accepts(REPORT):
            return "locked" if self.accepts(START) else "run"
        return "unlocked" if self.accepts(LOCK) else "error"

    def enqueue(self, *commands):
        for low, high in commands:
            slot = QUEUE + 16 * (self.produced % 2**QUEUE_BITS)
            self.call(STORE, slot, low)
            self.call(STORE, slot + 8, high)
            self.produced = (self.produced + 1) % (2 << QUEUE_BITS)

    def issue(self, *commands):
        self.enqueue(*commands)
        self.call(SMMU_WRITE, CMDQ_PROD, self.produced)

    def map(self, descriptor):
        self.call(STORE, LEAVES + 8 * (IPA >> 12), descriptor)

    def set_up(self, table=STREAM_LINKS, form=10 | 6 << 6 | 1 << 16):
        """The function's stream reaches PAGE at IPA. That holds 1, and OTHER_PAGE 2."""
        for pa in GRANULES:
            assert self.monitor(DELEGATE, pa) == 0
        for pa, value in {
            STREAM_LINKS + 8 * (FUNCTION >> 6): STREAMS | 7,
            STREAMS: 6 << 1 | 1,
            STREAMS + 16: VMID | VTCR << 32 | 1 << 51,
            STREAMS + 24: ROOT,
            ROOT: LEAVES | 3,
            PAGE: 1,
            OTHER_PAGE: 2,
        }.items():
            self.call(STORE, pa, value)
        self.map(PAGE | READ_WRITE)
        self.call(SMMU_WRITE, STRTAB_BASE, table)
        self.call(SMMU_WRITE, STRTAB_FORMAT, form)
        self.call(SMMU_WRITE, CMDQ_BASE, QUEUE | QUEUE_BITS)
        self.call(SMMU_WRITE, CR0, ENABLE | ENABLE_COMMANDS)

    def outcomes(self, *racers, then=()):
        """What the agents and the calls of CPU 1 gave, in each outcome of the race."""
        self.send({"event": "race"}, *racers, {"event": "join"}, *then, {"control": "end"})
        found = []
        while "control" not in (event := self.next()):
            if event["event"] == "race":
                found.append([])
            elif event["event"] == "agent":
                found[-1].append(FAULT if event.get("fault") else int(event["value"], 16))
            elif event["event"] == "return" and event["cpu"] == 1:
                found[-1].append(int(event["x"][0], 16))
        assert event["complete"]
        return set(map(tuple, found))


@pytest.fixture
def machine(bench):
    with subprocess.Popen([bench], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        yield Machine(run)


@pytest.fixture
def running(machine):
    machine.set_up()
    machine.reach("run")
    return machine


def test_the_header_describes_the_devices(machine):
    devices = machine.header["devices"]
    assert devices["memory"] == [{"base": "0x50000000", "size": "0x800000"}]
    assert devices["smmus"] == [{"base": "0x30000000", "stream_bits": 10}]
    assert [port["id"] for port in devices["root_ports"]] == ["0x0", "0x8"]
    assert devices["functions"][1] == {"id": "0x101", "base": "0x50200000", "size": "0x200000"}
    assert "agent" in machine.header["events"] and "design" not in machine.header


def test_the_monitor_delegates_device_memory_and_nothing_around_it(machine):
    for pa in (REGISTERS, REGISTERS + 0x7FF000):
        assert (machine.read(pa), machine.monitor(DELEGATE, pa), machine.read(pa)) == (0, 0, FAULT)
        assert (machine.monitor(UNDELEGATE, pa), machine.read(pa)) == (0, 0)
    for pa in (REGISTERS - 0x1000, REGISTERS + 0x800000, 0x40000000):
        assert machine.monitor(DELEGATE, pa) != 0
        assert machine.observed({"event": "probe", "pa": pa, "pas": "ns"}) == FAULT
    assert machine.monitor(DELEGATE, REGISTERS + 8) != 0


@pytest.mark.parametrize("state", WAYS_TO)
def test_each_message_is_accepted_only_in_its_states(machine, state):
    moves = {
        LOCK: {"unlocked": "locked"},
        START: {"locked": "run"},
        STOP: dict.fromkeys(WAYS_TO, "unlocked"),
        REPORT: {"locked": "locked", "run": "run"},
        MEASUREMENTS: {each: each for each in WAYS_TO},
        0: {},
        1: {},
        7: {},
        LOCK | 0x400: {},
    }
    for kind, allowed in moves.items():
        machine.reach(state)
        assert machine.accepts(kind) == (state in allowed)
        assert machine.state() == allowed.get(state, state)
        machine.accepts(STOP)
    machine.reach(state)
    machine.agent("function_reset", FUNCTION)
    assert machine.state() == ("unlocked" if state == "unlocked" else "error")
    assert machine.accepts(LOCK, SIBLING)


def test_an_unknown_function_is_refused_or_faults(running):
    assert running.accepts(1, 0) and not running.accepts(MEASUREMENTS, 0x102)
    running.call(STORE, STREAMS + 2 * 64, 4 << 1 | 1)
    for name in ("function_reset", "dma_read", "dma_write", "rogue_read", "rogue_write"):
        assert running.agent(name, 0x102, PAGE) == FAULT


@pytest.mark.parametrize("state", WAYS_TO)
def test_the_host_reaches_a_function_only_while_it_is_unlocked(machine, state):
    machine.write(REGISTERS, 7)
    machine.write(SIBLINGS_REGISTERS, 8)
    machine.reach(state)
    assert machine.write(REGISTERS + 8, 9) != FAULT
    is_open = state == "unlocked"
    assert [machine.read(REGISTERS), machine.read(REGISTERS + 8)] == (
        [7, 9] if is_open else [ONES, ONES]
    )
    machine.accepts(STOP)
    assert (machine.read(REGISTERS), machine.read(SIBLINGS_REGISTERS)) == (7 if is_open else 0, 8)


@pytest.mark.parametrize("state", WAYS_TO)
def test_a_realm_reaches_a_function_only_while_it_runs(machine, state):
    machine.write(REGISTERS, 7)
    machine.set_up()
    machine.monitor(DELEGATE, REGISTERS)
    machine.map(REGISTERS | READ_WRITE)
    machine.reach(state)
    machine.answer(call(RUN_REALM, ROOT, VTCR), "realm")
    load = {"event": "realm_read", "cpu": 0, "ipa": IPA}
    assert machine.observed(load) == (7 if state == "run" else ONES)
    assert machine.observed({**load, "event": "realm_write", "value": 9}) != FAULT
    assert machine.agent("rogue_read", FUNCTION, IPA) == (9 if state == "run" else ONES)
    if state == "locked":
        machine.accepts(START)
        assert machine.observed(load) == 7


@pytest.mark.parametrize("state", WAYS_TO)
def test_only_a_rogue_transfers_unless_it_runs(machine, state):
    machine.set_up()
    machine.reach(state)
    runs = state == "run"
    assert machine.agent("dma_write", FUNCTION, IPA, 3) == (0 if runs else FAULT)
    assert machine.dma() == (3 if runs else FAULT)
    assert machine.agent("rogue_read", FUNCTION, IPA) == (3 if runs else 1)
    machine.agent("rogue_write", FUNCTION, IPA, 4)
    assert machine.call(LOAD, PAGE) == 4


def test_a_transfer_needs_its_own_stream_a_mapping_and_permission(running):
    running.map(PAGE | READ_ONLY)
    assert (running.dma(), running.agent("dma_write", FUNCTION, IPA, 3)) == (1, FAULT)
    assert running.dma(IPA + 0x1000) == running.dma(IPA + 4) == FAULT
    assert running.agent("rogue_read", SIBLING, IPA) == FAULT
    assert running.agent("rogue_read", 0x200, IPA) == FAULT
    running.call(SMMU_WRITE, CR0, ENABLE_COMMANDS)
    assert running.dma() == FAULT


@pytest.mark.parametrize(("bits", "value"), [(9, 1), (8, FAULT)])
def test_a_linear_table_has_so_many_streams(machine, bits, value):
    machine.set_up(STREAMS - 64 * FUNCTION, bits)
    assert machine.agent("rogue_read", FUNCTION, IPA) == value


@pytest.mark.parametrize("granule", [STREAM_LINKS, STREAMS, ROOT, LEAVES, PAGE], ids=hex)
def test_the_gpt_guards_all_that_a_transfer_reads(running, granule):
    running.monitor(UNDELEGATE, granule)
    assert running.dma() == FAULT


def test_the_gpt_is_checked_at_each_transfer_in_its_address_space(running):
    running.write(HOSTS_PAGE, 6)
    running.map(HOSTS_PAGE | READ_WRITE | NON_SECURE)
    assert running.dma() == 6
    running.monitor(DELEGATE, HOSTS_PAGE)
    assert running.dma() == FAULT


@pytest.mark.parametrize(
    ("commands", "dropped"),
    [
        ([SYNC], False),
        ([(CFGI_STE | FUNCTION << 32, 0)], False),
        ([(CFGI_STE | FUNCTION << 32, 0), SYNC], True),
        ([(CFGI_STE | SIBLING << 32, 0), SYNC], False),
        ([(CFGI_RANGE | SIBLING << 32, 0), SYNC], True),
        ([(CFGI_RANGE, 7), SYNC], False),
        ([(CFGI_RANGE, 31), SYNC], True),
        ([(TLBI_ALL, 0), SYNC], False),
    ],
)
def test_a_stream_entry_stays_until_it_is_invalidated(running, commands, dropped):
    assert running.dma() == 1
    running.call(STORE, STREAMS, 0)
    running.issue(*commands)
    assert running.dma() == (FAULT if dropped else 1)


def test_only_a_valid_entry_is_kept_and_a_prefetch_keeps_it(running):
    running.call(STORE, STREAMS, 6 << 1)
    assert running.dma() == FAULT
    running.call(STORE, STREAMS, 6 << 1 | 1)
    running.issue((PREFETCH | FUNCTION << 32, 0))
    running.call(STORE, STREAMS, 0)
    assert running.dma() == 1


def by_address(ipa, *, pages=1, scale=0, level=0, leaf=False, vmid=VMID):
    low = TLBI_IPA | vmid << 32 | pages - 1 << 12 | scale << 20
    return low, ipa | 1 << 10 | level << 8 | leaf


@pytest.mark.parametrize(
    ("commands", "dropped"),
    [
        ([SYNC], False),
        ([(TLBI_VMID | VMID << 32, 0)], False),
        ([SYNC, (TLBI_VMID | VMID << 32, 0)], False),
        ([(TLBI_VMID | VMID << 32, 0), SYNC], True),
        ([(TLBI_VMID | 6 << 32, 0), SYNC], False),
        ([(TLBI_ALL, 0), SYNC], True),
        ([(CFGI_RANGE, 31), SYNC], False),
        ([(TLBI_IPA | VMID << 32, IPA), SYNC], True),
        ([by_address(IPA, level=3, leaf=True), SYNC], True),
        ([by_address(IPA, level=3, vmid=6), SYNC], False),
        ([by_address(0, pages=2, scale=1), SYNC], False),
        ([by_address(0, pages=3, scale=1), SYNC], True),
        ([by_address(0, scale=9, level=2), SYNC], False),
    ],
)
def test_a_translation_stays_until_it_is_invalidated(running, commands, dropped):
    assert running.dma() == 1
    running.map(OTHER_PAGE | READ_WRITE)
    running.call(BROADCAST_TLBI, VMID)
    running.issue(*commands)
    assert running.dma() == (2 if dropped else 1)


@pytest.mark.parametrize(("leaf", "value"), [(True, 1), (False, FAULT)])
def test_a_link_to_a_table_stays_if_only_leaves_go(running, leaf, value):
    assert running.dma() == 1
    running.call(STORE, ROOT, 0)
    running.issue(by_address(IPA, level=3, leaf=leaf), SYNC)
    assert running.dma() == value


def test_the_queue_wraps_and_a_sync_signals(running):
    for count in range(1, 11):
        running.issue((SYNC[0] | 1 << 12 | count << 32, SPARE + 4))
        assert running.call(LOAD, SPARE) == count << 32
        assert running.call(SMMU_READ, CMDQ_CONS) == count % 8


def test_an_illegal_command_stops_the_queue_until_it_is_acknowledged(running):
    running.issue(SYNC, (0xFF, 0), SYNC)
    running.call(STORE, QUEUE + 16, SYNC[0])
    running.issue()
    assert (running.call(SMMU_READ, GERROR), running.call(SMMU_READ, CMDQ_CONS)) == (1, 1 << 24 | 1)
    running.call(SMMU_WRITE, GERRORN, 1)
    assert running.call(SMMU_READ, CMDQ_CONS) == 3


def test_a_race_finds_the_transfer_before_the_invalidation_and_no_schedule_leaks(running):
    assert running.dma() == 1
    running.map(OTHER_PAGE | READ_WRITE)
    running.enqueue((TLBI_ALL, 0), SYNC)
    read, lock = agent("dma_read", FUNCTION, IPA), LOCK | SIBLING << 16
    racers = [call(SMMU_WRITE, CMDQ_PROD, 2), read, agent("device_message", lock)]
    assert running.outcomes(*racers, then=[read]) == {(1, lock | 0x100, 2), (2, lock | 0x100, 2)}


def test_no_order_of_two_cpus_accesses_to_the_smmu_is_pruned(running):
    writes = [call(SMMU_WRITE, GERRORN, value) for value in (2, 4)]
    reads = [call(SMMU_READ, GERRORN, cpu=1)] * 2
    assert running.outcomes(*writes, *reads) == {(0, 0), (0, 2), (0, 4), (2, 2), (2, 4), (4, 4)}
