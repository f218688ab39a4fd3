"""From the steps of a trace to stimuli. What the steps returned in the model is not passed on."""

import functools
import itertools
from collections.abc import Iterator

from realmcheck.designs.el3.calls import monitor_call
from realmcheck.designs.rmi.addresses import PAGE, ipa_number, pa_number
from realmcheck.designs.rmi.instructions import operand_of
from realmcheck.designs.rmi.lowering.buffers import Buffers
from realmcheck.designs.rmi.platform import list_registers
from realmcheck.designs.rmi.table import interface
from realmcheck.formats.interface import Interface
from realmcheck.formats.log import REGISTERS, Event, Header
from realmcheck.formats.values import Record, pairs

# Bit 0 of the GIC's control word is not the Host's to set.
_FORBIDDEN_GIC_CONTROL = 1
# A 64-bit load into x1 that meets a translation fault.
_PLAIN_LOAD = 0x93C18007
_NO_SUCH_FUNCTION = 0x8400000B
_MALFORMED_MPIDR = 0x10
# What a Realm has in the registers that its call does not use, so that a leak or a loss shows.
_PRIVATE = tuple(0x5EC2E7_0100 + n for n in range(REGISTERS))
# In a call of the model, whose integers are small, WIDE + n stands for 2^32 + n.
WIDE = 2**30


