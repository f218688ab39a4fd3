"""The stimuli of one example as they are chosen, and the machine that they should lead to."""

from dataclasses import dataclass, field

from realmcheck.design.dice import Dice
from realmcheck.designs.el3.calls import monitor_call
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmi.platform import platform_of
from realmcheck.designs.rmm.fuzzing.guide import Entry, Guide, Realm, Rec
from realmcheck.formats.interface import Interface
from realmcheck.formats.log import WORD_MASK, Event, Header
from realmcheck.targets.arena import arena_of

# Words at both ends show whether a granule was wiped, or copied, in full.
MARKS = (0, PAGE - 8)
SECRET = 0x5EC2E7_0000_0000
CPUS = 4

_POOL = 400
_EXIT_FIELDS = (
    "exit_reason",
    "esr",
    "far",
    "hpfar",
    "ripas_base",
    "ripas_top",
    "ripas_value",
    "imm",
)


@dataclass(frozen=True)
class Call:
    name: str
    # By the interface's names. One that is left out is zero.
    args: dict[str, int]
    # The fields of the Host's buffer.
    block: dict[str, list[int]] = field(default_factory=dict)
    # The REC that makes the call, unless the Host does.
    caller: int | None = None


class Script:
    def __init__(self, header: Header, table: Interface, guide: Guide) -> None:
        self.header = header
        self.table = table
        self.platform = platform_of(header)
        self.dice = Dice()
        self.stimuli: list[Event] = []
        # The indexes of the Host's calls that the model takes.
        self.successes: set[int] = set()
        # Calls that the model took, to be made again out of turn.
        self.accepted: list[Call] = []
        # The CPU and the run page of each REC that is running.
        self.running: dict[int, tuple[int, int]] = {}
        self.arena = arena = arena_of(header)
        self.realm_params, self.rec_params, self.source, self.shared, *self.run_pages = arena[:6]
        # Where objects are made. The RMM hears of nothing in `aside`, and blocks lie in `beyond`.
        self.pool, self.aside, self.beyond = (
            arena[16:_POOL],
            arena[_POOL:][:64],
            arena[_POOL + 64 :],
        )
        self._guide = guide
        self._machine = guide.start()
        self._written: dict[int, dict[int, int]] = {}
        self._exit_pages: set[int] = set()

    def realms(self) -> list[Realm]:
        return self._guide.realms(self._machine)

    def realm_at(self, rd: int) -> Realm | None:
        return next((realm for realm in self.realms() if realm.rd == rd), None)

    def recs(self, realm: Realm | None = None) -> list[Rec]:
        return [rec for rec in self._guide.recs(self._machine) if not realm or rec.rd == realm.rd]

    def rec_at(self, granule: int) -> Rec | None:
        return next((rec for rec in self.recs() if rec.granule == granule), None)

    def entries(self, realm: Realm) -> list[Entry]:
        return self._guide.entries(self._machine, realm.rd) if self.realm_at(realm.rd) else []

    def granules(self) -> dict[int, str]:
        return self._guide.granules(self._machine, self.pool.stop)

    def takes(self, event: str) -> bool:
        return event in self.header.recorded

    def free_cpu(self) -> int:
        return min(set(range(CPUS)) - {cpu for cpu, _ in self.running.values()})

    def read(self, address: int) -> None:
        self.stimuli.append(Event(event="read", pa=address))

    def write(self, address: int, value: int) -> None:
        self.stimuli.append(Event(event="write", pa=address, value=value))
        self._written.setdefault(address - address % PAGE, {})[address % PAGE] = value

    def host(self, name: str, **args: int) -> bool:
        return self.issue(Call(name, args))

    def issue(self, call: Call) -> bool:
        """Whether the call is made, and the model takes it."""
        command = self.table.commands[call.name]
        words = [call.args.get(name, 0) & WORD_MASK for name in command.arguments]
        args = dict(zip(map(self.table.field_of, command.arguments), words, strict=True))
        if command.caller == "agent":
            self.stimuli.append(Event(event="agent", name=call.name.lower(), x=tuple(words or [0])))
            outcome = self._guide.after(self._machine, call.name, args, 0, {})
            self._machine, taken = outcome["next"], not outcome["refused"]
        elif call.caller is None:
            taken = self._from_host(call, args, (command.id, *words))
        else:
            registers = (self.dice.pick(command.ids), *words)
            secrets = (SECRET + (n << 24) + len(self.stimuli) for n in range(len(registers), 10))
            x = (*registers, *secrets)
            taken = self.from_realm(call.caller, call.name, args, event="realm_call", x=x)
        if taken:
            self.accepted.append(call)
        return taken

    def _from_host(self, call: Call, args: dict[str, int], x: tuple[int, ...]) -> bool:
        buffer = args.get("buffer", 0) // PAGE * PAGE
        entering = call.name == "REC_ENTER"
        # One CPU is kept for the Host. The judge cannot take an exit record for parameters.
        if entering and len(self.running) == CPUS - 1 and args["rec"] not in self.running:
            return False
        if "buffer" in args and buffer in self._exit_pages and not entering:
            return False
        if self.realm_params <= buffer < self.pool.stop:
            self._fill(buffer, call.block)
        cpu = self.free_cpu()
        self.stimuli.append(Event(event="call", cpu=cpu, x=x))
        block = self._written.get(buffer, {}) if call.block else {}
        outcome = self._guide.after(self._machine, call.name, args, 0, block)
        self._machine = outcome["next"]
        if not outcome["refused"]:
            self.successes.add(len(self.stimuli) - 1)
        if entering:
            self._exit_pages.add(buffer)
        if outcome["runs"]:
            self.running[args["rec"]] = cpu, buffer
        if outcome["exits"]:
            self._read_exit(buffer)
        if call.name.startswith("GRANULE_") and not outcome["refused"]:
            self._written.pop(args["granule"], None)
        return not outcome["refused"]

    def _fill(self, buffer: int, block: dict[str, list[int]]) -> None:
        for name, words in block.items():
            for n, word in enumerate(words):
                offset = self.table.offsets[name] + 8 * n
                if self._written.get(buffer, {}).get(offset, 0) != word & WORD_MASK:
                    self.write(buffer + offset, word & WORD_MASK)

    def from_realm(self, rec: int, name: str, args: dict[str, int], **event: object) -> bool:
        """Any step of a REC, provided that it is running and that the target takes the event."""
        if rec not in self.running or not self.takes(str(event["event"])):
            return False
        cpu, run_page = self.running[rec]
        self.stimuli.append(Event.model_validate({"cpu": cpu, **event}))
        outcome = self._guide.after(self._machine, name, args, rec, {})
        self._machine = outcome["next"]
        if outcome["exits"]:
            del self.running[rec]
            self._read_exit(run_page)
        return not outcome["refused"]

    def load(self, rec: int, ipa: int) -> None:
        self.from_realm(rec, "REALM_READ", {"ipa": ipa}, event="realm_read", ipa=ipa)

    def store(self, rec: int, ipa: int) -> None:
        value = SECRET + len(self.stimuli)
        args = {"ipa": ipa, "word": value}
        self.from_realm(rec, "REALM_WRITE", args, event="realm_write", ipa=ipa, value=value)

    def interrupt(self, rec: int) -> None:
        self.from_realm(rec, "IRQ", {}, event="irq")

    def secure(self, direction: str, granule: int) -> None:
        self.stimuli.append(monitor_call("secure", direction, granule, self.free_cpu()))
        name, args = f"SECURE_{direction.upper()}", {"granule": granule}
        self._machine = self._guide.after(self._machine, name, args, 0, {})["next"]

    def _read_exit(self, run_page: int) -> None:
        """Reads cost as much as calls, so only some exits are read, and not every register."""
        if self.dice.one_in(3):
            return
        offsets = self.table.offsets
        registers = sorted({0, 1, 2, 3, self.dice.below(31), self.dice.below(31)})
        for offset in [
            *(offsets[name] for name in _EXIT_FIELDS),
            *(offsets["exit_gprs"] + 8 * n for n in registers),
        ]:
            self.read(run_page + offset)
