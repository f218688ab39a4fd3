"""Says why the model refuses an exchange: the call, what it allows and why, and what came back."""

from realmcheck.conformance.lift import Exchange
from realmcheck.formats.interface import Interface
from realmcheck.formats.log import Event
from realmcheck.formats.values import Record, members, pairs

_INSTRUCTIONS = {
    "lock": "take its lock",
    "unlock": "release its lock",
    "write": "set the granule's GPI to {space}",
    "invalidate": "invalidate the granule's cached GPT entries",
    "flush": "flush the granule in the {space} address space",
}
_OTHER_STIMULI = {
    "read": "the Host reads {pa:#x}",
    "write": "the Host writes {pa:#x}",
    "realm_read": "the Realm reads IPA {ipa:#x}",
    "realm_write": "the Realm writes IPA {ipa:#x}",
    "realm_abort": "the Realm takes an abort at IPA {ipa:#x}",
    "irq": "an interrupt stops the Realm",
    "probe": "an access to {pa:#x} in the {pas} address space",
    "gpt_lock": "EL3 takes its lock",
    "gpt_unlock": "EL3 releases its lock",
    "gpt_write": "EL3 sets the GPI of {size:#x} bytes at {pa:#x} to {gpi}",
    "gpt_tlbi": "EL3 invalidates {size:#x} bytes at {pa:#x}",
    "flush": "EL3 flushes {size:#x} bytes at {pa:#x} in the {pas} address space",
    "el3_return": "EL3 returns {x[0]:#x}",
}


def in_words(table: Interface, event: Event) -> str:
    if event.event == "el3_call":
        direction = table.monitor_direction(event.x[0]) or "call"
        return f"the {event.world} world asks EL3 to {direction} {event.register(1):#x}"
    if event.event not in ("call", "realm_call"):
        return _OTHER_STIMULI.get(event.event, event.event).format(**dict(event))
    name = table.command_name("host" if event.event == "call" else "realm", event.x[0])
    if name is None:
        return f"function {event.x[0]:#x}"
    arguments = enumerate(table.commands[name].arguments, start=1)
    return f"{name}({', '.join(f'{a}={event.register(n):#x}' for n, a in arguments)})"


def _answer(table: Interface, name: str, access: str, answer: str, x: dict[int, str]) -> str:
    parts = []
    if access:
        values = access.split("|")
        choice = " or ".join(values) if len(values) <= 2 else f"one of {values[0]} to {values[-1]}"
        parts.append({"done": "no fault", "fault": "a fault"}.get(access, choice))
    if answer == "realm":
        registers = ", ".join(f"x{number}={word}" for number, word in sorted(x.items()))
        parts.append(f"the Realm runs with {registers}" if registers else "the Realm runs")
    elif answer:
        command = table.commands.get(name)
        fields = command.results if command and command.caller == "host" else []
        results = [f"{field}={x[n]}" for n, field in enumerate(fields, start=1) if n in x]
        parts.append(", ".join([f"returns {_status(table, int(x[0], 16))}", *results]))
    return ", then ".join(parts)


def _status(table: Interface, x0: int) -> str:
    status = table.code_name("status", x0 & 0xFF) if x0 < 0x10000 else None
    return hex(x0) if status is None else f"{status}({x0 >> 8})" if x0 >> 8 else status


def observed(table: Interface, exchange: Exchange) -> str:
    seen = exchange.for_judge()
    return _answer(table, exchange.name, seen["access"], seen["answer"], dict(enumerate(seen["x"])))


def refusal(
    table: Interface, exchange: Exchange, ruling: Record, monitor_call: Event | None
) -> str:
    event = exchange.stimulus[1]
    allowed = sorted(
        {
            _answer(table, exchange.name, a["access"], a["answer"], dict(pairs(a["x"])))
            for a in members(ruling["allowed"])
        }
    )
    failed = sorted(set(members(ruling["failed"])))
    why = (
        f"failure conditions that hold: {', '.join(failed)}"
        if failed
        else "no failure condition holds"
    )
    if exchange.name in ("EL3_STEP", "EL3_RETURN") and monitor_call:
        due = [_INSTRUCTIONS[step["op"]].format(**step) for _, step in pairs(ruling["due"])]
        allowed = allowed or [f"EL3 must next {due[0] if due else 'return'}"]
        return report(
            in_words(table, monitor_call), allowed, "the steps of El3.tla", in_words(table, event)
        )
    if ruling["refused"] == "digest":
        allowed = ["the digest that this history has had before, which no other has"]
        why = "equal histories have equal digests, SHA-256 fills four words, and no history is zero"
    elif exchange.phase in ("end", "instant"):
        why = f"no order of the overlapping calls explains it; in some, {why}"
    elif exchange.name not in table.commands:
        why = "the state that the earlier calls have left"
    return report(in_words(table, event), allowed, why, observed(table, exchange))


def report(call: str, allowed: list[str], why: str, got: str) -> str:
    lines = {"call": call, "allowed": "; or ".join(allowed), "why": why, "got": got}
    return "\n".join(f"{title + ':':9}{text}" for title, text in lines.items() if text)
