"""The stock calls behind the model's REALM_CREATE and REALM_DESTROY, for lowering and lifting."""

import functools

from realmcheck.conformance.portal.layout import (
    CALLS,
    CHIP,
    HOST,
    IMAGE,
    IPA_BITS,
    RAM,
    STOCK,
    UNPROTECTED,
    Block,
)
from realmcheck.formats.log import Event

# The first word of a Realm's one measured page. The System Realm's is in system_realm.h.
SYSTEM_IMAGE, TENANT_IMAGE = 0x4D45_5453_5953, 0x544E_414E_4554

# The IPA and level of each table under the root.
_TABLES = [(CHIP >> 30 << 30, 2), (CHIP, 3), (UNPROTECTED, 2), (UNPROTECTED, 3)]


def host_call(name: str, *arguments: int, cpu: int = HOST) -> Event:
    return Event(event="call", cpu=cpu, x=(CALLS[name], *arguments))


def _write(pa: int, value: int) -> Event:
    return Event(event="write", pa=pa, value=value)


def _fields(granule: int, **values: int) -> list[Event]:
    return [_write(granule + STOCK.offsets[name], value) for name, value in values.items()]


@functools.cache
def creation(realm: int, vmid: int, genuine: bool, first_try: bool) -> tuple[Event, ...]:
    """Builds and activates a Realm with one REC. Its first two stimuli say which Realm that is."""
    block = Block(realm)
    rd, rec, image, _, root, *others = block.delegated
    tables, aux = others[: len(_TABLES)], others[len(_TABLES) :]
    realm_params, rec_params, source, _ = block.kept
    once = [
        *(host_call("GRANULE_DELEGATE", granule) for granule in block.delegated),
        *_fields(realm_params, s2sz=IPA_BITS, num_bps=1, num_wps=1),
        *_fields(realm_params, rtt_base=root, rtt_level_start=1, rtt_num_start=1),
        *_fields(rec_params, rec_flags=1, pc=IMAGE, num_aux=len(aux)),
        *(_write(rec_params + STOCK.offsets["aux"] + 8 * n, pa) for n, pa in enumerate(aux)),
    ]
    return (
        *_fields(realm_params, vmid=vmid),
        _write(source, SYSTEM_IMAGE if genuine else TENANT_IMAGE),
        *(once if first_try else []),
        host_call("REALM_CREATE", rd, realm_params),
        *(host_call("RTT_CREATE", rd, t, *at) for t, at in zip(tables, _TABLES, strict=True)),
        host_call("RTT_INIT_RIPAS", rd, RAM.start, RAM.stop),
        host_call("DATA_CREATE", rd, image, IMAGE, source, 1),
        host_call("REC_CREATE", rd, rec, rec_params),
        host_call("REALM_ACTIVATE", rd),
    )


@functools.cache
def destruction(realm: int) -> tuple[Event, ...]:
    """The stock RMM destroys only an empty Realm, so a refusal comes too late to leave it whole."""
    block = Block(realm)
    return (
        host_call("REC_DESTROY", block.rec),
        host_call("DATA_DESTROY", block.rd, IMAGE),
        *(host_call("RTT_DESTROY", block.rd, *at) for at in reversed(_TABLES)),
        host_call("REALM_DESTROY", block.rd),
    )
