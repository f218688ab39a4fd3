"""Learns an image's header by asking it. The board is reset afterwards."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from realmcheck.errors import Undecided
from realmcheck.formats.log import FORMAT, GRANULE, Header, Range
from realmcheck.targets.image import rmi
from realmcheck.targets.image.board import DRAM
from realmcheck.targets.image.host import CALL, READ, WRITE, Command, Host

# Memory is learnt no finer than this, so that a fault at one of its edges is not learnt too.
_MEGABYTE = 1 << 20
_COARSE = 16
# Where the native targets have their memory. Traces use the first range, so they fit both.
_SHARED = range(0x8000_0000, 0x8100_0000)
_WIDE_VMID = 0x100


def header_of(host: Host, banner: str) -> Header:
    version, features = _calls(host, ("VERSION", rmi.VERSION), ("FEATURES", 0))
    if version[0] == rmi.NOT_SUPPORTED:
        raise NoRmm
    if features[0] == rmi.NOT_SUPPORTED and ("TRP:" in banner or not version[1]):
        events = ["write", "read", "el3_call", "el3_return"]
        return Header(log=FORMAT, memory=_memory(host), events=events, runs_image=True)
    if version[0]:
        spoken = f"{version[2] >> 16 & 0x7FFF}.{version[2] & 0xFFFF}"
        raise Undecided(f"the image boots, but its RMM speaks RMI {spoken}; only 1.0 can be driven")
    memory = _memory(host)
    # The middle of each megabyte has been delegated, and these have not.
    spare = iter(range(memory[0].base, memory[0].base + _MEGABYTE // 2, 8 * GRANULE))
    hash_code = int(not features[1] & rmi.SHA256_FEATURE)
    if (rd := _realm(host, next(spare), 1, hash_code)) is None:
        raise Undecided("the RMM refuses the plainest Realm, so its header cannot be learnt")
    [count] = _calls(host, ("REC_AUX_COUNT", rd))
    if count[0] or count[1] > 16:
        raise Undecided(f"the RMM's REC_AUX_COUNT returns x0={count[0]:#x}, x1={count[1]:#x}")
    return Header(
        log=FORMAT,
        rmi="1.0",
        memory=memory,
        features=features[1],
        rec_aux=count[1],
        vmid_bits=8 if _realm(host, next(spare), _WIDE_VMID, hash_code) is None else 16,
        events=["realm_read", "realm_write", "realm_instruction"],
        keeps_registers=True,
        runs_image=True,
    )


class NoRmm(Exception):
    """EL3 answers the RMM's calls itself."""


def _calls(host: Host, *calls: tuple[str, int]) -> list[tuple[int, ...]]:
    commands = [Command(CALL, (rmi.IDS[name], argument)) for name, argument in calls]
    return [outcome.x for outcome in host.run(0, commands)]


def _protected_memory(host: Host) -> list[range]:
    """What the Host cannot read at boot, which is the RMM's own."""
    points = DRAM[_MEGABYTE // 2 :: _MEGABYTE]
    reads = host.run(0, [Command(READ, [address]) for address in points])
    return list(_stretches([read.faulted for read in reads]))


def _memory(host: Host) -> list[Range]:
    protected = _protected_memory(host)

    def is_delegable(number: int) -> bool:
        address = DRAM.start + number * _MEGABYTE + _MEGABYTE // 2
        return not _calls(host, ("GRANULE_DELEGATE", address))[0][0]

    edges = {0, len(DRAM) // _MEGABYTE}
    edges |= {(at - DRAM.start) // _MEGABYTE for r in protected for at in (r.start, r.stop)}
    delegable: list[bool] = []
    for first, end in itertools.pairwise(sorted(edges)):
        is_open = not any(DRAM.start + first * _MEGABYTE in each for each in protected)
        delegable += (
            _sampled(range(first, end), is_delegable) if is_open else [False] * (end - first)
        )
    banks = [
        range(start, stop)
        for bank in _stretches(delegable)
        for start, stop in itertools.pairwise(
            sorted(
                {bank.start, bank.stop, *(at for at in (_SHARED.start, _SHARED.stop) if at in bank)}
            )
        )
    ]
    if not banks:
        raise Undecided("the image refuses to delegate any granule of the board's RAM")
    banks.sort(key=lambda bank: bank != _SHARED)
    return [
        *(Range(base=bank.start, size=len(bank)) for bank in banks),
        *(Range(base=bank.start, size=len(bank), pas="realm") for bank in protected),
    ]


def _sampled(numbers: range, test: Callable[[int], bool]) -> list[bool]:
    """Tests each at most once: some, and all between two of those that differ."""
    marks = sorted({numbers[0], numbers[-1], *(n for n in numbers if n % _COARSE == 0)})
    known = {mark: test(mark) for mark in marks}
    for low, high in itertools.pairwise(marks):
        is_even = known[low] == known[high]
        known |= {n: known[low] if is_even else test(n) for n in range(low + 1, high)}
    return [known[number] for number in numbers]


def _stretches(megabytes: Sequence[bool]) -> Iterator[range]:
    start = DRAM.start
    for holds, run in itertools.groupby(megabytes):
        stop = start + len(list(run)) * _MEGABYTE
        if holds:
            yield range(start, stop)
        start = stop


def _realm(host: Host, first: int, vmid: int, hash_code: int) -> int | None:
    """The narrowest there is, in the six granules from `first`. Gives its RD."""
    *roots, rd, page = range(first, first + 6 * GRANULE, GRANULE)
    fields = {"s2sz": 32, "num_bps": 1, "num_wps": 1, "hash": hash_code, "vmid": vmid}
    fields |= {"rtt_base": first, "rtt_level_start": 2, "rtt_num_start": len(roots)}
    _calls(host, *(("GRANULE_DELEGATE", granule) for granule in (*roots, rd)))
    writes = [Command(WRITE, (page + rmi.OFFSETS[name], word)) for name, word in fields.items()]
    *_, created = host.run(0, [*writes, Command(CALL, (rmi.IDS["REALM_CREATE"], rd, page))])
    return None if created.x[0] else rd
