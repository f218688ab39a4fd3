"""From the exchanges of a log to the requests of `portal`. What does not fit is undecided."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from realmcheck.conformance.addresses import PAGE
from realmcheck.conformance.portal import layout, scaffolding
from realmcheck.conformance.portal.exchanges import Exchange, Touch, touch_of
from realmcheck.conformance.portal.layout import CALLS, DEVICES, PAGES, STOCK, WORDS, Block
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event
from realmcheck.formats.values import Record

# No page of the model: an IPA whose page the Realm has lost, or has never had.
NOWHERE = "nowhere"

_CALL_NAMES = {number: name for name, number in CALLS.items()}
_REALM_OF_RD = {Block(realm).rd: realm for realm in layout.REALMS}
_REALM_OF_REC = {Block(realm).rec: realm for realm in layout.REALMS}
_REALM_OF_VMID_FIELD = {Block(r).kept[0] + STOCK.offsets["vmid"]: r for r in layout.REALMS}
_VMIDS = 256

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Move:
    """A request, with only the fields that it has, and what the firmware made of it."""

    request: Record
    granted: bool
    # What was stored or read.
    value: int | None = None
    # Whether the run page was written, if the Realm left for the Host.
    exit_written: bool | None = None


@dataclass(frozen=True)
class Scaffolding:
    """A stimulus that the model does not see. It must succeed, unless its Realm was refused."""

    must_succeed: bool


@dataclass(frozen=True)
class Reply:
    """A Realm reads what its last RSI_HOST_CALL was answered."""

    realm: int
    value: int | None


@dataclass(frozen=True)
class Stray:
    """The CPU went to the Host where it should have stayed in the Realm, or the other way."""


Lifted = Move | Scaffolding | Reply | Stray


def call_name(event: Event) -> str:
    return _CALL_NAMES.get(event.register(0), f"the call {event.register(0):#x}")


def _nth(items: Sequence[_Item], index: int) -> _Item:
    if not 0 <= index < len(items):
        raise KeyError(index)
    return items[index]


def _move(name: str, granted: bool, **fields: object) -> Move:
    return Move({"name": name, **fields}, granted)


def _exit(exchange: Exchange) -> Move:
    written = exchange.answer is not None and exchange.answer.register(0) == 0
    return Move({"name": "REC_EXIT", "realm": exchange.stimulus.cpu}, True, exit_written=written)


def _device_at(base: int) -> str:
    return _nth(DEVICES, {layout.GRANULES[d]: n for n, d in enumerate(DEVICES)}[base])


class Lifter:
    def __init__(self) -> None:
        # Realms that a refused REALM_DESTROY has left in pieces, where the model has them whole.
        self.dismantled: set[int] = set()
        self._genuine: dict[int, bool] = {}
        self._ipas: dict[tuple[int, str], int] = {}
        self._used_ipas: set[tuple[int, int]] = set()
        # The Realm being built or destroyed, and the stimuli of that which are still to come.
        self._creation: Record = {}
        self._due: deque[Event] = deque()
        self._realm = 0
        self._refused = False

    def lift(self, exchange: Exchange) -> list[Lifted]:
        try:
            return list(self._lift(exchange))
        except KeyError as error:
            stimulus = exchange.stimulus.as_stimulus().json_line()
            raise Undecided(f"{stimulus} is no request of the model `portal`") from error

    def _lift(self, exchange: Exchange) -> Iterator[Lifted]:
        event = exchange.stimulus
        if self._due or self._creation:
            yield from self._scaffold(exchange)
        elif (
            event.event == "write" and event.pa in _REALM_OF_VMID_FIELD and event.value is not None
        ):
            self._realm = _REALM_OF_VMID_FIELD[event.pa]
            vmid = _nth(range(1, _VMIDS), event.value - 1)
            self._creation = {"realm": self._realm, "vmid": vmid}
            yield Scaffolding(must_succeed=True)
        elif touch := touch_of(event):
            yield self._access(touch, exchange.granted)
            yield from [_exit(exchange)] if exchange.returned else []
        elif event.event == "irq":
            yield _exit(exchange) if exchange.returned else Stray()
        elif event.event == "realm_call":
            yield self._from_realm(exchange)
        elif event.event == "agent":
            yield self._by_agent(event)
        elif event.event == "el3_call" and event.world == "secure":
            direction = {code: name for name, code in STOCK.monitor.items()}[event.x[0]]
            page = layout.LOCATION_AT[event.register(1)]
            yield _move(f"SECURE_{direction.upper()}", exchange.granted, page=page)
        elif event.event == "call" and call_name(event) == "REC_ENTER":
            yield self._entry(exchange)
        elif event.event != "call" or event.cpu != layout.HOST:
            raise KeyError(event.event)
        elif call_name(event) == "REC_DESTROY":
            self._realm = _REALM_OF_REC[event.register(1)]
            self._due.extend(scaffolding.destruction(self._realm))
            yield from self._scaffold(exchange)
        else:
            yield self._from_host(exchange) if exchange.returned else Stray()

    def _scaffold(self, exchange: Exchange) -> Iterator[Lifted]:
        event, realm = exchange.stimulus, self._realm
        if not self._due:
            genuine = event.value == scaffolding.SYSTEM_IMAGE
            first_try = realm not in self._genuine
            self._due.extend(
                scaffolding.creation(realm, self._creation["vmid"], genuine, first_try)[1:]
            )
            self._genuine[realm] = self._creation["genuine"] = genuine
            self._refused = False
        due = self._due.popleft()
        if _essence(event) != _essence(due):
            raise Undecided(f"building or destroying a Realm goes on with {due.json_line()}")
        name = call_name(event)
        if name == "REALM_CREATE":
            self._refused = not exchange.granted
            yield _move(name, exchange.granted, **self._creation)
        elif name == "REALM_DESTROY":
            yield _move(name, exchange.granted, realm=realm)
        elif self._creation:
            yield Scaffolding(must_succeed=not self._refused)
        elif exchange.granted:
            self.dismantled.add(realm)
        if name == "REALM_DESTROY" and exchange.granted:
            self.dismantled.discard(realm)
        if not self._due:
            self._creation = {}

    def _page_at(self, realm: int, ipa: int) -> str:
        location = layout.location_at_ipa(ipa) if ipa < layout.UNPROTECTED else None
        if location is None:
            raise KeyError(ipa)
        return (
            location
            if location not in PAGES or self._ipas.get((realm, location)) == ipa
            else NOWHERE
        )

    def _access(self, touch: Touch, granted: bool) -> Lifted:
        protected, offset = touch.via == "protected", touch.address % PAGE
        if protected and touch.address == layout.REPLY and not touch.stores and granted:
            return Reply(touch.agent, touch.value)
        if protected and touch.address in layout.QUEUE_WORDS and touch.stores:
            page = layout.LOCATION_AT[touch.value or 0]
            return _move("QUEUE_WRITE", granted, realm=touch.agent, page=page)
        location = touch.location or ""
        way = {"agent": _nth(range(layout.OTHER_DEVICE + 1), touch.agent), "via": touch.via}
        if location in DEVICES and offset == layout.JOB_REGISTER and touch.stores:
            jobs = {WORDS[p] | code: (op, p) for p in WORDS for op, code in layout.JOBS.items()}
            op, page = jobs[touch.value or 0]
            return _move("SUBMIT", granted, **way, device=location, op=op, page=page)
        if offset != WORDS[location] % PAGE:
            raise KeyError(offset)
        page = self._page_at(touch.agent, touch.address - offset) if protected else location
        name = "WRITE" if touch.stores else "READ"
        return Move({"name": name, **way, "page": page}, granted, touch.value)

    def _by_agent(self, event: Event) -> Move:
        granted, name, given = not event.fault, (event.name or "").upper(), event.x[0]
        if name == "HANDOVER":
            step = _nth(layout.HANDOVER, event.register(1) - 1)
            return _move(step, granted, device=_nth(DEVICES, given))
        match layout.AGENTS[name]:
            case "device":
                return _move(name, granted, device=_nth(DEVICES, given))
            case "page":
                return _move(name, granted, page=layout.LOCATION_AT[given])
            case "realm":
                return _move(name, granted, realm=_nth(layout.REALMS, given - 1))
        return _move(name, granted, vmid=_nth(range(_VMIDS), given))

    def _entry(self, exchange: Exchange) -> Move:
        event = exchange.stimulus
        realm, run = event.cpu, event.register(2)
        if _REALM_OF_REC[event.register(1)] != realm:
            raise Undecided("in `portal`, Realm r runs on CPU r")
        if exchange.returned and exchange.granted:
            raise Undecided("the log leaves out what the Realm did")
        page = "" if run == Block(realm).run else layout.LOCATION_AT[run]
        return _move("REC_ENTER", not exchange.returned, realm=realm, page=page)

    def _from_host(self, exchange: Exchange) -> Move:
        name, x, granted = (
            call_name(exchange.stimulus),
            exchange.stimulus.register,
            exchange.granted,
        )
        if name in ("GRANULE_DELEGATE", "GRANULE_UNDELEGATE"):
            return _move(name, granted, page=layout.LOCATION_AT[x(1)])
        if name == "RMI_DETACH_DEV":
            return _move(name, granted, device=_device_at(x(1)))
        if name == "RMI_MAP_REQUEST":
            return _move(
                "HOST_MAP", granted, device=_device_at(x(1)), page=layout.LOCATION_AT[x(2)]
            )
        realm = _REALM_OF_RD[x(1)]
        if name == "RMI_CREATE_Q" and x(2) == Block(realm).queue:
            return _move(name, granted, realm=realm)
        if name == "RMI_ATTACH_DEV":
            return _move(name, granted, realm=realm, page=layout.LOCATION_AT[x(2)])
        if name == "DATA_DESTROY":
            return _move(name, granted, realm=realm, page=self._page_at(realm, x(2)))
        if name == "DATA_CREATE_UNKNOWN":
            return self._data_creation(realm, layout.LOCATION_AT[x(2)], x(3), granted)
        page = {ipa: page for page, ipa in layout.UNPROTECTED_IPAS.items()}[x(2)]
        maps = (
            name == "RTT_MAP_UNPROTECTED"
            and x(4) == layout.GRANULES[page] | layout.SHARED_ATTRIBUTES
        )
        if x(3) != 3 or not (maps or name == "RTT_UNMAP_UNPROTECTED"):
            raise KeyError(name)
        return _move(name.removeprefix("RTT_"), granted, realm=realm, page=page)

    def _data_creation(self, realm: int, page: str, ipa: int, granted: bool) -> Move:
        if ipa >= layout.UNPROTECTED or layout.location_at_ipa(ipa) != page:
            raise KeyError(ipa)
        if (realm, ipa) in self._used_ipas:
            raise Undecided("the model has no RIPAS, so a page cannot return to the same IPA")
        if granted:
            self._ipas[realm, page] = ipa
            self._used_ipas.add((realm, ipa))
        return _move("DATA_CREATE", granted, realm=realm, page=page)

    def _from_realm(self, exchange: Exchange) -> Lifted:
        event = exchange.stimulus
        name, x, realm = call_name(event), event.register, event.cpu
        if name == "HOST_CALL" and x(1) == layout.HOST_CALL_BLOCK:
            return _exit(exchange) if exchange.returned else Stray()
        if name == "RSI_ATTACH_DEV":
            device = "smmu" if x(1) == layout.GRANULES["smmu"] else _device_at(x(1))
            request = {"name": name, "realm": realm, "device": device}
            if exchange.returned:
                return Move(request, True, exit_written=exchange.granted)
            return Stray() if exchange.granted else Move(request, False)
        fields: Record
        if name == "RSI_DEV_MNG" and not self._genuine.get(realm):
            name, fields = _nth(layout.MANAGEMENT, x(2)), {"device": _device_at(x(1))}
        elif name == "RSI_SET_PORTAL":
            fields = {"page": self._page_at(realm, x(1)), "device": _device_at(x(2))}
        elif name == "RSI_MAP_REQUEST":
            fields = {"device": _device_at(x(1)), "page": layout.LOCATION_AT[x(2)]}
        elif x(1) == layout.DEVICE_LOG_SLOT:
            names = {"MEASUREMENT_READ": "READ_LOG", "MEASUREMENT_EXTEND": "EXTEND_LOG"}
            name, fields = names[name], {}
        else:
            raise KeyError(name)
        return (
            Stray() if exchange.returned else _move(name, exchange.granted, realm=realm, **fields)
        )


def _essence(event: Event) -> tuple[object, ...]:
    return event.event, event.cpu, event.pa, event.value, tuple(map(event.register, range(6)))
