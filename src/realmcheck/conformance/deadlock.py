"""Puts into words what the CPUs of a `hang` wait for."""

from realmcheck.formats.log import Event, Wait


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
