"""An example is a number of moves. The model follows each as it is made."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from realmcheck.design.catalogue import Model
from realmcheck.design.dice import Dice
from realmcheck.design.suite import Fuzzing
from realmcheck.designs.el3 import calls
from realmcheck.designs.rmi.platform import real_size_instance
from realmcheck.designs.rmi.table import interface_of
from realmcheck.designs.rmm import staging
from realmcheck.designs.rmm.fuzzing import depth, host_moves, monitor_moves, realm_moves
from realmcheck.designs.rmm.fuzzing.building import NoRoom, some_running
from realmcheck.designs.rmm.fuzzing.guide import Guide
from realmcheck.designs.rmm.fuzzing.script import Call, Script
from realmcheck.designs.rmm.fuzzing.twists import twisted
from realmcheck.engines.tla import stepper
from realmcheck.formats.log import Event, Header
from realmcheck.targets.arena import arena_of

# A block of RAM takes a thousand calls, so only the last of so many examples has one.
_FOLDED_RAM_EVERY = 10
_LEVELS_OF_VARIETY = 16
_ADDED_AT_ONCE = 4


class RandomMoves(Fuzzing):
    def __init__(self, model: Model, header: Header, guide: Guide) -> None:
        arena_of(header)
        self._header, self._table, self._guide = header, interface_of(model), guide
        self._added = list(model.manifest.commands)
        self._has_rmm = "call" in header.recorded
        self._moves = [*host_moves.MOVES, *realm_moves.MOVES] if self._has_rmm else []
        self._moves += monitor_moves.MOVES if "el3_call" in header.recorded else ()
        self.conditions, self.needed = (
            calls.CONDITIONS,
            ["EL3_REALM_DELEGATE", "EL3_SECURE_DELEGATE"],
        )
        if self._has_rmm:
            self.conditions = self._table.conditions + self._table.orderings
            self.needed, self.deep_states = self._added or ["REALM_CREATE"], depth.DEEP_STATES

    def example(self, number: int, dice: Dice, moves: int) -> list[Event]:
        """Each leaves some kinds of move out, so that the others get further."""
        script, level = (
            Script(self._header, self._table, self._guide),
            dice.below(_LEVELS_OF_VARIETY),
        )
        kinds = [move for move in self._moves if dice.below(_LEVELS_OF_VARIETY) >= level]

        def make(move: Callable[[Script], None]) -> None:
            script.dice = dice
            with contextlib.suppress(NoRoom):
                move(script)

        if self._has_rmm and number % _FOLDED_RAM_EVERY == 0:
            make(host_moves.fold_ram)
        for _ in range(moves):
            make(dice.next_move(kinds or self._moves, self._moves))
            for name in self._added * _ADDED_AT_ONCE * self._has_rmm:
                make(functools.partial(_added_call, name))
        dice.end_moves()
        if self._has_rmm:
            make(host_moves.take_everything_back)
        if not (self._has_rmm and self._header.runs_image):
            return script.stimuli
        steps = [staging.Step(each, n in script.successes) for n, each in enumerate(script.stimuli)]
        return staging.staged_in_part(steps, self._header)

    def deep_states_in(self, allowed: Sequence[Event]) -> Iterable[str]:
        return depth.deep_states_in(self._table, allowed)


def _added_call(name: str, script: Script) -> None:
    """A design's own command, with the arguments of calls that the model has taken."""
    table, dice, command = script.table, script.dice, script.table.commands[name]
    fields = {table.field_of(argument) for argument in command.arguments}
    earlier = [
        {table.field_of(argument): word for argument, word in each.args.items()}
        for each in script.accepted
        if each.name != "GRANULE_DELEGATE"
    ]
    like = dice.pick([each for each in earlier if fields <= each.keys()] or [{}])
    words = {
        f: dice.pick([e[f] for e in [like] * (f in like) or earlier if f in e] or [0])
        for f in sorted(fields)
    }
    args = {argument: words[table.field_of(argument)] for argument in command.arguments}
    caller = some_running(script)[1] if command.caller == "realm" else None
    call = Call(name, args, caller=caller)
    script.issue(twisted(script, call) if args and dice.one_in(4) else call)


@contextlib.contextmanager
def random_moves(model: Model, header: Header) -> Iterator[Fuzzing]:
    instance = replace(real_size_instance(model, header), module="Steering")
    with stepper.started(instance, compiled=True) as steering:
        yield RandomMoves(model, header, Guide(steering))
