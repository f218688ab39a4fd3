"""Random examples for 2.0: those of 1.0, with operations left half done and ranges widened."""

import contextlib
from collections.abc import Iterator

from realmcheck.design.catalogue import Model, shipped_models
from realmcheck.design.dice import Dice
from realmcheck.design.plugin import design_of
from realmcheck.design.suite import Fuzzing
from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm2 import bus, host, plans
from realmcheck.designs.rmm2.translation import activation, header_in_1_0, translated
from realmcheck.formats.log import WORD_MASK, Event, Header
from realmcheck.targets.arena import arena_of

_SLOTS = 3
_ONE_ON_A_DEVICE_IN = 3
# How seldom a command is varied: each example picks one.
_RARITIES = (4, 12, 40)
_ON_HANDLES = ("OP_CONTINUE", "OP_CANCEL", "OP_MEM_RECLAIM", "OP_MEM_DONATE")
_TRANSFERRING = ("REALM_CREATE", "REALM_DESTROY", "REC_CREATE", "REC_DESTROY")


class Moves(Fuzzing):
    needed = ("REALM_CREATE",)

    def __init__(self, header: Header, older: Fuzzing) -> None:
        self._table, self._older = interface(header.edition), older
        self.conditions = self._table.conditions + self._table.orderings
        self.react = host.react
        # The moves of 1.0 keep to the start of the arena, and the Host's stock to its end.
        arena = arena_of(header)
        self._list = arena[len(arena) * 3 // 4]

    def example(self, number: int, dice: Dice, moves: int) -> list[Event]:
        plan, rarity = activation(self._table), dice.pick(_RARITIES)
        stimuli = list(translated(self._table, self._older.example(number, dice, moves)))
        named = [each.x[1] for each in stimuli if each.event == "call" and each.x[1:]] or [0]
        begun: list[int] = []
        for stimulus in stimuli:
            name = stimulus.event == "call" and self._table.command_name("host", stimulus.x[0])
            is_varied = name and dice.one_in(2 if name in _TRANSFERRING else rarity)
            if not name or not is_varied or name == "REC_ENTER":
                plan.append(stimulus)
            elif "oaddr" in self._table.commands[name].arguments and dice.one_in(2):
                plan += self._widened(name, stimulus, dice, named)
            else:
                slot = next((each for each in range(_SLOTS) if each not in begun), None)
                if slot is None:
                    plan.append(plans.directive("finish", slot := begun.pop(0)))
                plan.append(plans.directive("start", slot, *stimulus.x))
                begun.append(slot)
            while begun and stimulus.event != "write" and not dice.one_in(4):
                if dice.one_in(2):
                    plan.append(plans.directive("finish", begun.pop(dice.below(len(begun)))))
                else:
                    plan.append(self._on_handle(dice.pick(begun), dice, named))
        return plan + [plans.directive("finish", slot) for slot in begun]

    def _on_handle(self, slot: int, dice: Dice, named: list[int]) -> Event:
        if dice.one_in(2):
            return plans.directive("step", slot)
        if dice.one_in(2):
            flaw = dice.below(len(plans.OFFERS))
            word = dice.below(4) if plans.OFFERS[flaw] == "length" else dice.pick(named)
            return plans.directive("offer", slot, flaw, word)
        name = dice.pick(_ON_HANDLES)
        arguments = (dice.below(2),) if name == "OP_CONTINUE" else (self._list, dice.below(4))
        return plans.directive("on", slot, self._table.commands[name].id, *arguments)

    def _widened(self, name: str, call: Event, dice: Dice, named: list[int]) -> list[Event]:
        """Over further pages, by a list."""
        table, x = self._table, [call.register(n) for n in range(6)]
        count = 1 + dice.below(4)
        x[3] = (x[3] + (count - 1) * PAGE) & WORD_MASK
        words = [x[5], *(plans.descriptor(table, dice.pick(named)) for _ in range(count - 1))]
        x[4] = x[4] & ~0xFFFF | table.packed(form=plans.ADDRESS_LIST, list_length=count)
        x[5] = self._list + dice.pick((0, 8, PAGE - 8 * count))
        writes = [
            plans.event(event="write", pa=x[5] + 8 * number, value=word)
            for number, word in enumerate(words)
            if "UNMAP" not in name
        ]
        return [*writes, plans.event(event="call", cpu=call.cpu, x=tuple(x))]


class WithDevices(Fuzzing):
    """Some examples are on a device, whose Host plays the others too."""

    def __init__(self, plain: Fuzzing, on_devices: Fuzzing) -> None:
        self._plain, self._on_devices = plain, on_devices
        self.conditions = [*plain.conditions, *on_devices.conditions]
        self.needed, self.react = plain.needed, on_devices.react

    def example(self, number: int, dice: Dice, moves: int) -> list[Event]:
        is_on_device = dice.one_in(_ONE_ON_A_DEVICE_IN)
        return (self._on_devices if is_on_device else self._plain).example(number, dice, moves)


def _fuzzing_of(name: str, header: Header) -> contextlib.AbstractContextManager[Fuzzing]:
    model = shipped_models()[name]
    start = design_of(model).fuzzing
    assert start
    return start(model, header)


@contextlib.contextmanager
def random_moves(_: Model, header: Header) -> Iterator[Fuzzing]:
    with contextlib.ExitStack() as running:
        moves = Moves(header, running.enter_context(_fuzzing_of("rmm", header_in_1_0(header))))
        if header.devices and header.devices.functions:
            yield WithDevices(moves, running.enter_context(_fuzzing_of(bus.MODEL, header)))
        else:
            yield moves
