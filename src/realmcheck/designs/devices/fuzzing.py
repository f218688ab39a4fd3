"""Random examples on a device: moves of the Host, the Realms and the device, in any order."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace

from realmcheck.design.catalogue import Model
from realmcheck.design.dice import Dice
from realmcheck.design.suite import Fuzzing
from realmcheck.designs.devices import host
from realmcheck.designs.devices.drills import moves
from realmcheck.designs.devices.drills.scene import REGISTERS, Bench, Step, plugged_in
from realmcheck.designs.devices.suites import conditions_of
from realmcheck.formats.log import Event, Header

# One in so many moves is of the PDEVs or the SMMU, which are soon ruined.
_RARITY_OF_WRECKERS = 12
_CALLS_IN_A_MOVE = 3


def _ask(name: str, bench: Bench) -> None:
    bench.ask(name, bench.own)


def _do(name: str, bench: Bench) -> None:
    bench.do(bench.own, name)


_HALVES: dict[str, Step] = {
    **{f"ask {name}": functools.partial(_ask, name) for name in moves.REALM_CALLS},
    **{f"do {name}": functools.partial(_do, name) for name in moves.OPERATIONS},
    "carry": lambda bench: bench.tell("carry", *bench.own.objects),
    "converse": lambda bench: bench.tell("converse", *bench.own.objects),
    "enter": lambda bench: bench.load(bench.a, REGISTERS),
    "store": lambda bench: bench.store(bench.a, REGISTERS),
    "observe": Bench.observe,
}
_USUAL = [
    step
    for name, step in (moves.OF_VDEV | moves.OF_REALM | moves.SEQUENCES | _HALVES).items()
    if name != "end realm"
]
_WRECKERS = [*(moves.OF_PDEVS | moves.OF_SMMU).values(), moves.OF_VDEV["end realm"]]


def _turn_to_another(bench: Bench, dice: Dice) -> None:
    """The moves are of the first Realm and its VDEV, so this changes which those are."""
    if dice.one_in(2):
        bench.own, bench.other = bench.other, bench.own
    if dice.one_in(2):
        bench.own = replace(bench.own, guest=bench.b if bench.own.guest == bench.a else bench.a)
    if bench.own.guest != bench.a:
        bench.a, bench.b = bench.b, bench.a


class DeviceMoves(Fuzzing):
    def __init__(self, header: Header) -> None:
        self._start = plugged_in(header)
        self.conditions, self.react = conditions_of(header), host.react

    def example(self, number: int, dice: Dice, moves: int) -> list[Event]:
        del number
        bench = self._start.fork()
        bench.do(bench.own, *("CREATE", "LOCK", "START")[: dice.below(4)])
        if dice.one_in(2):
            bench.accept(bench.own)
        for _ in range(moves // _CALLS_IN_A_MOVE):
            if dice.one_in(8):
                _turn_to_another(bench, dice)
            favoured = _WRECKERS if dice.one_in(_RARITY_OF_WRECKERS) else _USUAL
            dice.next_move(favoured, _USUAL + _WRECKERS)(bench)
        return bench.ended()


@contextlib.contextmanager
def random_moves(_: Model, header: Header) -> Iterator[Fuzzing]:
    yield DeviceMoves(header)
