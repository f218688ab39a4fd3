"""The bench of 1.0 on a firmware of 2.0: a Host translates its calls, and sees each through."""

from collections.abc import Iterable

from realmcheck.design.port import Runner
from realmcheck.designs.rmi import explain
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm.port_bench import Bench, require, sound_run
from realmcheck.designs.rmm2 import plans
from realmcheck.designs.rmm2.host import Host
from realmcheck.designs.rmm2.stock import Stock
from realmcheck.designs.rmm2.translation import activation, header_in_1_0, translated
from realmcheck.formats.log import Event
from realmcheck.targets.target import Target
from realmcheck.testing.conversation import Rehearsals


class Bench2(Bench):
    def __init__(self, target: Runner) -> None:
        assert isinstance(target, Target)
        super().__init__(target, header_in_1_0(target.header))
        self.table = interface(target.header.edition)
        self._talk = Rehearsals(target)
        self._stimuli = self._talk.stimuli
        self._host = Host(target.header, self._talk, Stock(target.header, []))
        self._activation = activation(self.table)

    def _lowered(self, cpu: int) -> list[Event]:
        return list(translated(self.table, super()._lowered(cpu)))

    def _see_through(self, stimulus: Event) -> tuple[int, ...]:
        """The last results, if it is a call that returns. The first call activates the RMM."""
        while self._activation and stimulus.event == "call":
            self._host.complete(self._activation.pop(0))
        if stimulus.event == "call":
            return self._host.complete(stimulus)
        self._host.play(stimulus)
        return ()

    def play(self, stimuli: Iterable[Event]) -> list[Event]:
        known = len(sound_run(self.target, self._stimuli).events)
        with self._talk:
            for stimulus in stimuli:
                self._see_through(stimulus)
        return sound_run(self.target, self._stimuli).events[known:]

    def refusal(self) -> str | None:
        """Plays the set-up as far as the first call that fails, and names that."""
        refusal = None
        with self._talk:
            for stimulus in self._lowered(cpu=0):
                if (results := self._see_through(stimulus)) and results[0]:
                    refusal = f"{explain.in_words(self.table, stimulus)} returned {results[0]:#x}"
                    break
        sound_run(self.target, self._stimuli)
        return refusal

    def prepare(self) -> None:
        refusal = self.refusal()
        require(not refusal, f"{refusal}, not success")

    def call(self, name: str, *arguments: int, cpu: int = 0) -> Event:
        """The last event that a command of 2.0 causes."""
        self.prepare()
        return self.play([plans.call(self.table, name, *arguments, cpu=cpu)])[-1]

    def first_answer(self, name: str, *arguments: int) -> Event:
        """To a command that is the first of its trace."""
        return sound_run(self.target, [plans.call(self.table, name, *arguments)]).events[-1]

    def all_but_last_call(self) -> Event:
        """Plays the set-up as far as its last call, and gives that."""
        last = self.tour.calls.pop()
        self.prepare()
        self.tour.calls.append(last)
        *parameters, call = self._lowered(cpu=0)
        self.play(parameters)
        return call
