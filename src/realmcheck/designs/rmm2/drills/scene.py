"""Two Realms with one of everything, for drills to begin with."""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Self, TypeAlias

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmi.lowering.lower import Lowering
from realmcheck.designs.rmi.table import table_of
from realmcheck.designs.rmm.generation.tours import MARKED_OFFSETS, Tour
from realmcheck.designs.rmm2 import plans
from realmcheck.designs.rmm2.plans import ADDRESS_LIST, ENTRIES, ONE_DESCRIPTOR, Directive
from realmcheck.designs.rmm2.translation import activation, header_in_1_0, translated
from realmcheck.formats.log import Event, Header
from realmcheck.targets.arena import outside_memory

# A family of drills gives each one's title and plan.
Drills: TypeAlias = Callable[[Header], Iterable[tuple[str, list[Event]]]]
# A command's name and arguments.
Command: TypeAlias = tuple[str, *tuple[int, ...]]

BLOCK = entry_size(2)
REALMS_CPU = 1
# Normal memory that a Realm may read and write.
_SHARED = {"memattr": 6, "s2ap": 3}
_PAGES_SEEN = 6
_SPARES = 8


def titled(*parts: object) -> str:
    return "-".join(map(str, parts)).lower().replace(" ", "-").replace("_", "-")


class Stage:
    """A plan in the making. `tour` adds what 1.0 has too."""

    def __init__(self, header: Header, *, active: bool = True) -> None:
        self.header, self.table = header, table_of(header)
        self.tour = Tour(header_in_1_0(header), "drill")
        self._plan = activation(self.table) if active else []
        self._taken = 0 if active else len(self.tour.calls)
        self.outside = outside_memory(header)[-1]

    @property
    def plan(self) -> list[Event]:
        """A REC that the tour has entered is not followed, so drills enter their own."""
        lowering = Lowering(self.tour.header)
        for made in self.tour.calls[self._taken :]:
            label = {"action": made["name"], "args": made, "raw": made.get("raw", {})}
            self._plan += translated(self.table, lowering.stimuli(label))
        self._taken = len(self.tour.calls)
        return self._plan

    def fork(self) -> Self:
        twin = copy.copy(self)
        twin._plan, twin.tour = self.plan[:], copy.copy(self.tour)
        twin.tour.calls, twin.tour.granules = self.tour.calls[:], set(self.tour.granules)
        twin.tour.realms, twin._taken = copy.deepcopy(self.tour.realms), len(self.tour.calls)
        return twin

    def add(self, **keys: object) -> None:
        if keys["event"] in self.header.recorded:
            self.plan.append(plans.event(**keys))

    def call(self, name: str, *arguments: int, cpu: int = 0) -> None:
        self.plan.append(plans.call(self.table, name, *arguments, cpu=cpu))

    def direct(self, directive: Directive, *words: int) -> None:
        self.plan.append(plans.directive(directive, *words))

    def start(self, slot: int, name: str, *arguments: int) -> None:
        self.direct("start", slot, self.table.commands[name].id, *arguments)

    def on(self, slot: int, name: str, *arguments: int) -> None:
        self.direct("on", slot, self.table.commands[name].id, *arguments)

    def write(self, first: int, words: Iterable[int]) -> None:
        for number, word in enumerate(words):
            self.add(event="write", pa=first + 8 * number, value=word)

    def set(self, page: int, **fields: int) -> None:
        for name, word in fields.items():
            self.write(page + self.table.offsets[name], [word])

    def read(self, *addresses: int) -> None:
        for address in addresses:
            self.add(event="read", pa=address)

    def pages(self, count: int, alignment: int = 1) -> range:
        """Adjacent granules that stay with the Host, for now."""
        made = len(self.tour.calls)
        granules = self.tour.delegated(count, alignment=alignment)
        del self.tour.calls[made:]
        return range(granules[0], granules[-1] + PAGE, PAGE)

    def delegated(self, count: int, alignment: int = 1) -> range:
        """The first and the last few have the Host's marks, which must not show again."""
        run = self.pages(count, alignment)
        for granule in _ends_of(run):
            for offset in MARKED_OFFSETS:
                self.write(granule + offset, [0xBAD_0000_0000 + granule + offset])
        self.call("GRANULE_RANGE_DELEGATE", run.start, run.stop)
        return run

    def take_back(self, granules: Sequence[int]) -> None:
        """Each that is free must come back, and be wiped."""
        for granule in _ends_of(granules):
            self.call("GRANULE_RANGE_UNDELEGATE", granule, granule + PAGE)
            self.read(*(granule + offset for offset in MARKED_OFFSETS))

    def descriptor(self, first: int, count: int = 1, level: int = 3) -> int:
        return plans.descriptor(self.table, first, count, level)

    def flags(self, name: str, form: int, length: int = 0) -> int:
        attributes = _SHARED if name == "RTT_UNPROT_MAP" else {}
        return self.table.packed(form=form, list_length=length, **attributes)


