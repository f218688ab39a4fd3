"""Says why the model refuses an exchange: the call, what it allows and why, and what came back."""

from typing import NamedTuple

from realmcheck.design.dialect import Exchange
from realmcheck.designs.el3.calls import direction_of
from realmcheck.designs.rmi import instructions
from realmcheck.formats.interface import SVE_HINT, Interface
from realmcheck.formats.log import Event
from realmcheck.formats.values import Record, members, pairs
from realmcheck.judging.words import ASTRAY, plain_subject, plain_words, report

# By whether the address lies beyond the IPA width.
_ABORTS = {False: "external abort", True: "address size fault"}
_ALWAYS_TOLD = 8
_INSTRUCTIONS = {
    "lock": "take its lock",
    "unlock": "release its lock",
    "write": "set the granule's GPI to {space}",
    "invalidate": "invalidate the granule's cached GPT entries",
    "flush": "flush the granule in the {space} address space",
}


def subject(table: Interface, event: Event) -> str:
    """What a stimulus is, without its arguments."""
    if event.event == "realm_instruction":
        return instructions.name_of(event.esr)
    if event.event not in ("call", "realm_call"):
        return plain_subject(event)
    caller = "host" if event.event == "call" else "realm"
    return table.command_name(caller, event.x[0]) or "an unknown call"


def command_of(exchange: Exchange) -> str:
    """That whose outcome the answer is: an operation's last call has its command's results."""
    return str((exchange.args or {}).get("command", exchange.name))


def monitor_symptom(call: Event, ruling: Record) -> str:
    direction = direction_of(call)
    if members(ruling["allowed"]):
        return f"EL3 gives the wrong result when asked to {direction}"
    due = [step["op"] for _, step in pairs(ruling["due"])]
    return f"EL3 misses its {due[0] if due else 'return'} step when asked to {direction}"


def _unexcused(word: str) -> str:
    """Its values but for those that take an allowance."""
    return "|".join(value for value in word.split("|") if ":" not in value)


def _fits(word: str, allowed: str) -> bool:
    def agrees(value: str) -> bool:
        mask, _, fixed = value.removeprefix("&").partition("=")
        return int(word, 16) & int(mask, 16) == int(fixed, 16) if fixed else value == word

    return allowed == "unspecified" or any(map(agrees, allowed.split("|")))


def _choices(word: str) -> list[str]:
    parts = (value.removeprefix("&").partition("=") for value in _unexcused(word).split("|"))
    return [f"{fixed} in the bits {mask}" if fixed else mask for mask, _, fixed in parts]


def _registers(allowed: Record, shown: int) -> dict[int, str]:
    kept = {n: word for n, word in pairs(allowed["kept"]) if allowed["firstKept"] <= n < shown}
    zeros = dict.fromkeys(range(allowed["firstZero"], min(allowed["lastZero"] + 1, shown)), "0x0")
    return kept | zeros | {number: _unexcused(word) for number, word in pairs(allowed["x"])}


class Mistake(NamedTuple):
    got: str
    # Whether it is only in the results.
    in_results: bool = False
    # The rule that it breaks, where the failure conditions do not say.
    why: str = ""
    first_wrong: int = 0


def mistake(table: Interface, exchange: Exchange, ruling: Record) -> Mistake:
    seen, allowed = exchange.for_judge(), members(ruling["allowed"])
    if not ruling["refused"]:
        return Mistake("leaves out a result")
    if ruling["refused"] == "place":
        return Mistake(ASTRAY)
    if ruling["refused"] == "rule":
        return Mistake(ruling["why"], why=f"it {ruling['why']}")
    if ruling["refused"] == "digest":
        why = "equal histories have equal digests, a digest fills 4 or 8 words, and none is zero"
        return Mistake("gives a wrong digest", True, why)
    if ruling["refused"] == "access":
        if seen["access"] == "fault":
            return Mistake("faults")
        must_fault = all(each["access"] == "fault" for each in allowed)
        return Mistake("does not fault" if must_fault else "gives a wrong value")
    runs, x0 = seen["answer"] == "realm", next(iter(seen["x"]), "0x0")
    kind = exchange.stimulus[1].event
    for each in allowed:
        due = _registers(each, len(seen["x"]))
        answers_call = kind == "realm_call" or not runs
        if each["answer"] == seen["answer"] and (_fits(x0, due.get(0, x0)) or not answers_call):
            wrong = [n for n, word in enumerate(seen["x"]) if not _fits(word, due.get(n, word))]
            found = _wrong_registers(table, command_of(exchange), each, wrong or [0])
            return found._replace(first_wrong=min(wrong, default=0))
    if runs:
        return Mistake(f"answers {x0}" if kind == "realm_call" else "runs the Realm")
    return Mistake(f"{'returns' if kind == 'call' else 'exits with'} {_status(table, int(x0, 16))}")


