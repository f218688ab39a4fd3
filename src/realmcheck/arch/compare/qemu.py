"""Runs accesses on QEMU, through the probe in conformance/qemu."""

import re
import struct
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from realmcheck import paths
from realmcheck.arch.model import ACCESSES, PAGE, GpcQuery, GpcResult, Stage1Query, Stage1Result
from realmcheck.engines import aarch64, processes
from realmcheck.errors import Undecided

PROBE = paths.CONFORMANCE / "qemu"
TIMEOUT_SECONDS = 120

_RAM = range(0x4000_0000, 0x1_0000_0000)
# As in probe.ld and attempt.S.
_CODE, _STUBS, _EXPERIMENTS = 0x4800_0000, 0x4800_0480, 0x4810_0000
# Room in the probe's code page, for an experiment that brings its own instructions.
SPARE_CODE = 0x4800_0700
_TABLES = (0x4801_0000, 0x4801_1000, 0x4801_2000)
_PROBE_MEMORY = range(_CODE, 0x4A00_0000)
_WRITES = 8
# The page under test shares the code's tables, but has a table descriptor of its own.
_PAGE_UNDER_TEST = _CODE + 0x20_1000
_OUTPUT_ADDRESS = (1 << 48) - (1 << 12)
_ROW = re.compile(r"[0-9a-f ]+\n")
_SVC = 0xD400_0001

# RW, EEL2, HXEn, GCSEn and PIEn; and the bits that the model reads.
_SCR, _SCR_MODELLED = (
    1 << 10 | 1 << 18 | 3 << 38 | 1 << 45,
    1 | 1 << 9 | 1 << 43 | 1 << 48 | 1 << 62,
)
_HCR_RW, _HCR_TGE, _HCR_E2H, _HCR_NESTED = 1 << 31, 1 << 27, 1 << 34, 3 << 42
_HCRX_GCSEN = 1 << 22
# M and SPAN; and WXN and EPAN.
_SCTLR, _SCTLR_MODELLED = 1 | 1 << 23, 1 << 19 | 1 << 57
_READ_EXECUTE = 0b1010


class Unfit(Exception):
    """The probe cannot stage an access, for the reason given."""


class Experiment(NamedTuple):
    level: int
    spsr: int
    pc: int
    address: int
    gpccr: int
    gptbr: int
    gpcbw: int
    scr: int
    hcr: int
    hcrx: int
    sctlr: int
    tcr: int
    tcr2: int
    pir: int
    pire0: int
    writes: dict[int, int]

    def packed(self) -> bytes:
        writes = [word for pair in self.writes.items() for word in pair]
        words = [*self[:-1], *writes, *[0] * (2 * _WRITES - len(writes))]
        return struct.pack(f"<{len(words)}Q", *words)


def is_free(address: int) -> bool:
    return address in _RAM and address not in _PROBE_MEMORY


def _gpt_writes(granule: GpcQuery, walk: GpcResult) -> dict[int, int]:
    """Each descriptor goes only where the model reads it, so that a read elsewhere shows."""
    reads = [
        (walk.level0_address, granule.level0, granule.level0_aborts),
        (walk.level1_address, granule.level1, granule.level1_aborts),
    ]
    writes = {}
    for address, descriptor, aborts in reads[: walk.reads]:
        # Below RAM, and from 256 GB to 1 TB, the machine has devices.
        is_void = address >= _RAM.stop and not 1 << 38 <= address < 1 << 40
        if not (is_void if aborts else is_free(address)):
            raise Unfit("its GPT is not where the machine has free memory, or none")
        if not aborts:
            writes[address] = descriptor
    if walk.reads == 2 and walk.level0_address == walk.level1_address:
        raise Unfit("its two descriptors have one address")
    return writes


