"""What a Host, a Realm and a device can do to the first VDEV and its PDEVs, each as a step."""

import functools
from dataclasses import replace

from realmcheck.designs.devices.drills.scene import INFO, REGISTERS, Bench, Step, Vdev
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.plans import NO_ADDRESSES

OPERATIONS = ("CREATE", "LOCK", "GET_MEASUREMENTS", "GET_INTERFACE_REPORT", "START", "UNLOCK")
REALM_CALLS = ("GET_INFO", "VALIDATE_MAPPING", "DMA_ENABLE", "DMA_DISABLE")
STREAM_CALLS = ("DISCONNECT", "KEY_REFRESH", "KEY_PURGE", "COMPLETE")


def _begin(name: str, bench: Bench) -> None:
    bench.begin(name, bench.own)


def _request(name: str, bench: Bench) -> None:
    bench.request(bench.own, name, in_full=True)


def _on_stream(name: str, bench: Bench) -> None:
    bench.on_stream(name, bench.endpoint)


def _on_pdev(name: str, which: str, bench: Bench) -> None:
    pdev = getattr(bench, which)
    if name == "COMMUNICATE":
        bench.tell("communicate", pdev)
    elif name == "SET_PUBKEY":
        bench.call("PDEV_SET_PUBKEY", pdev, bench.key_params())
    else:
        bench.call(f"PDEV_{name}", pdev, *([bench.pdev_params(pdev)] if name == "CREATE" else []))


def _end_realm(bench: Bench) -> None:
    guest = bench.a
    bench.call("REALM_TERMINATE", guest.rd)
    bench.call("REC_DESTROY", guest.rec)
    bench.unmap(guest)
    bench.call("RTT_DATA_UNMAP", guest.rd, 0, REGISTERS, NO_ADDRESSES, 0)
    for level in (3, 2):
        bench.call("RTT_DESTROY", guest.rd, 0, level)
    bench.call("REALM_DESTROY", guest.rd)


OF_VDEV: dict[str, Step] = {
    **{name: functools.partial(_begin, name) for name in (*OPERATIONS, "ABORT", "DESTROY")},
    "communicate": lambda bench: bench.tell("communicate", *bench.own.objects),
    "fail": lambda bench: bench.tell("fail", *bench.own.objects),
    "refuse": lambda bench: bench.tell("refuse", *bench.own.objects),
    "complete": lambda bench: bench.name(bench.own),
    "map": lambda bench: bench.map(bench.own),
    "unmap": lambda bench: bench.unmap(bench.a),
    "validate": lambda bench: bench.validate(bench.a),
    "reset": lambda bench: bench.act("function_reset", bench.own.function),
    "take info page": lambda bench: bench.call(
        "RTT_DATA_UNMAP", bench.a.rd, INFO, INFO + PAGE, NO_ADDRESSES, 0
    ),
    "undelegate": lambda bench: bench.call(
        "GRANULE_RANGE_UNDELEGATE", bench.own.base, bench.own.base + PAGE
    ),
    "end realm": _end_realm,
    "sibling": lambda bench: bench.do(bench.other, "CREATE", "LOCK"),
}
OF_REALM: dict[str, Step] = {name: functools.partial(_request, name) for name in REALM_CALLS}
OF_PDEVS: dict[str, Step] = {
    **{
        f"{name} {which}": functools.partial(_on_pdev, name, which)
        for name in ("CREATE", "COMMUNICATE", "SET_PUBKEY", "ABORT", "STOP", "DESTROY")
        for which in ("endpoint", "port")
    },
    "delegate": lambda bench: bench.call(
        "GRANULE_RANGE_DELEGATE", bench.own.base, bench.own.base + PAGE
    ),
    "fail endpoint": lambda bench: bench.tell("fail", bench.endpoint),
    "connect": lambda bench: bench.begin_connecting(bench.endpoint),
    **{f"stream {name}": functools.partial(_on_stream, name) for name in STREAM_CALLS},
}
OF_SMMU: dict[str, Step] = {
    "activate smmu": lambda bench: bench.call("PSMMU_ACTIVATE", bench.smmu, bench.give()),
    "deactivate smmu": lambda bench: bench.call("PSMMU_DEACTIVATE", bench.smmu),
    "create table": lambda bench: bench.stream_table("CREATE", bench.own.function),
    "destroy table": lambda bench: bench.stream_table("DESTROY", bench.own.function),
}


def fail(bench: Bench, vdev: Vdev) -> None:
    """Puts a VDEV into ERROR, whether or not an operation is under way."""
    bench.begin("GET_MEASUREMENTS", vdev)
    bench.begin("ABORT", vdev)


def unlock(bench: Bench) -> None:
    bench.tell("converse", *bench.own.objects)
    bench.unmap(bench.a)
    bench.do(bench.own, "UNLOCK")


def _relock(bench: Bench) -> None:
    unlock(bench)
    bench.do(bench.own, "LOCK", "START")
    bench.map(bench.own)


def _abandon(bench: Bench) -> None:
    fail(bench, bench.own)
    bench.begin("DESTROY", bench.own)


def _destroy(bench: Bench) -> None:
    unlock(bench)
    bench.begin("DESTROY", bench.own)


def _replace(change: str, bench: Bench) -> None:
    twin = {
        "same": bench.own,
        "other realm": bench.handed_to(bench.b),
        "other name": replace(bench.own, name=bench.own.name + 1),
        "other function": replace(bench.other, guest=bench.a, at=bench.own.at),
        "other granule": replace(bench.own, at=bench.spares[0]),
    }[change]
    _destroy(bench)
    bench.do(twin, "CREATE", "LOCK", "START")
    bench.map(twin)
    if change == "other realm":
        bench.request(twin, "GET_INFO", "DMA_ENABLE")


def _unlock_then_map(bench: Bench) -> None:
    bench.unmap(bench.a)
    bench.begin("UNLOCK", bench.own)
    bench.map(bench.own)


# Several calls that go together.
SEQUENCES: dict[str, Step] = {
    "unlock fully": unlock,
    "begin to unlock": _unlock_then_map,
    "relock": _relock,
    "measure again": lambda bench: bench.do(bench.own, "GET_MEASUREMENTS"),
    "report again": lambda bench: bench.do(bench.own, "GET_INTERFACE_REPORT"),
    "put in error": lambda bench: fail(bench, bench.own),
    "abandon": _abandon,
    "destroy fully": _destroy,
    **{
        f"replace {change}": functools.partial(_replace, change)
        for change in ("same", "other realm", "other name", "other function", "other granule")
    },
}
