"""Fits stimuli to an image, where a Realm needs code and an abort needs a cause.

The stub's page is built by ordinary calls, which go into the log and before the judge. They come
just before a Realm that will need it is activated, and are undone when the Host starts to take
that Realm apart. What a step is expected to do only places these calls, and decides no verdict.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmi.platform import feature_of
from realmcheck.designs.rmi.table import interface
from realmcheck.errors import Undecided
from realmcheck.formats.log import ANSWERS, REALM_STIMULI, STIMULI, Event, Header
from realmcheck.targets.arena import arena_of, is_memory
from realmcheck.targets.image import rmi, stub
from realmcheck.targets.image.limits import beyond_images

_CPUS = 8
_MEASURED = 1
_BOARD_SIZE = 1 << 40
# Traces have granules of their own at the very end of their memory.
_LAST_SPARE = -8
# PSCI and the other services of EL3's own.
_STANDARD_SERVICES = range(0xC400_0000, rmi.FORWARDED.start)
_DISMANTLING = ("REALM_DESTROY", "RTT_DESTROY", "RTT_FOLD")


class Step(NamedTuple):
    stimulus: Event
    succeeds: bool


class _Obstacle(NamedTuple):
    at: int
    reason: str


@dataclass
class _Realm:
    rd: int
    parameters: dict[str, int]
    # Each by its level and the start of its range.
    tables: set[tuple[int, int]] = field(default_factory=set)
    # Ranges that were mapped or unmapped, in order, each with where it then starts in memory.
    mappings: list[tuple[range, int | None]] = field(default_factory=list)
    # Indexes of steps: its activation, its last use of code, and those which need the stub gone.
    activated: int | None = None
    last_use: int | None = None
    dismantling: list[int] = field(default_factory=list)
    clashes: list[int] = field(default_factory=list)
    # The tables that the stub needs, and that the Realm lacks when it is activated.
    lacking: list[tuple[int, int]] = field(default_factory=list)

    @property
    def stub(self) -> int:
        return stub_address(self.parameters["s2sz"] & 0xFF)

    @property
    def path(self) -> list[tuple[int, int]]:
        root = self.parameters["rtt_level_start"]
        # A root at level -1 is a large number here.
        levels = range(root + 1 if root < 4 else 0, 4)
        return [(level, self.stub - self.stub % entry_size(level - 1)) for level in levels]

    def translated(self, ipa: int) -> int | None:
        span, start = next((m for m in reversed(self.mappings) if ipa in m[0]), (range(0), None))
        return None if start is None else start + ipa - span.start


def stub_address(ipa_bits: int) -> int:
    return stub.ADDRESSES[
        max((n for n in stub.ADDRESSES if n <= ipa_bits), default=min(stub.ADDRESSES))
    ]


def is_for_el3(x0: int) -> bool:
    return rmi.function_of(x0) | 1 << 30 in _STANDARD_SERVICES


class _Reading:
    """Follows the steps, to learn which Realms run code, and when."""

    def __init__(self, steps: Sequence[Step], header: Header) -> None:
        self._header = header
        self.realms: list[_Realm] = []
        self.obstacles: list[_Obstacle] = []
        self._written: dict[int, int] = {}
        # By the address of an RD or a REC, and by CPU.
        self._owners: dict[int, _Realm] = {}
        self._running: dict[int, _Realm] = {}
        for index, (stimulus, succeeds) in enumerate(steps):
            if stimulus.event == "write":
                self._written[stimulus.pa] = stimulus.value or 0
            elif stimulus.event == "call":
                self._call(index, stimulus, succeeds)
            elif stimulus.event in REALM_STIMULI and stimulus.cpu in self._running:
                self._from_realm(index, stimulus, self._running[stimulus.cpu])
        for realm in self.realms:
            last = realm.last_use or 0
            reason = "a Realm cannot run once the page of its code is taken away"
            self.obstacles += [_Obstacle(at, reason) for at in realm.clashes if at < last]

    def _call(self, index: int, call: Event, succeeds: bool) -> None:
        name = interface().command_name("host", rmi.function_of(call.x[0]))
        if is_for_el3(call.x[0]):
            self.obstacles.append(_Obstacle(index, "EL3 takes the Host's PSCI calls for its own"))
        if name == "REALM_CREATE" and succeeds:
            offsets, page = interface().offsets.items(), call.register(2)
            parameters = {field: self._written.get(page + at, 0) for field, at in offsets}
            self.realms.append(_Realm(call.register(1), parameters))
            self._owners[call.register(1)] = self.realms[-1]
        elif name and (realm := self._owners.get(call.register(1))):
            realm.dismantling += [index] * (name in _DISMANTLING)
            if succeeds:
                self._change(index, name, call, realm)

    def _change(self, index: int, name: str, call: Event, realm: _Realm) -> None:
        words = dict(
            zip(interface().commands[name].arguments, map(call.register, range(1, 7)), strict=False)
        )
        ipa, level = words.get("ipa", 0), min(words.get("level", 3), 3)
        if name == "REC_CREATE":
            self._owners[words["rec"]] = realm
        elif name in ("REALM_ACTIVATE", "REC_ENTER"):
            self._running |= {call.cpu: realm} if name == "REC_ENTER" else {}
            if realm.activated is None:
                realm.activated = index
                realm.lacking = [table for table in realm.path if table not in realm.tables]
        elif name in ("RTT_CREATE", "RTT_DESTROY", "RTT_FOLD"):
            (realm.tables.add if name == "RTT_CREATE" else realm.tables.discard)((level, ipa))
            if name == "RTT_DESTROY":
                realm.mappings.append((range(ipa, ipa + entry_size(level - 1)), None))
            if (level, ipa) in realm.path and (
                realm.activated is not None or name == "RTT_DESTROY"
            ):
                realm.clashes.append(index)
        elif name.startswith(("DATA_", "RTT_MAP", "RTT_UNMAP")):
            start = words["desc"] // PAGE * PAGE if "desc" in words else words.get("data")
            realm.mappings.append((range(ipa, ipa + entry_size(level)), start))
            realm.clashes += [index] * (ipa == realm.stub)
        elif name == "RTT_SET_RIPAS" and words["base"] <= realm.stub < words["top"]:
            realm.clashes.append(index)

    def _from_realm(self, index: int, stimulus: Event, realm: _Realm) -> None:
        is_abort = stimulus.event == "realm_abort"
        pa = realm.translated(stimulus.ipa) if "ipa" in stimulus.model_fields_set else None
        if is_abort and (reason := why_unreal(stimulus.esr, stimulus.ipa)):
            self.obstacles.append(_Obstacle(index, reason))
        elif is_abort and pa is not None:
            self.obstacles.append(_Obstacle(index, "an access to a mapped page need not abort"))
        elif pa is not None and pa < _BOARD_SIZE and not is_memory(self._header, pa):
            self.obstacles.append(_Obstacle(index, "the board has devices where a log has nothing"))
        elif stimulus.event == "realm_instruction" and stub.has_expired(stimulus.esr):
            self.obstacles.append(_Obstacle(index, "a wait whose time is up does not trap"))
        elif stimulus.event != "irq" and not (is_abort and stub.is_fetch(stimulus.esr)):
            realm.last_use = index


def why_unreal(esr: int, ipa: int) -> str | None:
    """Why no instruction raises that abort, even where nothing is mapped."""
    if (real := stub.nearest_real(esr)) is None:
        return "no instruction raises an external abort or a permission fault at will"
    if ipa % stub.size_of(real) or ipa >> 52:
        return "an unaligned or impossible address faults within the Realm"
    if stub.is_fetch(real) and ipa <= stub.LAST_VECTOR:
        return "a fetch from the Realm's own vector cannot be told from an exception"
    return None


def staged(steps: Sequence[Step], header: Header) -> list[Event]:
    """Raises Undecided if no image can run them."""
    reading = _Reading(steps, header)
    if reading.obstacles:
        raise beyond_images(min(reading.obstacles).reason)
    stimuli = [_made_real(step.stimulus) for step in steps]
    builder, added = _Builder(stimuli, header), dict[int, list[Event]]()
    for realm in reading.realms:
        if realm.last_use is not None and realm.activated is not None:
            added[realm.activated] = list(builder.building(realm))
            if end := next((at for at in realm.dismantling if at > realm.last_use), None):
                added[end] = list(builder.undoing(realm))
    return [each for at, stimulus in enumerate(stimuli) for each in (*added.get(at, ()), stimulus)]


def staged_in_part(steps: Sequence[Step], header: Header) -> list[Event]:
    """As far as an image can run them."""
    obstacles = _Reading(steps, header).obstacles
    return staged(steps[: min(obstacles).at] if obstacles else steps, header)


def restaged(events: Sequence[Event], source: Header, header: Header) -> list[Event]:
    """The stimuli of another target's log. An image's has its stubs already."""
    steps: list[Step] = []
    asked: dict[int, int] = {}
    for event in events:
        if event.event in STIMULI:
            asked |= {event.cpu: len(steps)} if event.event == "call" else {}
            steps.append(Step(event.as_stimulus(), False))
        elif event.event in ANSWERS and (at := asked.pop(event.cpu, None)) is not None:
            steps[at] = Step(steps[at].stimulus, event.event == "realm" or not event.register(0))
    for parameters in (realm.parameters for realm in _Reading(steps, source).realms):
        if lacking := _beyond(parameters, source, header):
            # The Realm would be refused, and so would all that follows.
            raise Undecided(f"the target does not support its Realm's {lacking}")
    return [step.stimulus for step in steps] if source.runs_image else staged(steps, header)


def _beyond(parameters: dict[str, int], source: Header, header: Header) -> str | None:
    """What a Realm has that the source offers, and the target does not."""
    flags, hash_code = parameters["realm_flags"], parameters["hash"]
    wanted = {name: parameters[name] for name in ("s2sz", "num_bps", "num_wps")}
    wanted |= {"lpa2": flags & 1, "sve": flags >> 1 & 1, "pmu": flags >> 2 & 1}
    wanted |= {"sve_vl": parameters["sve_vl"] * wanted["sve"]}
    wanted |= {"pmu_num_ctrs": parameters["pmu_num_ctrs"] * wanted["pmu"]}
    wanted |= {"sha256": hash_code == 0, "sha512": hash_code == 1}
    if (header.vmid_bits or 0) < parameters["vmid"].bit_length() <= (source.vmid_bits or 0):
        return "vmid"
    beyond = (n for n in wanted if feature_of(header, n) < wanted[n] <= feature_of(source, n))
    return next(beyond, None)


def _made_real(stimulus: Event) -> Event:
    if stimulus.event != "realm_abort":
        return stimulus
    return stimulus.model_copy(update={"esr": stub.nearest_real(stimulus.esr) or stimulus.esr})


class _Builder:
    """It uses a CPU and granules that the stimuli never name."""

    def __init__(self, stimuli: Sequence[Event], header: Header) -> None:
        named = {word // PAGE for each in stimuli for word in (each.pa, each.value or 0, *each.x)}
        self._spare = (at for at in arena_of(header)[_LAST_SPARE::-1] if at // PAGE not in named)
        self._cpu = max(set(range(_CPUS)) - {each.cpu for each in stimuli}, default=None)

    def _granule(self) -> int:
        if (granule := next(self._spare, None)) is None:
            raise Undecided("it leaves no granule for the code of its Realms")
        return granule

    def _call(self, name: str, *arguments: int) -> Event:
        if self._cpu is None:
            raise Undecided("it leaves no CPU on which to give its Realms their code")
        return Event(event="call", cpu=self._cpu, x=(interface().commands[name].id, *arguments))

    def building(self, realm: _Realm) -> Iterator[Event]:
        source = self._granule()
        for number, word in enumerate(stub.WORDS):
            yield Event(event="write", pa=source + 8 * number, value=word)
        for level, start in realm.lacking:
            yield self._call("GRANULE_DELEGATE", table := self._granule())
            yield self._call("RTT_CREATE", realm.rd, table, start, level)
        yield self._call("GRANULE_DELEGATE", page := self._granule())
        yield self._call("DATA_CREATE", realm.rd, page, realm.stub, source, _MEASURED)

    def undoing(self, realm: _Realm) -> Iterator[Event]:
        yield self._call("DATA_DESTROY", realm.rd, realm.stub)
        for level, start in reversed(realm.lacking):
            yield self._call("RTT_DESTROY", realm.rd, start, level)