def staged(
    query: Stage1Query, page: Stage1Result, granule: GpcQuery, walk: GpcResult
) -> Experiment:
    """The model's results say where memory is needed, and which PIR entry is free for the code."""
    level = {"El10": 1, "El20": 2, "El2": 2, "El3": 3}[query.regime]
    has_el0 = query.regime in ("El10", "El20")
    el0 = query.el0 and has_el0
    nested = query.hcr & _HCR_NESTED if query.regime == "El10" else 0
    unfit = {
        "the probe has no stage 2": query.stage2_non_secure and query.regime == "El10",
        "the probe maps only 48 bits": granule.pa >> 48,
        "SCR_EL3 selects no state": level < 3 and query.scr & (1 << 62 | 1) == 1 << 62,
        "no code runs at EL0 under NV1": el0 and nested == _HCR_NESTED,
        "its page is not free memory": query.access != "Load" and not is_free(granule.pa),
    }
    if reason := next((reason for reason, applies in unfit.items() if applies), None):
        raise Unfit(reason)

    code_index, code_bits = (3, 1 << 51) if page.indirect and page.pi_index == 1 else (1, 0)
    code = _CODE | PAGE | 0b11 << 6 | code_bits | (level == 3) << 11
    # It keeps the attribute index at 0, and leaves out the contiguous hint and the guarded bit.
    kept = query.descriptor & 0x7868_0000_0000_0CE1
    writes = {
        _TABLES[0] + 8 * (_CODE >> 30): _TABLES[1] | 3,
        _TABLES[1] + 8 * (_CODE >> 21 & 511): _TABLES[2] | 3,
        _TABLES[1] + 8 * (_PAGE_UNDER_TEST >> 21 & 511): _TABLES[2] | 3 | query.table << 59,
        _TABLES[2]: code,
        _TABLES[2] + 8: kept | 0b10 | granule.pa & _OUTPUT_ADDRESS,
    }
    address = _PAGE_UNDER_TEST + granule.pa % 4096
    if query.access != "Load":
        address &= ~7
        writes[granule.pa & ~7] = _SVC if query.access == "Fetch" else 0

    def with_code(pir: int) -> int:
        return pir & ~(0xF << 4 * code_index) | _READ_EXECUTE << 4 * code_index

    # 39 bits in and 48 out, with HA and HD; and EL3's PIE.
    tcr = 25 | (
        5 << 32 | 1 << 23 | query.tcr & 3 << 39 if has_el0 else 5 << 16 | query.tcr & 3 << 21
    )
    host = _HCR_E2H | _HCR_TGE if query.regime == "El20" else 0
    return Experiment(
        level=level,
        spsr=0xF << 6 | query.pan << 22 | (0 if el0 else level << 2 | 1),
        pc=address if query.access == "Fetch" else _STUBS + 8 * ACCESSES.index(query.access),
        address=address,
        gpccr=granule.gpccr,
        gptbr=granule.gptbr,
        gpcbw=granule.gpcbw,
        scr=_SCR | query.scr & _SCR_MODELLED,
        hcr=_HCR_RW | host | nested,
        hcrx=_HCRX_GCSEN | query.hcrx & 1 << 14,
        sctlr=_SCTLR | query.sctlr & _SCTLR_MODELLED,
        tcr=tcr | (query.tcr & 1 << 35 if level == 3 else 0),
        tcr2=query.tcr2 & 0b10,
        pir=with_code(query.pir),
        pire0=with_code(query.pire0),
        writes=writes | _gpt_writes(granule, walk),
    )


def _probe() -> Path:
    compiler, linker = aarch64.compiler(), aarch64.utility("ld")
    options = ["-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-fno-pie"]
    options += ["-mgeneral-regs-only", "-mstrict-align", "-fno-stack-protector", "-c"]

    def build(folder: Path) -> None:
        steps: list[processes.Command] = [
            [*compiler, *options, PROBE / "probe.c", PROBE / "attempt.S"],
            [*linker, "-T", PROBE / "probe.ld", "-N", "probe.o", "attempt.o", "-o", "probe.elf"],
        ]
        for step in steps:
            processes.run_or_fail(step, "build the probe", folder=folder)

    key = paths.digest(PROBE.iterdir(), compiler, options)
    return paths.cached(f"sail/probe-{key}", build) / "probe.elf"


def run(experiments: Sequence[Experiment], level0_bits: int = 30) -> list[list[int]]:
    """The ID registers, and then each experiment's syndrome, GPCCR_EL3 and GPCBW_EL3."""
    machine = ["-M", "virt,secure=on,virtualization=on", "-m", f"{len(_RAM) >> 20}M"]
    machine += ["-cpu", f"max,x-rme=on,x-l0gptsz={level0_bits}", "-kernel", str(_probe())]
    machine += ["-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio"]
    rows: list[list[int]] = []
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        data = struct.pack("<Q", len(experiments)) + b"".join(e.packed() for e in experiments)
        (Path(folder) / "experiments").write_bytes(data)
        loader = ["-device", f"loader,file=experiments,addr={_EXPERIMENTS:#x},force-raw=on"]
        command = [*aarch64.qemu(), *machine, *loader]
        with processes.child(command, folder=Path(folder), errors=errors) as (process, _, output):
            watchdog = threading.Timer(TIMEOUT_SECONDS, processes.kill, [process])
            watchdog.daemon = True
            watchdog.start()
            while len(rows) <= len(experiments) and _ROW.fullmatch(line := output.readline()):
                rows.append([int(word, 16) for word in line.split()])
            watchdog.cancel()
        if len(rows) <= len(experiments):
            errors.seek(0)
            raise Undecided(
                f"QEMU stopped or hung after {max(len(rows) - 1, 0)} of {len(experiments)} "
                f"experiments\n{processes.last_lines(errors.read())}".strip()
            )
    return rows
