"""Gives high memory a lower place in the model, where a granule's number has 30 bits."""

from dataclasses import dataclass

from realmcheck.designs.rmi.addresses import pa, pa_number
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.log import Header
from realmcheck.formats.values import Record, Value, set_of

GIGABYTE = 2**30
_LOW = 2**42 // GIGABYTE
# From here on, commands treat an address differently, so it cannot stand in for a lower one.
_WIDEST = 2**48 // GIGABYTE


@dataclass(frozen=True)
class _Move:
    gigabytes: range
    to: int


class Relocation:
    """Ranges of whole gigabytes change places with unused ones, so it is its own inverse."""

    def __init__(self, header: Header) -> None:
        self._moves: list[_Move] = []
        stretches = _stretches(header)
        taken = [each for each in stretches if each.stop <= _LOW]
        for high in (each for each in stretches if each.stop > _LOW):
            if any(bank.base + bank.size > _WIDEST * GIGABYTE for bank in header.memory):
                raise Undecided("memory must lie below 2^48")
            places = (range(each.stop, each.stop + len(high)) for each in [range(1), *taken])
            free = (p for p in places if p.stop <= _LOW and not _meets(p, [*taken, *stretches]))
            if not (place := next(free, None)):
                raise Undecided("memory must be less than 4 TB: TLC's integers have 32 bits")
            taken.append(place)
            self._moves += [_Move(high, place.start), _Move(place, high.start)]
        banks = [bank.model_copy(update={"base": self.moved(bank.base)}) for bank in header.memory]
        # The machine as the model has it.
        self.header = header.model_copy(update={"memory": banks})

    def moved(self, address: int) -> int:
        moves = (each for each in self._moves if address // GIGABYTE in each.gigabytes)
        return address + sum((each.to - each.gigabytes.start) * GIGABYTE for each in moves)

    @property
    def constant(self) -> Record:
        """Relocations, of Words.tla."""
        return set_of(
            {"from": each.gigabytes.start, "count": len(each.gigabytes), "to": each.to}
            for each in self._moves
        )

    def restored(self, steps: list[Step]) -> list[Step]:
        """With the firmware's addresses in place of the model's."""
        if not self._moves:
            return steps
        return [Step(self._within(step.label), step.state) for step in steps]

    def _within(self, value: Value) -> Value:
        if isinstance(value, list):
            return [self._within(part) for part in value]
        if not isinstance(value, dict):
            return value
        if value.keys() == pa(0).keys():
            return pa(self.moved(pa_number(value)))
        return {name: self._within(part) for name, part in value.items()}


def _stretches(header: Header) -> list[range]:
    """The gigabytes that have memory, or an address next to it."""
    stretches: list[range] = []
    for bank in sorted(header.memory, key=lambda bank: bank.base):
        start = max(bank.base - 1, 0) // GIGABYTE
        if stretches and start <= stretches[-1].stop:
            start = stretches.pop().start
        stretches.append(range(start, min((bank.base + bank.size) // GIGABYTE + 1, _WIDEST)))
    return stretches


def _meets(place: range, others: list[range]) -> bool:
    return any(place.start < other.stop and other.start < place.stop for other in others)
