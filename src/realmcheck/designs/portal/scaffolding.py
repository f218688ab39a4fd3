"""The stock calls behind the model's REALM_CREATE and REALM_DESTROY, for lowering and lifting."""

import functools
from collections import deque

from realmcheck.designs.portal.layout import (
    CHIP,
    HOST,
    IMAGE,
    IPA_BITS,
    RAM,
    REALMS,
    UNPROTECTED,
    VMIDS,
    delegated,
    kept,
)
from realmcheck.designs.rmi.table import interface
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event
from realmcheck.formats.values import Record

# The first word of a Realm's one measured page. The System Realm's is in system_realm.h.
SYSTEM_IMAGE, TENANT_IMAGE = 0x4D45_5453_5953, 0x544E_414E_4554

# The IPA and level of each table under the root.
_TABLES = [(CHIP >> 30 << 30, 2), (CHIP, 3), (UNPROTECTED, 2), (UNPROTECTED, 3)]


def host_call(name: str, *arguments: int) -> Event:
    return Event(event="call", cpu=HOST, x=(interface().commands[name].id, *arguments))


def _write(pa: int, value: int) -> Event:
    return Event(event="write", pa=pa, value=value)


def _fields(granule: int, **values: int) -> list[Event]:
    return [_write(granule + interface().offsets[name], value) for name, value in values.items()]


@functools.cache
def creation(realm: int, vmid: int, genuine: bool, first_try: bool) -> tuple[Event, ...]:
    """Builds and activates a Realm with one REC. Its first two stimuli say which Realm that is."""
    rd, rec, image, _, root, *others = delegated(realm)
    tables, aux = others[: len(_TABLES)], others[len(_TABLES) :]
    realm_params, rec_params, source, _ = kept(realm)
    once = [
        *(host_call("GRANULE_DELEGATE", granule) for granule in delegated(realm)),
        *_fields(realm_params, s2sz=IPA_BITS, num_bps=1, num_wps=1),
        *_fields(realm_params, rtt_base=root, rtt_level_start=1, rtt_num_start=1),
        *_fields(rec_params, rec_flags=1, pc=IMAGE, num_aux=len(aux)),
        *(_write(rec_params + interface().offsets["aux"] + 8 * n, pa) for n, pa in enumerate(aux)),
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
    rd, rec, *_ = delegated(realm)
    return (
        host_call("REC_DESTROY", rec),
        host_call("DATA_DESTROY", rd, IMAGE),
        *(host_call("RTT_DESTROY", rd, *at) for at in reversed(_TABLES)),
        host_call("REALM_DESTROY", rd),
    )


class Sequencer:
    """Follows a log through the building and destruction of Realms."""

    def __init__(self) -> None:
        self._vmid_fields = {kept(r)[0] + interface().offsets["vmid"]: r for r in REALMS}
        self._destructions = {_essence(destruction(r)[0]): r for r in REALMS}
        self._built: set[int] = set()
        self._due: deque[Event] = deque()
        # The request under way, and what a stimulus on the way to it counts as.
        self._request: Record = {}
        self._part = ""

    def request_of(self, event: Event) -> Record | None:
        """None for a stimulus that is no part of either."""
        if self._part == "PREPARE" and "genuine" not in self._request:
            realm, genuine = self._request["realm"], event.value == SYSTEM_IMAGE
            self._due += creation(realm, self._request["vmid"], genuine, realm not in self._built)[
                1:
            ]
            self._request["genuine"] = genuine
            self._built.add(realm)
        elif not self._due:
            if event.event == "write" and event.pa in self._vmid_fields and event.value in VMIDS:
                self._request = {"realm": self._vmid_fields[event.pa], "vmid": event.value}
                self._part = "PREPARE"
                return {"name": self._part}
            if not (realm := self._destructions.get(_essence(event), 0)):
                return None
            self._request, self._part = {"realm": realm}, "DISMANTLE"
            self._due += destruction(realm)
        if _essence(event) != _essence(due := self._due.popleft()):
            raise Undecided(f"building or destroying a Realm goes on with {due.json_line()}")
        name = interface().command_name("host", event.register(0))
        self._part = "FURNISH" if name == "REALM_CREATE" else self._part
        is_request = name in ("REALM_CREATE", "REALM_DESTROY")
        return {"name": name if is_request else self._part} | self._request


def _essence(event: Event) -> tuple[object, ...]:
    return event.event, event.cpu, event.pa, event.value, tuple(map(event.register, range(6)))
