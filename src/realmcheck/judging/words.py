"""Events and divergences in words, as far as those are the same for every design."""

from realmcheck.formats.log import Event, Wait

FAILURE_WORDS = {"crash": "crashes", "hang": "hangs"}
ASTRAY = "resumes the Realm in the wrong place or state"

_OTHER_STIMULI = {
    "read": "the Host reads {pa:#x}",
    "write": "the Host writes {pa:#x}",
    "realm_read": "the Realm reads IPA {ipa:#x}",
    "realm_write": "the Realm writes IPA {ipa:#x}",
    "realm_abort": "the Realm takes an abort at IPA {ipa:#x}",
    "irq": "an interrupt stops the Realm",
    "fiq": "a fast interrupt stops the Realm",
    "serror": "a system error with the syndrome {esr:#x} stops the Realm",
    "probe": "an access to {pa:#x} in the {pas} address space",
    "gpt_lock": "EL3 takes its lock",
    "gpt_unlock": "EL3 releases its lock",
    "gpt_write": "EL3 sets the GPI of {size:#x} bytes at {pa:#x} to {gpi}",
    "gpt_tlbi": "EL3 invalidates {size:#x} bytes at {pa:#x}",
    "flush": "EL3 flushes {size:#x} bytes at {pa:#x} in the {pas} address space",
    "el3_return": "EL3 returns {x[0]:#x}",
}
_SUBJECTS = {
    "read": "a Host read",
    "write": "a Host write",
    "realm_read": "a Realm read",
    "realm_write": "a Realm write",
    "realm_abort": "an abort",
    "irq": "an interrupt",
    "fiq": "a fast interrupt",
    "serror": "a system error",
    "probe": "a probe",
    "el3_call": "a call to EL3",
    "crash": "the firmware",
    "hang": "the firmware",
}


def plain_subject(event: Event) -> str:
    return _SUBJECTS.get(event.event, event.name or event.event)


def plain_words(event: Event) -> str:
    if event.event == "agent":
        return f"{event.name}({', '.join(map(hex, event.x))})"
    if event.event in ("call", "realm_call", "el3_call"):
        return f"function {event.x[0]:#x}"
    if event.event == "return":
        return hex(event.register(0))
    return _OTHER_STIMULI.get(event.event, event.event).format(**dict(event))


def symptom(subject: str, conditions: tuple[str, ...], got: str) -> str:
    where = f" with {' and '.join(conditions)}" if conditions else ""
    return f"{subject}{where} {got}"


def report(call: str, allowed: list[str], why: str, got: str) -> str:
    lines = {"call": call, "allowed": "; or ".join(allowed), "why": why, "got": got}
    return "\n".join(f"{title + ':':9}{text}" for title, text in lines.items() if text)


def explain_waits(hang: Event) -> str:
    """Follows the waits from the CPU that hangs, until they close a cycle or end."""
    waits = {wait.cpu: wait for wait in hang.waits}
    chain: list[Wait] = []
    wait = waits.get(hang.cpu)
    while wait and wait not in chain:
        chain.append(wait)
        wait = None if wait.holder is None else waits.get(wait.holder)
    cycle = chain[chain.index(wait) :] if wait else chain
    return "; ".join(map(_in_words, cycle))


def _in_words(wait: Wait) -> str:
    lock = "a lock" if wait.pa is None else f"the lock of {wait.pa:#x}"
    if wait.holder is None:
        return f"CPU {wait.cpu} waits for {lock}, which no CPU has taken"
    holder = "it holds itself" if wait.holder == wait.cpu else f"CPU {wait.holder} holds"
    return f"CPU {wait.cpu} waits for {lock}, which {holder}"
