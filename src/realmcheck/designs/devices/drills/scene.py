"""Two Realms and a device, and the honest steps of a Host and a Realm with them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from realmcheck.designs.devices.host import P384_KEY, Directive, directive
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm2.bus import STREAM_TABLE_SIZE
from realmcheck.designs.rmm2.drills.scene import REALMS_CPU, Stage
from realmcheck.designs.rmm2.plans import NO_ADDRESSES, ONE_DESCRIPTOR
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event, Header

Step: TypeAlias = Callable[["Bench"], object]

# A Realm's pages: one with its secret, one for VDEV_GET_INFO, and RAM that the Host has not mapped.
SECRET, INFO, ABSENT = 0, PAGE, 2 * PAGE
# Where it has a device's registers, and how many pages those are.
REGISTERS, REGISTER_PAGES = 16 * PAGE, 2
# Of each function of the first device.
DELEGATED_PAGES = 4
INFO_WORDS = 64
NAME = 7
_FUNCTIONS = 4
_EXIT_FIELDS = ("exit_reason", "vdev_id", "dev_mem_base", "dev_mem_top", "dev_mem_pa")
_NON_COHERENT = 1


@dataclass(frozen=True)
class Guest:
    rd: int
    rec: int
    unprotected: int


@dataclass(frozen=True)
class Vdev:
    guest: Guest
    pdev: int
    at: int
    function: int
    # The first page of its registers.
    base: int
    name: int = NAME

    @property
    def objects(self) -> tuple[int, int, int]:
        return self.guest.rd, self.pdev, self.at


class Bench(Stage):
    """Nothing is made of the device yet. `a` and `b` may have devices."""

    def __init__(self, header: Header) -> None:
        super().__init__(header)
        assert header.devices
        if len(header.devices.functions) < _FUNCTIONS or len(header.devices.root_ports) < 2:
            raise Undecided("it needs the kit's mock device, and both of its root ports")
        self.functions, self.ports = header.devices.functions, header.devices.root_ports
        self.smmu = self.ports[0].smmu
        self.params, self.list, self.shared = self.pages(3)
        self._given: dict[int, int] = {}
        self.a, self.b = self.guest(), self.guest()
        self.port, self.other_port, self.endpoint, self.other_endpoint = self.delegated(4)
        self.spares = self.delegated(4)
        first, second, *_ = self.functions
        self.own = Vdev(self.a, self.endpoint, self.delegated(1).start, first.id, first.base)
        # B's, of the same device.
        self.other = Vdev(self.b, self.endpoint, self.delegated(1).start, second.id, second.base)

    def guest(self, *, with_devices: bool = True) -> Guest:
        tour, flags = self.tour, self.table.packed(with_devices=with_devices)
        realm = tour.realm(tour.bits, 1, raw={"realm_flags": [flags]})
        tour.tables(realm, 0, 2, 3)
        for page in (SECRET, INFO):
            tour.data(realm, page, copied=True)
        self.call("RTT_INIT_RIPAS", realm.rd, ABSENT, ABSENT + PAGE)
        guest = Guest(realm.rd, tour.rec(realm), realm.unprotected)
        self.call("REALM_ACTIVATE", realm.rd)
        self.store(guest, SECRET)
        return guest

    def tell(self, name: Directive, *words: int) -> None:
        self.plan.append(directive(name, *words))

    def act(self, agent: str, *words: int) -> None:
        self.add(event="agent", name=agent, x=words)

    def give(self, ranges: tuple[str, list[int]] = ("", []), /, **fields: int) -> int:
        """The page of parameters, which has only these."""
        offsets = self.table.offsets
        words = {offsets[name]: word for name, word in fields.items()}
        words |= {offsets[ranges[0]] + 8 * n: word for n, word in enumerate(ranges[1])}
        for offset, word in (dict.fromkeys(self._given, 0) | words).items():
            if self._given.get(offset, 0) != word:
                self.write(self.params + offset, [word])
        self._given = words
        return self.params

    # The physical device

    def pdev_params(self, pdev: int, **changes: int) -> int:
        second = pdev in (self.other_port, self.other_endpoint)
        is_endpoint = pdev not in (self.port, self.other_port)
        first = self.functions[2 * second].id
        fields = {"pdev_flags": self.table.packed(spdm=1, category=is_endpoint)}
        fields |= {"host_bridge": self.ports[second].host_bridge, "pdev_id": self.ports[second].id}
        if is_endpoint:
            fields |= {"pdev_id": first, "rid_base": first, "rid_top": first + 2, "pdev_hash": 1}
        return self.give(**fields | changes)

    def key_params(self, **changes: int) -> int:
        return self.give(**P384_KEY | changes)

    def make_ready(self, pdev: int, **changes: int) -> None:
        self.call("PDEV_CREATE", pdev, self.pdev_params(pdev, **changes))
        self.tell("converse", pdev)
        # A root port may need no key.
        self.call("PDEV_SET_PUBKEY", pdev, self.key_params())
        self.tell("converse", pdev)

    def stream_params(self, endpoint: int, ranges: list[int] | None = None, **changes: int) -> int:
        second = endpoint == self.other_endpoint
        first, last = self.functions[2 * second], self.functions[2 * second + 1]
        ranges = [first.base, last.base + last.size] if ranges is None else ranges
        fields = {
            "stream_type": _NON_COHERENT,
            "pdev_1": endpoint,
            "pdev_2": self.port_of(endpoint),
        }
        fields |= {"ide_sid": int(second), "stream_range_count": len(ranges) // 2}
        return self.give(("stream_ranges", ranges), **fields | changes)

    def port_of(self, endpoint: int) -> int:
        return self.other_port if endpoint == self.other_endpoint else self.port

    def on_stream(self, name: str, endpoint: int) -> None:
        function = self.table.commands[f"PDEV_STREAM_{name}"].id
        self.tell("on stream", endpoint, function, endpoint, self.port_of(endpoint))

    def settle_stream(self, endpoint: int) -> None:
        self.tell("converse both", endpoint, self.port_of(endpoint))
        self.on_stream("COMPLETE", endpoint)

    def begin_connecting(self, endpoint: int, ranges: list[int] | None = None) -> None:
        self.tell("connect", endpoint, self.stream_params(endpoint, ranges), self.port_of(endpoint))

    def connect(self, endpoint: int) -> None:
        self.begin_connecting(endpoint)
        self.settle_stream(endpoint)
        for function in self.functions[:2] if endpoint == self.endpoint else ():
            self.call(
                "GRANULE_RANGE_DELEGATE", function.base, function.base + DELEGATED_PAGES * PAGE
            )

    def stream_table(self, name: str, function: int) -> None:
        self.call(f"PSMMU_ST_L2_{name}", self.smmu, function - function % STREAM_TABLE_SIZE)

    def plug_in(self, endpoint: int) -> None:
        for pdev in (self.port_of(endpoint), endpoint):
            self.make_ready(pdev)
        self.connect(endpoint)
        if endpoint == self.endpoint:
            self.call("PSMMU_ACTIVATE", self.smmu, self.give())
        self.stream_table("CREATE", self.functions[2 * (endpoint != self.endpoint)].id)

    def unplug(self, endpoint: int) -> None:
        self.on_stream("DISCONNECT", endpoint)
        self.settle_stream(endpoint)
        for pdev in (endpoint, self.port_of(endpoint)):
            self.call("PDEV_STOP", pdev)
            self.tell("converse", pdev)
            self.call("PDEV_DESTROY", pdev)
        self.stream_table("DESTROY", self.functions[2 * (endpoint != self.endpoint)].id)
        self.call("PSMMU_DEACTIVATE", self.smmu)

    # A VDEV, as the Host deals with it

    def vdev_params(self, vdev: Vdev, ranges: list[int] | None = None, **changes: int) -> int:
        ranges = [vdev.base, vdev.base + REGISTER_PAGES * PAGE] if ranges is None else ranges
        fields = {"vdev_name": vdev.name, "tdi_id": vdev.function}
        fields |= {"vdev_range_count": len(ranges) // 2}
        return self.give(("vdev_ranges", ranges), **fields | changes)

    def begin(self, name: str, vdev: Vdev) -> None:
        arguments = [*vdev.objects]
        if name == "CREATE":
            arguments.append(self.vdev_params(vdev))
        elif name == "GET_MEASUREMENTS":
            arguments.append(self.give())
        self.call(f"VDEV_{name}", *arguments)

    def do(self, vdev: Vdev, *names: str) -> None:
        for name in names:
            self.begin(name, vdev)
            if name not in ("ABORT", "DESTROY"):
                self.tell("converse", *vdev.objects)

    def map(self, vdev: Vdev, at: int = REGISTERS, pages: int = REGISTER_PAGES) -> None:
        addresses = ONE_DESCRIPTOR, self.descriptor(vdev.base, pages)
        self.call("RTT_DEV_MAP", vdev.guest.rd, vdev.at, at, at + pages * PAGE, *addresses)

    def unmap(self, guest: Guest, at: int = REGISTERS, pages: int = REGISTER_PAGES) -> None:
        self.call("RTT_DEV_UNMAP", guest.rd, at, at + pages * PAGE, NO_ADDRESSES, 0)

    def validate(self, guest: Guest, at: int = REGISTERS, pages: int = REGISTER_PAGES) -> None:
        self.call("RTT_DEV_VALIDATE", guest.rd, guest.rec, at, at + pages * PAGE)

    def take_away(self, vdev: Vdev) -> None:
        self.unmap(vdev.guest)
        self.do(vdev, "UNLOCK", "DESTROY")

    def handed_to(self, guest: Guest) -> Vdev:
        """The first VDEV as another Realm's, in the same granule."""
        return replace(self.own, guest=guest)

    # A VDEV, as its Realm deals with it

    def enter(self, guest: Guest) -> None:
        self.call("REC_ENTER", guest.rec, self.tour.run, cpu=REALMS_CPU)

    def stop(self) -> None:
        self.add(event="irq", cpu=REALMS_CPU)

    def store(self, guest: Guest, address: int) -> None:
        self.enter(guest)
        word = 0x5EC2E7_0000_0000 + guest.rd + address
        self.add(event="realm_write", cpu=REALMS_CPU, ipa=address, value=word)
        self.stop()

    def load(self, guest: Guest, *addresses: int) -> None:
        self.enter(guest)
        for address in addresses:
            self.add(event="realm_read", cpu=REALMS_CPU, ipa=address)
        self.stop()

    def read_exit(self) -> None:
        self.read(*(self.tour.run + self.table.offsets[name] for name in _EXIT_FIELDS))

    def rsi(self, guest: Guest, name: str, *arguments: int, spoilt: int = 0) -> None:
        """With the nonces that the Realm has last learnt, if the call takes any."""
        command = self.table.commands[name]
        self.enter(guest)
        if "lock" in command.arguments:
            self.tell("consent", REALMS_CPU, guest.rd, spoilt, command.id, *arguments)
        else:
            self.add(event="realm_call", cpu=REALMS_CPU, x=(command.id, *arguments))
        self.stop()

    def arguments_of(self, name: str, vdev: Vdev) -> tuple[int, ...]:
        top = REGISTERS + REGISTER_PAGES * PAGE
        return vdev.name, *{
            "GET_INFO": (INFO,),
            "VALIDATE_MAPPING": (REGISTERS, top, vdev.base, 0),
            "DMA_ENABLE": (0, 0),
            "DMA_DISABLE": (),
        }[name]

    def ask(self, name: str, vdev: Vdev) -> None:
        self.rsi(vdev.guest, f"VDEV_{name}", *self.arguments_of(name, vdev))

    def name(self, vdev: Vdev) -> None:
        self.call("VDEV_COMPLETE", vdev.guest.rec, vdev.at)

    def resume(self, name: str, guest: Guest, *, in_full: bool = False) -> None:
        """From the entry after VDEV_COMPLETE on."""
        self.enter(guest)
        if name == "GET_INFO":
            self.tell("learn", REALMS_CPU, guest.rd, INFO)
            words = range(INFO_WORDS) if in_full else [self.table.offsets["info_state"] // 8]
            for word in words:
                self.add(event="realm_read", cpu=REALMS_CPU, ipa=INFO + 8 * word)
        self.stop()
        if name == "VALIDATE_MAPPING":
            self.read_exit()
            self.validate(guest)
            self.load(guest)

    def request(self, vdev: Vdev, *names: str, in_full: bool = False) -> None:
        for name in names:
            self.ask(name, vdev)
            self.name(vdev)
            self.resume(name, vdev.guest, in_full=in_full)

    def accept(self, vdev: Vdev) -> None:
        """The Realm takes a VDEV that has been started into use, and the SMMU fills its caches."""
        self.map(vdev)
        self.request(vdev, "GET_INFO", "VALIDATE_MAPPING", "DMA_ENABLE")
        self.store(vdev.guest, REGISTERS)
        self.act("dma_read", vdev.function, SECRET)

    def assign(self, vdev: Vdev) -> None:
        self.do(vdev, "CREATE", "LOCK", "GET_MEASUREMENTS", "GET_INTERFACE_REPORT", "START")
        self.accept(vdev)

    # What shows

    def observe(self) -> None:
        """Who reaches what."""
        self.call("VDEV_GET_STATE", self.own.at)
        for agent in ("dma_read", "rogue_read"):
            self.act(agent, self.own.function, SECRET)
        self.act("dma_read", self.other.function, SECRET)
        for guest in (self.a, self.b):
            self.load(guest, REGISTERS)

    def ended(self) -> list[Event]:
        self.observe()
        for pdev in (self.endpoint, self.port):
            self.call("PDEV_GET_STATE", pdev)
        return self.plan


def plugged_in(header: Header) -> Bench:
    bench = Bench(header)
    bench.plug_in(bench.endpoint)
    return bench