def _wrong_registers(table: Interface, name: str, allowed: Record, wrong: list[int]) -> Mistake:
    if all(allowed["firstZero"] <= n <= allowed["lastZero"] for n in wrong):
        why = "a register that carries no result is zero"
        return Mistake("leaves a value in a register that should be zero", why=why)
    if not set(wrong) & {number for number, _ in pairs(allowed["x"])}:
        why = "a Realm finds its other registers as it left them"
        return Mistake("changes a register that the Realm should keep", True, why)
    if name == "MEASUREMENT_READ":
        why = "the initial measurement is the hash of what the Realm was built from"
        return Mistake("gives a wrong digest", True, why)
    if name == "INSTRUCTION":
        return Mistake("gives a wrong value", True)
    names = dict(enumerate(table.commands[name].results if name in table.commands else [], start=1))
    return Mistake(f"gives a wrong {' and '.join(names.get(n, f'x{n}') for n in wrong)}", True)


def wrong_token(question: Exchange, ruling: Record) -> str:
    problem = (question.args or {}).get("malformed")
    return report(
        "the Realm has read all of a token",
        ["the Realm's challenge, personalisation value, measurements and hash algorithm"],
        "a token has the form and the claims of A7.2.3",
        f"a token that {ruling['why']}{f': {problem}' if problem else ''}",
    )


def in_words(table: Interface, event: Event) -> str:
    if event.event == "el3_call":
        direction = direction_of(event) or "call"
        return f"the {event.world} world asks EL3 to {direction} {event.register(1):#x}"
    if event.event == "realm_instruction":
        return f"the Realm executes {instructions.name_of(event.esr)} (syndrome {event.esr:#x})"
    if event.event == "return":
        is_status = event.x[0] < 0x10000
        return (is_status and table.code_name("status", event.x[0] & 0xFF)) or hex(event.x[0])
    if event.event not in ("call", "realm_call"):
        return plain_words(event)
    name = table.command_name("host" if event.event == "call" else "realm", event.x[0])
    if name is None:
        return plain_words(event)
    arguments = enumerate(table.commands[name].arguments, start=1)
    hint = " with the SVE hint" if event.x[0] & SVE_HINT else ""
    return f"{name}({', '.join(f'{a}={event.register(n):#x}' for n, a in arguments)}){hint}"


def _answer(table: Interface, name: str, access: str, answer: str, x: dict[int, str]) -> str:
    parts = []
    if access:
        values = _choices(access)
        choice = " or ".join(values) if len(values) <= 2 else f"one of {values[0]} to {values[-1]}"
        parts.append({"done": "no fault", "fault": "a fault"}.get(access, choice))
    if answer == "realm":
        registers = ", ".join(f"x{n}={'|'.join(_choices(word))}" for n, word in sorted(x.items()))
        parts.append(f"the Realm runs with {registers}" if registers else "the Realm runs")
    elif answer and 0 not in x:
        parts.append("another answer")
    elif answer:
        command = table.commands.get(name)
        fields = command.results if command and command.caller == "host" else []
        results = [f"{field}={x[n]}" for n, field in enumerate(fields, start=1) if n in x]
        results += [
            f"x{n}={word}" for n, word in sorted(x.items()) if n > len(fields) and word != "0x0"
        ]
        status = "any status" if x[0].startswith("&") else _status(table, int(x[0], 16))
        parts.append(", ".join([f"returns {status}", *results]))
    return ", then ".join(parts)


def _status(table: Interface, x0: int) -> str:
    status = table.code_name("status", x0 & 0xFF) if x0 < 0x10000 else None
    return hex(x0) if status is None else f"{status}({x0 >> 8})" if x0 >> 8 else status


def refusal(
    table: Interface, exchange: Exchange, ruling: Record, monitor_call: Event | None
) -> str:
    event, seen = exchange.stimulus[1], exchange.for_judge()
    ways = [(a, _registers(a, len(seen["x"]))) for a in members(ruling["allowed"])]

    def told(x: dict[int, str]) -> dict[int, str]:
        """Beyond x8, only the registers that are wrong."""
        return {
            n: word
            for n, word in x.items()
            if n <= _ALWAYS_TOLD
            or n >= len(seen["x"])
            or any(n in due and not _fits(seen["x"][n], due[n]) for _, due in ways)
        }

    allowed = sorted(
        {
            _answer(table, command_of(exchange), a["access"], a["answer"], told(due))
            for a, due in ways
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
    if rule := mistake(table, exchange, ruling).why:
        why = rule
    elif exchange.phase in ("end", "instant"):
        why = f"no order of the overlapping calls explains it; in some, {why}"
    elif exchange.name not in table.commands or (event.event == "agent" and not failed):
        why = "the state that the earlier calls have left"
    x = told(dict(enumerate(seen["x"])))
    got = _answer(table, command_of(exchange), seen["access"], seen["answer"], x)
    return report(in_words(table, event), allowed, why, got)


def _wrong_place(call: str, exchange: Exchange, places: list[Record]) -> str:
    allowed = [
        f"the Realm runs at {' or '.join(members(place['pcs']))}"
        + "".join(
            f", with an {_ABORTS[place['beyond']]} taken at {pc} for {place['far']}"
            if place["far"]
            else f", with an Unknown exception taken at {pc}"
            for pc in members(place["elr"])
        )
        for place in places
    ]
    seen = exchange.for_judge()
    el1 = zip(("ESR_EL1", "FAR_EL1", "ELR_EL1"), seen["el1"], strict=False)
    got = ", ".join([f"the Realm runs at {seen['pc']}", *map("=".join, el1)])
    return report(call, allowed, "its entry point, and the calls and aborts since", got)