def _ends_of(granules: Sequence[int]) -> Sequence[int]:
    return granules if len(granules) <= 2 * _SPARES else [*granules[:2], *granules[-2:]]


class Scene(Stage):
    """Each Realm has a page at 0, and tables down to level 3 in both halves. One has a REC."""

    def __init__(self, header: Header, *, running: bool = False) -> None:
        super().__init__(header)
        tour = self.tour
        self.list, self.shared = self.pages(1).start, self.pages(_SPARES)
        self.low = self.delegated(1).start
        # By the part that each plays, the first Realm's granules and then the other's.
        self.roles: dict[str, int] = {}
        for prefix in ("", "other "):
            realm = tour.realm(tour.bits, 1)
            tour.tables(realm, 0, 2, 3)
            tour.tables(realm, realm.unprotected, 2, 3)
            tour.data(realm, 0, copied=True)
            granules = sorted(tour.granules)[-6:]
            names = ("root", "table 2", "table 3", "shared 2", "shared 3", "data")
            self.roles |= {prefix + name: at for name, at in zip(names, granules, strict=True)}
            self.roles[f"{prefix}rd"] = realm.rd
        self.rd, self.unprotected = self.roles["rd"], tour.realms[0].unprotected
        self.roles["donated"] = self.delegated(1).start
        self.direct("lend", 0, self.roles["donated"])
        self.rec = self.roles["rec"] = tour.rec(tour.realms[0])
        self.spares = self.delegated(_SPARES, 2)
        self.write(self.shared.start, [0x5A2ED])
        self.map("RTT_UNPROT_MAP", self.unprotected, 1, self.descriptor(self.shared.start))
        self.call("RTT_INIT_RIPAS", self.rd, PAGE, 4 * PAGE)
        self.is_running = False
        if running:
            self.activate()

    def activate(self) -> None:
        self.call("REALM_ACTIVATE", self.rd)
        self.is_running = True
        self.store(0)

    def enter(self) -> None:
        self.call("REC_ENTER", self.rec, self.tour.run, cpu=REALMS_CPU)

    def stop(self) -> None:
        self.add(event="irq", cpu=REALMS_CPU)

    def store(self, *pages: int) -> None:
        """An access that faults ends the entry, so each has its own."""
        for page in pages if self.is_running else ():
            self.enter()
            for at in (page + offset for offset in MARKED_OFFSETS):
                self.add(event="realm_write", cpu=REALMS_CPU, ipa=at, value=0x5EC2E7_0000_0000 + at)

    def ask_for(self, base: int, top: int, ripas: str) -> None:
        """The Realm's request, which the Host has yet to apply."""
        x = (
            self.table.commands["IPA_STATE_SET"].id,
            base,
            top,
            self.table.codes["ripas"][ripas],
            1,
        )
        self.enter()
        self.add(event="realm_call", cpu=REALMS_CPU, x=x)

    def map(self, name: str, base: int, pages: int, *descriptors: int) -> None:
        """By a list, unless there is just one descriptor."""
        is_list = len(descriptors) != 1
        self.write(self.list, descriptors if is_list else ())
        flags = self.flags(
            name, ADDRESS_LIST if is_list else ONE_DESCRIPTOR, len(descriptors) * is_list
        )
        self.call(
            name,
            self.rd,
            base,
            base + pages * PAGE,
            flags,
            self.list if is_list else descriptors[0],
        )

    def unmap(self, name: str, base: int, pages: int, form: int = ADDRESS_LIST) -> None:
        flags = self.flags(name, form, ENTRIES * (form == ADDRESS_LIST))
        self.call(
            name, self.rd, base, base + pages * PAGE, flags, self.list * (form == ADDRESS_LIST)
        )

    def look(self, *pages: int) -> None:
        """At the entries, and through them if the Realm runs."""
        for page in pages:
            self.call("RTT_READ_ENTRY", self.rd, page, 3)
            if self.is_running:
                self.enter()
                for offset in MARKED_OFFSETS:
                    self.add(event="realm_read", cpu=REALMS_CPU, ipa=page + offset)

    def first_pages(self, base: int, count: int = _PAGES_SEEN) -> range:
        return range(base, base + count * PAGE, PAGE)

    def ended(self, *granules: int) -> list[Event]:
        """With a look at all that a call may have changed."""
        self.look(*self.first_pages(0, 3), *self.first_pages(self.unprotected, 2))
        self.take_back([*self.spares[:3], *granules])
        return self.plan

    def cleared(self, *runs: Sequence[int]) -> list[Event]:
        """With the first Realm taken apart, which is possible only if every count is right."""
        self.stop()
        self.call("REALM_TERMINATE", self.rd)
        self.call("REC_DESTROY", self.rec)
        self.unmap("RTT_DATA_UNMAP", 0, 4 * ENTRIES)
        for base in (0, self.unprotected):
            self.call("RTT_DESTROY", self.rd, base + BLOCK, 3)
            self.call("RTT_DESTROY", self.rd, base, 3)
            self.call("RTT_DESTROY", self.rd, base, 2)
        self.call("REALM_DESTROY", self.rd)
        for run in (
            self.spares,
            [at for name, at in self.roles.items() if "other" not in name],
            *runs,
        ):
            self.take_back(run)
        return self.plan

    def commands(self) -> dict[str, Command]:
        """One of each kind that succeeds here, or will once its Realm is in the right state."""
        rd, spare, ns, tour = self.rd, self.spares[0], self.shared[1], self.tour
        shared, other = self.unprotected, self.roles["other rd"]
        own: dict[str, Command] = {
            "delegate": ("GRANULE_RANGE_DELEGATE", ns, ns + 2 * PAGE),
            "undelegate": ("GRANULE_RANGE_UNDELEGATE", spare, spare + 2 * PAGE),
            "create realm": ("REALM_CREATE", spare, tour.realm_buffer),
            "activate": ("REALM_ACTIVATE", rd),
            "terminate": ("REALM_TERMINATE", rd),
            "create rec": ("REC_CREATE", other, spare, tour.rec_buffer),
            "destroy rec": ("REC_DESTROY", self.rec),
            "create table": ("RTT_CREATE", rd, spare, BLOCK, 3),
            "destroy table": ("RTT_DESTROY", rd, shared, 3),
            "fold": ("RTT_FOLD", other, shared, 3),
            "read entry": ("RTT_READ_ENTRY", rd, PAGE, 3),
            "init ripas": ("RTT_INIT_RIPAS", rd, 4 * PAGE, 6 * PAGE),
            "load": ("RTT_DATA_MAP_INIT", rd, spare, PAGE, tour.source, 1),
        }
        for title, name, base, first in (
            ("map", "RTT_DATA_MAP", PAGE, spare),
            ("share", "RTT_UNPROT_MAP", shared + PAGE, ns),
        ):
            addresses = self.flags(name, ONE_DESCRIPTOR), self.descriptor(first, 2)
            own[title] = (name, rd, base, base + 2 * PAGE, *addresses)
        for title, name, base in (
            ("unmap", "RTT_DATA_UNMAP", 0),
            ("unshare", "RTT_UNPROT_UNMAP", shared),
        ):
            listed = self.flags(name, ADDRESS_LIST, ENTRIES), self.list
            own[title] = (name, rd, base, base + 2 * PAGE, *listed)
        return own

    def prepare_creations(self) -> None:
        """The parameters with which "create realm" and "create rec" succeed."""
        self.set(self.tour.realm_buffer, rtt_base=self.spares[1])
