"""A Host that also carries a device's messages, and a Realm that passes on its nonces."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from realmcheck.design.suite import Conversation
from realmcheck.designs.rmm2 import plans
from realmcheck.designs.rmm2.host import Host
from realmcheck.designs.rmm2.stock import Stock
from realmcheck.formats.log import WORD_MASK, Event, Header

# Those on a channel have the arguments of its COMMUNICATE, less the page, as their words.
Directive: TypeAlias = Literal[
    # One COMMUNICATE, with the device's answer if that has come.
    "communicate",
    # One that says that the device has failed, or brings the device's refusal.
    "fail",
    "refuse",
    # The request that is out goes to the device.
    "carry",
    # Both in turn, until the operation is over.
    "converse",
    # The same for the two PDEVs of a stream.
    "converse both",
    # The endpoint, the page for PDEV_STREAM_CONNECT, and the root port.
    "connect",
    # The endpoint whose handle is meant, a function id, and the call's first two arguments.
    "on stream",
    # The same, and a last word that is added to the handle.
    "off stream",
    # A CPU, a slot, and where VDEV_GET_INFO has written. The slot keeps the nonces.
    "learn",
    # A CPU, a slot, which nonces to spoil as a mask, and the registers before the nonces.
    "consent",
]
NONCES = ("info_lock", "info_measurements", "info_report")
P384_KEY = {"key_len": 97, "metadata_len": 0, "key_algorithm": 2}
_CLOSING = ("PDEV_ABORT", "VDEV_ABORT", "VDEV_DESTROY")
# The registers that name the objects whose channels a command opens or closes.
_CHANNELS = {
    **dict.fromkeys(("PDEV_CREATE", "PDEV_SET_PUBKEY", "PDEV_STOP", "PDEV_ABORT"), (1,)),
    **{f"PDEV_STREAM_{name}": (1, 2) for name in ("DISCONNECT", "KEY_REFRESH", "KEY_PURGE")},
    **{f"VDEV_{name}": (3,) for name in ("CREATE", "LOCK", "START", "UNLOCK", "ABORT", "DESTROY")},
    **{f"VDEV_GET_{name}": (3,) for name in ("MEASUREMENTS", "INTERFACE_REPORT")},
}
_NOTHING, _RESPONSE, _ERROR = range(3)
_GOES_ON = 0x5F
_REFUSED = 0x200
_MOST_ROUNDS = 10
_NO_HANDLE = 0xBAD


def directive(name: Directive, *words: int) -> Event:
    return plans.event(event="agent", name=name, x=tuple(word & WORD_MASK for word in words))


@dataclass
class _Channel:
    # Whether an operation is under way, as far as the Host has seen.
    is_open: bool = False
    request: int | None = None
    answer: int | None = None


class DeviceHost(Host):
    def __init__(self, header: Header, conversation: Conversation, stock: Stock) -> None:
        super().__init__(header, conversation, stock)
        self._channels: dict[int, _Channel] = defaultdict(_Channel)
        self._handles: dict[int, int] = {}
        self._nonces: dict[int, list[int]] = defaultdict(lambda: [0] * len(NONCES))
        self._pages = range(0)
        self._written: dict[int, int] = {}

    def play(self, stimulus: Event) -> None:
        if stimulus.event == "agent" and stimulus.name in get_args(Directive):
            self._obey(str(stimulus.name), stimulus.x)
        else:
            super().play(stimulus)

    def complete(self, command: Event) -> tuple[int, ...]:
        results, name = super().complete(command), self._name_of(command)
        if results[:1] == (0,) and name in _CHANNELS:
            for register in _CHANNELS[name]:
                self._channels[command.register(register)] = _Channel(name not in _CLOSING)
        return results

    def _obey(self, name: str, x: Sequence[int]) -> None:
        match name:
            case "communicate":
                self._communicate(x)
            case "fail":
                self._communicate(x, _ERROR)
            case "refuse":
                channel = self._channels[x[-1]]
                channel.answer = (channel.request or 0) | _REFUSED
                self._communicate(x)
            case "carry":
                self._carry(x)
            case "converse":
                self._converse([x])
            case "converse both":
                self._converse([x[1:], x[:1]])
            case "connect":
                results = self.complete(self._call("PDEV_STREAM_CONNECT", x[1]))
                if results[:1] == (0,):
                    self._handles[x[0]] = results[1]
                    self._channels |= {pdev: _Channel(is_open=True) for pdev in (x[0], x[2])}
            case "on stream" | "off stream":
                handle = (self._handles.get(x[0], _NO_HANDLE) + sum(x[4:])) & WORD_MASK
                self.complete(plans.event(event="call", cpu=0, x=(*x[1:4], handle)))
            case "learn":
                self._learn(*x)
            case "consent":
                spoilt = (word ^ (x[2] >> n & 1) << 32 for n, word in enumerate(self._nonces[x[1]]))
                self._talk.tell(plans.event(event="realm_call", cpu=x[0], x=(*x[3:], *spoilt)))

    def _value_of(self, **keys: object) -> int | None:
        stimulus = plans.event(**keys)
        if self._is_blind:
            self._talk.tell(stimulus)
            return None
        events = self._talk.ask(stimulus)
        return events[0].value if events else None

    def _learn(self, cpu: int, slot: int, info: int) -> None:
        places = (info + self._table.offsets[name] for name in NONCES)
        self._nonces[slot] = [
            self._value_of(event="realm_read", cpu=cpu, ipa=place) or 0 for place in places
        ]

    def _put(self, address: int, word: int) -> None:
        if self._written.get(address, 0) != word:
            self._written[address] = word
            self._talk.tell(plans.event(event="write", pa=address, value=word))

    def _communicate(self, objects: Sequence[int], status: int | None = None) -> bool:
        """Whether the operation goes on."""
        self._pages = self._pages or self._stock.take(3)
        page, request, response = self._pages
        channel, offsets = self._channels[objects[-1]], self._table.offsets
        if status is None:
            status = _NOTHING if channel.answer is None else _RESPONSE
        self._put(response, channel.answer or 0)
        fields = {"comm_status": status, "request": request, "response": response}
        for name, word in (fields | {"response_len": 8 * (status == _RESPONSE)}).items():
            self._put(page + offsets[name], word)
        name = "PDEV_COMMUNICATE" if len(objects) == 1 else "VDEV_COMMUNICATE"
        results = self._answer(self._call(name, *objects, page), tries=1)
        if results[:1] != (0,):
            return results[:1] == (self._statuses["BUSY"],)
        channel.answer = None
        flags = self._value_of(event="read", pa=page + offsets["comm_flags"]) or 0
        if self._table.extracted(flags, "sends"):
            # Only the judge needs the length.
            self._talk.tell(plans.event(event="read", pa=page + offsets["request_len"]))
            channel.request = self._value_of(event="read", pa=request)
        if status == _ERROR or not flags & _GOES_ON:
            self._channels[objects[-1]] = _Channel()
        return self._channels[objects[-1]].is_open

    def _carry(self, objects: Sequence[int]) -> None:
        channel = self._channels[objects[-1]]
        if channel.request is not None:
            message = (channel.request,)
            channel.answer = self._value_of(event="agent", name="device_message", x=message)
            channel.request = None

    def _converse(self, parties: list[Sequence[int]]) -> None:
        for _ in range(_MOST_ROUNDS):
            for objects in parties[:]:
                self._carry(objects)
                if not (self._channels[objects[-1]].is_open and self._communicate(objects)):
                    parties.remove(objects)


def react(plan: Sequence[Event], header: Header, conversation: Conversation) -> None:
    host = DeviceHost(header, conversation, Stock(header, plan))
    for stimulus in plan:
        host.play(stimulus)
    host.sweep()
