"""The repaired design at the size of NanoZone's machine, as NanoZoneJudge.tla offers it."""

from contextlib import AbstractContextManager

from realmcheck.conformance import designs
from realmcheck.conformance.nanozone import layout
from realmcheck.engines.stepper import Stepper

# What coverage is counted against: each way in which the repaired model refuses a move.
REFUSALS = {
    "READ": "permission gpc",
    "WRITE": "permission gpc",
    "LOAD_VERIFY": "measurement",
    "END_PROCESS": "running",
    "MAP": "executable protected",
    "REMAP": "secure_mapping overlap",
    "DELEGATE_ELSEWHERE": "gran_gpt",
    "ZONE_CHECK": "zone_exists overlap smaller_than_window",
    "ALLOCATE": "zone_full",
    "KERNEL_TRAP": "os_gpt",
    "FREE": "in_use",
    "FORGE_RECORD": "permission",
    "RETURN": "gcs_mismatch",
    "RESERVE_SLOT": "pim_full",
    "CALL": "mismatch bounds type variable",
    "CALL_STORED": "mismatch type",
    "RUN_INSTRUCTION": "no_such_instruction",
}
CONDITIONS = designs.conditions_in(REFUSALS)


def started(*, brief: bool = True) -> AbstractContextManager[Stepper]:
    return designs.repaired("NanoZoneJudge", {"PimSize": layout.PIM_SIZE}, brief=brief)