class Lowering:
    """Lowers real-size steps of `rmm`. The Host uses the lowest CPU that no Realm is running on."""

    def __init__(
        self, header: Header, table: Interface | None = None, *, from_reset: bool = False
    ) -> None:
        """Given every step `from_reset`, it leaves out writes of what a buffer already holds."""
        self._header = header
        self._interface = table or interface()
        self._cpu_of_rec: dict[int, int] = {}
        self._buffers = Buffers(self._interface.offsets["exit_reason"]) if from_reset else None

    def cpu_of(self, rec: int) -> int:
        """That on which it runs, or else the lowest that is free."""
        free = (n for n in itertools.count() if n not in self._cpu_of_rec.values())
        return self._cpu_of_rec[rec] if rec in self._cpu_of_rec else next(free)

    def reserve(self, cpu: int) -> None:
        """For calls that another makes."""
        self._cpu_of_rec[-2 - cpu] = cpu

    def stop(self, rec: int) -> None:
        self._cpu_of_rec.pop(rec, None)

    def stimuli(self, label: Record) -> Iterator[Event]:
        action, args, result = label["action"], label["args"] or {}, label.get("result") or {}
        free_cpu = self.cpu_of(-1)
        rec = pa_number(args["rec"]) if "rec" in args else -1
        command, raw = self._interface.commands.get(action), label.get("raw", {})
        if self._buffers:
            self._buffers.follow(action, args, result)
        if action == "UNKNOWN_CALL" or (command and command.caller == "host"):
            yield from self._parameters(action, args, raw)
            yield _event(event="call", cpu=free_cpu, x=self._registers(action, args, raw))
            if result.get("runs"):
                self._cpu_of_rec[rec] = free_cpu
        elif command and command.caller == "agent":
            x = self._registers(action, args, raw)[1:] or (0,)
            yield _event(event="agent", name=action.lower(), x=x)
        elif action == "HOST_READ":
            yield _event(event="read", pa=pa_number(args["granule"]))
        elif action == "HOST_WRITE":
            yield _event(event="write", pa=pa_number(args["granule"]), value=args["word"]["value"])
        elif action in ("SECURE_DELEGATE", "SECURE_UNDELEGATE"):
            direction = action.removeprefix("SECURE_").lower()
            yield monitor_call("secure", direction, pa_number(args["granule"]), free_cpu)
        else:
            yield self._from_realm(action, args, raw, self.cpu_of(rec))
            if result.get("exit"):
                self.stop(rec)

    def _from_realm(self, action: str, args: Record, raw: Record, cpu: int) -> Event:
        if action in ("IRQ", "FIQ"):
            return _event(event=action.lower(), cpu=cpu)
        if action == "SERROR":
            return _event(event="serror", cpu=cpu, esr=args["esr"])
        if action == "INSTRUCTION":
            operand = {operand_of(int(args["esr"], 16)): self._word("word", args)}
            x = tuple(operand.get(n, word) for n, word in enumerate(_PRIVATE))
            return _event(event="realm_instruction", cpu=cpu, esr=args["esr"], x=x)
        if action == "REALM_READ":
            return _event(event="realm_read", cpu=cpu, ipa=ipa_number(args["ipa"]))
        if action == "REALM_WRITE":
            address = ipa_number(args["ipa"])
            return _event(event="realm_write", cpu=cpu, ipa=address, value=args["word"]["value"])
        if action == "REALM_ABORT":
            syndrome = args.get("esr", _PLAIN_LOAD)
            return _event(event="realm_abort", cpu=cpu, esr=syndrome, ipa=ipa_number(args["ipa"]))
        x = self._registers(action, args, raw)
        return _event(event="realm_call", cpu=cpu, x=x + _PRIVATE[len(x) :])

    def _registers(self, action: str, args: Record, raw: Record) -> tuple[int, ...]:
        """`raw` has words that the model does not tell apart: the first registers, or a field's."""
        given = tuple(int(word, 16) for word in raw.get("x", ()))
        if action in ("UNKNOWN_CALL", "UNKNOWN_REALM_CALL"):
            return given
        command = self._interface.commands[action]
        fields = map(self._interface.field_of, command.arguments)
        return given + (command.id, *(self._word(field, args) for field in fields))[len(given) :]

    def _word(self, field: str, args: Record) -> int:
        if field == "mpidr":
            return _mpidr(args["number"])
        if field == "function":
            return (
                self._interface.commands["CPU_ON"].id
                if args.get("flags") == 1
                else _NO_SUCH_FUNCTION
            )
        if field.startswith("data"):
            return _words(args, 8)[int(field.removeprefix("data"))]
        value: Record | int | str = args.get(field, 0)
        if isinstance(value, dict) and "value" in value:
            return int(value["value"], 16)
        if isinstance(value, dict):
            return ipa_number(value) if "page" in value else pa_number(value)
        return self._interface.codes[field][value] if isinstance(value, str) else _widened(value)

    def _parameters(self, action: str, args: Record, raw: Record) -> Iterator[Event]:
        """Every field that the command reads is written, since the page may hold anything."""
        fields: dict[str, list[int]]
        if action == "REALM_CREATE":
            fields = _realm_parameters(args["realmParams"])
        elif action == "REC_CREATE":
            fields = _rec_parameters(args["recParams"])
        elif action == "REC_ENTER":
            fields = _entry(
                args.get("entry", {}), args.get("flags", 0), list_registers(self._header)
            )
            fields["entry_gprs"] = _words(args, 31 if pairs(args.get("words", [])) else 1)
        else:
            return
        page = pa_number(args["buffer"]) // PAGE * PAGE
        if not any(page // PAGE in bank.granules for bank in self._header.memory):
            return
        for name in fields.keys() & raw.keys():
            fields[name][: len(raw[name])] = [int(word, 16) for word in raw[name]]
        for name, words in fields.items():
            for offset, word in zip(itertools.count(self._interface.offsets[name], 8), words):
                if not self._buffers or self._buffers.changes(page, offset, word):
                    yield _event(event="write", pa=page + offset, value=word)


@functools.lru_cache(maxsize=50_000)
def _event(**keys: object) -> Event:
    """Traces have most of their stimuli in common."""
    return Event.model_validate(keys)


def _widened(number: int) -> int:
    return number - WIDE + 2**32 if number >= WIDE else number


def _mpidr(index: int) -> int:
    return index % 16 | index // 16 << 8 if index >= 0 else _MALFORMED_MPIDR


def _words(args: Record, count: int) -> list[int]:
    given = {n: int(word["value"], 16) for n, word in pairs(args.get("words", []))}
    return [given.get(n, 0) for n in range(count)]


def _realm_parameters(params: Record) -> dict[str, list[int]]:
    return {
        "realm_flags": [params["lpa2"] | params["sve"] << 1 | params["pmu"] << 2],
        "s2sz": [params["ipaBits"]],
        "sve_vl": [params["sveLength"]],
        "num_bps": [params["breakpoints"]],
        "num_wps": [params["watchpoints"]],
        "pmu_num_ctrs": [params["counters"]],
        "hash": [params["hash"]],
        "rpv": [0x9E7500 + n for n in range(8)],
        "vmid": [params["vmid"]],
        "rtt_base": [pa_number(params["root"])],
        "rtt_level_start": [_widened(params["level"])],
        "rtt_num_start": [params["roots"]],
    }


def _rec_parameters(params: Record) -> dict[str, list[int]]:
    registers = dict(pairs(params["registers"]))
    return {
        "rec_flags": [int(params["runnable"])],
        "mpidr": [_mpidr(params["index"])],
        "pc": [0],
        "rec_gprs": [int(registers.get(n, "0x0"), 16) for n in range(8)],
        "num_aux": [params["auxCount"]],
        "aux": [pa_number(address) for _, address in pairs(params["aux"])],
    }


def _entry(flags: Record, traps: int, lists: int) -> dict[str, list[int]]:
    """`traps` is TrapsIn of Readings.tla."""
    bits = {"emulated": 0, "inject": 1, "reject": 4}
    return {
        "entry_flags": [
            sum(1 << bit for name, bit in bits.items() if flags.get(name)) | (traps & 3) << 2
        ],
        "gicv3_hcr": [traps >> 2 << 14 if flags.get("gicValid", True) else _FORBIDDEN_GIC_CONTROL],
        "gicv3_lrs": [0] * lists,
    }
