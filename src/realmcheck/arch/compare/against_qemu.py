"""Holds the committed vectors against QEMU."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from realmcheck.arch.compare import qemu
from realmcheck.arch.compare.comparison import Comparison, Difference
from realmcheck.arch.gpc_tables import block
from realmcheck.arch.model import GpcQuery, Hardware, Model, Stage1Query, fields_of
from realmcheck.arch.page_tables import issuing
from realmcheck.arch.results import ArchResult
from realmcheck.arch.stored import current_vectors
from realmcheck.engines import aarch64, programs
from realmcheck.errors import Undecided
from realmcheck.formats.vectors import GPIS, Flat, Vector

_PA_BITS = (32, 36, 40, 42, 44, 48, 52, 56)
_LEVEL0_BITS = {0: 30, 4: 34, 6: 36, 9: 39}
_GPCBW_FIELDS = 0xFF_03FF_FFFF
_GPC_FAULTS = {0: "AddressSizeFault", 2: "WalkFault", 6: "ProtectionFault", 10: "ExternalAbort"}
_STAGE1_FAULTS = {1: "TranslationFault", 2: "AccessFlagFault", 3: "BaseFault"}
# An SVC follows each access. A GCS data check, too, comes only after the load.
_COMPLETED = (0x15, 0x2D)
_ABORTS = (0x20, 0x21, 0x24, 0x25)


@dataclass(frozen=True)
class _Case:
    name: str
    hardware: Hardware
    translation: Stage1Query
    granule: GpcQuery


def observation(syndrome: int) -> str:
    kind, status = syndrome >> 26 & 0x3F, syndrome & 0x3F
    # An external abort means that every check passed, and no memory was there.
    if kind in _COMPLETED or (kind in _ABORTS and status == 0x10):
        return "Allowed"
    on_a_walk = syndrome >> 7 & 1
    if kind == 0x1E and not on_a_walk and (fault := _GPC_FAULTS.get(syndrome >> 15 & 0x1F)):
        return f"{fault} at level {syndrome >> 14 & 1}"
    if kind in _ABORTS and status == 0x28:
        return "GranuleAbort"
    if kind in _ABORTS and status & 3 == 3 and status >> 2 in _STAGE1_FAULTS:
        return "DirtyFault" if syndrome >> 37 & 1 else _STAGE1_FAULTS[status >> 2]
    return f"syndrome {syndrome:#x}"


def _prediction(model: Model, case: _Case, changes: dict[str, Any]) -> str:
    decision = model.on(case.hardware._replace(**changes)).decide(case.translation, case.granule)
    if decision.ending == "GpcException":
        return f"{decision.fault} at level {decision.level}"
    return decision.verdict if decision.ending == "Stage1Abort" else decision.ending


def _case_of(model: Model, function: str, vector: Vector) -> _Case:
    """Whichever function a vector is for, it becomes one whole access."""
    given: dict[str, Any] = vector.input
    if function == "gpc":
        if not model.call("can_issue", given["state"], given["pas"]):
            raise qemu.Unfit("its state cannot issue its address space")
        translation = issuing(given["state"], given["pas"])
        granule = GpcQuery(**fields_of(given, "query"))
    elif function == "stage1":
        translation, granule = Stage1Query(**fields_of(given, "query")), GpcQuery(gpccr=0)
    else:
        translation = Stage1Query(**fields_of(given, "translation"))
        granule = GpcQuery(**fields_of(given, "granule"))
    hardware = Hardware(**fields_of(given, "hardware"))
    return _Case(f"{function} {vector.name}", hardware, translation, granule)


def _features() -> dict[str, Any]:
    [[pfr0, mmfr0, mmfr3, mmfr4]] = qemu.run([])
    rme = pfr0 >> 52 & 0xF
    if rme < 3 or not mmfr3 >> 8 & 0xF:
        raise Undecided(f"this QEMU lacks GPC3 or PIE; {aarch64.QEMU.cure}")
    return {
        "pa_bits": _PA_BITS[mmfr0 & 7],
        "gpc2": True,
        "gpc3": True,
        "gdi": bool(mmfr4 >> 28 & 0xF),
        "secure_el2": bool(pfr0 >> 36 & 0xF),
    }


def _staged(model: Model, case: _Case, features: dict[str, Any]) -> tuple[qemu.Experiment, Flat]:
    own = model.on(case.hardware)
    page = own.stage1(case.translation)
    walk = own.gpc(case.granule, page.state, page.pas)
    on_qemu = model.on(case.hardware._replace(**features))
    if (on_qemu.stage1(case.translation), on_qemu.gpc(case.granule, page.state, page.pas)) != (
        page,
        walk,
    ):
        raise qemu.Unfit("it needs other features than QEMU has")
    *_, wide, _, overlays, el0_overlays, _, _ = model.call("controls_of", case.translation)
    if overlays or el0_overlays or wide:
        raise qemu.Unfit("QEMU has neither POE nor 128-bit descriptors")
    if page.state == "Realm" and case.translation.access.startswith("Gcs"):
        raise qemu.Unfit("QEMU 11.1 fails an assertion on a GCS access in the Realm state")
    if case.granule.gpccr >> 20 & 0xF not in _LEVEL0_BITS:
        raise qemu.Unfit("L0GPTSZ is read-only, and so never reserved")
    experiment = qemu.staged(case.translation, page, case.granule, walk)
    if not walk.reads and not walk.passes:
        # Empty memory would give a walk fault too. An open Block shows a QEMU that walks on.
        base = own.call("level0_base", case.hardware, case.granule.gptbr)
        entry = own.call("level0_address", case.granule.gpccr, base, case.granule.pa)
        if qemu.is_free(entry):
            experiment.writes[entry] = block(GPIS["any"])
    facts: Flat = {
        "rule": walk.rule,
        "gpi": walk.gpi,
        "access": case.translation.access,
        "state": page.state,
        "pas": page.pas,
        "gptbr_has_res0": bool(case.granule.gptbr >> 44),
    }
    return experiment, facts


def _vectors(model: Model) -> Iterator[tuple[str, Vector]]:
    for stored in current_vectors(model.compiled.source):
        yield from ((stored.function, vector) for vector in stored.all)


def compare(model: Model, listed: list[Difference] | None = None) -> ArchResult:
    comparison = Comparison("qemu", listed)
    features = _features()
    by_size: dict[int, list[tuple[_Case, qemu.Experiment, Flat]]] = defaultdict(list)
    for function, vector in _vectors(model):
        try:
            case = _case_of(model, function, vector)
            experiment, facts = _staged(model, case, features)
            by_size[_LEVEL0_BITS[case.granule.gpccr >> 20 & 0xF]].append((case, experiment, facts))
        except qemu.Unfit as reason:
            comparison.skip(str(reason))
    hardware = Hardware()._replace(**features)
    for size, batch in by_size.items():
        _, *rows = qemu.run([experiment for _, experiment, _ in batch], size)
        for (case, _, facts), (syndrome, gpccr, gpcbw) in zip(batch, rows, strict=True):
            lost = {
                "GPCCR_EL3": model.call("implemented_gpccr", hardware, case.granule.gpccr) & ~gpccr,
                "GPCBW_EL3": case.granule.gpcbw & _GPCBW_FIELDS & ~gpcbw,
            }
            unwritten = [
                f"{name} bits {bits:#x} not writable" for name, bits in lost.items() if bits
            ]
            observed = ", ".join(unwritten) or observation(syndrome)
            predict = functools.partial(_prediction, model, case)
            comparison.record(case.name, predict({}), observed, facts, predict)
    return comparison.result(qemu=programs.version_of(*aarch64.qemu()))
