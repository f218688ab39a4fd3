"""The granules that a Host has left over for donations and lists."""

from collections.abc import Sequence

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event, Header
from realmcheck.targets.arena import arena_of


class Stock:
    """It takes from the top of the arena, and passes over all that a plan names."""

    def __init__(self, header: Header, plan: Sequence[Event]) -> None:
        self._arena = arena_of(header, 1)
        words = (word for each in plan for word in (each.pa, each.value or 0, *each.x))
        self._taken = {word // PAGE * PAGE for word in words}

    def take(self, count: int, alignment: int = 1) -> range:
        for last in reversed(self._arena):
            run = range(last - (count - 1) * PAGE, last + PAGE, PAGE)
            is_placed = run.start // PAGE % alignment == 0 and run.start in self._arena
            if is_placed and self._taken.isdisjoint(reversed(run)):
                self._taken.update(run)
                return run
        raise Undecided(f"the firmware asks for {count} granules more than its memory has left")
