"""Secrets chosen at run time, and where they turn up in a log."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass


def fresh_secret() -> int:
    """Nothing that a firmware could have been built with, or could guess."""
    return secrets.randbits(64)


@dataclass(frozen=True)
class Access:
    """A load or a store that did not fault."""

    line: int
    party: str
    place: str
    value: int
    stores: bool
    # A store to the party's own protected memory.
    private: bool = False


@dataclass(frozen=True)
class Leak:
    store: Access
    load: Access

    def __str__(self) -> str:
        store, load = self.store, self.load
        return (
            f"The secret {store.value:#x}, which {store.party} stored to {store.place} at line "
            f"{store.line}, arrived: {load.party} read it from {load.place} at line {load.line}."
        )


def first_leak(accesses: Iterable[Access]) -> Leak | None:
    """The first load by another party of a value that only one party has stored, in private."""
    kept: dict[int, Access] = {}
    public = {0}
    for access in accesses:
        store = kept.get(access.value)
        if access.value in public:
            continue
        if not access.stores:
            if store and store.party != access.party:
                return Leak(store, access)
        elif not access.private or (store and store.party != access.party):
            public.add(access.value)
        else:
            kept.setdefault(access.value, access)
    return None


def leak_in_words(accesses: Iterable[Access]) -> str | None:
    leak = first_leak(accesses)
    return str(leak) if leak else None
