"""Says why the model refuses an exchange: the call, what it allows and why, and what came back."""

from realmcheck.design.dialect import Exchange
from realmcheck.designs.el3.calls import direction_of
from realmcheck.formats.interface import Interface
from realmcheck.formats.log import Event
from realmcheck.formats.values import Record, members, pairs
from realmcheck.judging.words import plain_subject, plain_words, report

# By whether the address lies beyond the IPA width.
_ABORTS = {False: "external abort", True: "address size fault"}
_INSTRUCTIONS = {
    "lock": "take its lock",
    "unlock": "release its lock",
    "write": "set the granule's GPI to {space}",
    "invalidate": "invalidate the granule's cached GPT entries",
    "flush": "flush the granule in the {space} address space",
}


def subject(table: Interface, event: Event) -> str:
    """What a stimulus is, without its arguments."""
    if event.event not in ("call", "realm_call"):
        return plain_subject(event)
    caller = "host" if event.event == "call" else "realm"
    return table.command_name(caller, event.x[0]) or "an unknown call"


def monitor_symptom(call: Event, ruling: Record) -> str:
    direction = direction_of(call)
    if members(ruling["allowed"]):
        return f"EL3 gives the wrong result when asked to {direction}"
    due = [step["op"] for _, step in pairs(ruling["due"])]
    return f"EL3 misses its {due[0] if due else 'return'} step when asked to {direction}"


def _unexcused(word: str) -> str:
    """Its values but for those that take an allowance."""
    return "|".join(value for value in word.split("|") if ":" not in value)


def _registers(allowed: Record, shown: int) -> dict[int, str]:
    zeros = dict.fromkeys(range(allowed["firstZero"], min(allowed["lastZero"] + 1, shown)), "0x0")
    return zeros | {number: _unexcused(word) for number, word in pairs(allowed["x"])}


def mistake(table: Interface, exchange: Exchange, ruling: Record) -> tuple[str, bool]:
    """What is wrong with an answer, and whether it is only in the results."""
    seen, allowed = exchange.for_judge(), members(ruling["allowed"])
    if not ruling["refused"]:
        return "leaves out a result", False
    if ruling["refused"] == "place":
        return "resumes the Realm in the wrong place or state", False
    if ruling["refused"] == "digest":
        return "gives a wrong digest", True
    if ruling["refused"] == "access":
        if seen["access"] == "fault":
            return "faults", False
        must_fault = all(each["access"] == "fault" for each in allowed)
        return "does not fault" if must_fault else "gives a wrong value", False
    runs, x0 = seen["answer"] == "realm", next(iter(seen["x"]), "0x0")
    command = table.commands.get(exchange.name)
    for each in allowed:
        due = _registers(each, len(seen["x"]))
        answers_call = exchange.stimulus[1].event == "realm_call" or not runs
        if each["answer"] == seen["answer"] and (
            x0 in due.get(0, x0).split("|") or not answers_call
        ):
            names = dict(enumerate(command.results if command else [], start=1))
            wrong = [
                n for n, word in enumerate(seen["x"]) if word not in due.get(n, word).split("|")
            ] or [0]
            if wrong[0] and all(each["firstZero"] <= n <= each["lastZero"] for n in wrong):
                return "leaves a value in a register that should be zero", False
            if exchange.name == "MEASUREMENT_READ":
                return "gives a wrong digest", True
            return f"gives a wrong {' and '.join(names.get(n, f'x{n}') for n in wrong)}", True
    if runs:
        answered = exchange.stimulus[1].event == "realm_call"
        return f"answers {x0}" if answered else "runs the Realm", False
    exits = exchange.stimulus[1].event != "call"
    return f"{'exits with' if exits else 'returns'} {_status(table, int(x0, 16))}", False


def in_words(table: Interface, event: Event) -> str:
    if event.event == "el3_call":
        direction = direction_of(event) or "call"
        return f"the {event.world} world asks EL3 to {direction} {event.register(1):#x}"
    if event.event == "return":
        is_status = event.x[0] < 0x10000
        return (is_status and table.code_name("status", event.x[0] & 0xFF)) or hex(event.x[0])
    if event.event not in ("call", "realm_call"):
        return plain_words(event)
    name = table.command_name("host" if event.event == "call" else "realm", event.x[0])
    if name is None:
        return plain_words(event)
    arguments = enumerate(table.commands[name].arguments, start=1)
    return f"{name}({', '.join(f'{a}={event.register(n):#x}' for n, a in arguments)})"


def _answer(table: Interface, name: str, access: str, answer: str, x: dict[int, str]) -> str:
    parts = []
    if access:
        values = _unexcused(access).replace("&", "no bits but those of ").split("|")
        choice = " or ".join(values) if len(values) <= 2 else f"one of {values[0]} to {values[-1]}"
        parts.append({"done": "no fault", "fault": "a fault"}.get(access, choice))
    if answer == "realm":
        registers = ", ".join(f"x{number}={word}" for number, word in sorted(x.items()))
        parts.append(f"the Realm runs with {registers}" if registers else "the Realm runs")
    elif answer:
        command = table.commands.get(name)
        fields = command.results if command and command.caller == "host" else []
        results = [f"{field}={x[n]}" for n, field in enumerate(fields, start=1) if n in x]
        results += [
            f"x{n}={word}" for n, word in sorted(x.items()) if n > len(fields) and word != "0x0"
        ]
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
            _answer(
                table,
                exchange.name,
                a["access"],
                a["answer"],
                _registers(a, len(exchange.last[1].x)),
            )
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
    if ruling["refused"] == "place":
        return _wrong_place(in_words(table, event), exchange, members(ruling["places"]))
    if ruling["refused"] == "digest":
        allowed = ["the digest that this history has had before, which no other has"]
        why = "equal histories have equal digests, a digest fills 4 or 8 words, and none is zero"
    elif mistake(table, exchange, ruling)[0].endswith("should be zero"):
        why = "a register that carries no result is zero"
    elif exchange.name == "MEASUREMENT_READ" and not failed:
        why = "the initial measurement is the hash of what the Realm was built from"
    elif exchange.phase in ("end", "instant"):
        why = f"no order of the overlapping calls explains it; in some, {why}"
    elif exchange.name not in table.commands or (event.event == "agent" and not failed):
        why = "the state that the earlier calls have left"
    return report(in_words(table, event), allowed, why, observed(table, exchange))


def _wrong_place(call: str, exchange: Exchange, places: list[Record]) -> str:
    allowed = [
        f"the Realm runs at {' or '.join(members(place['pcs']))}"
        + "".join(
            f", with an {_ABORTS[place['beyond']]} taken at {pc} for {place['far']}"
            for pc in members(place["elr"])
        )
        for place in places
    ]
    seen = exchange.for_judge()
    el1 = zip(("ESR_EL1", "FAR_EL1", "ELR_EL1"), seen["el1"], strict=False)
    got = ", ".join([f"the Realm runs at {seen['pc']}", *map("=".join, el1)])
    return report(call, allowed, "its entry point, and the calls and aborts since", got)
