"""Each hang must be waited for, so a command that keeps hanging is left out of what follows."""

from collections import Counter

from realmcheck.design.dialect import Dialect
from realmcheck.formats.log import SCHEDULING, Event
from realmcheck.targets.target import Target

_OF_ONE_COMMAND = 3
_IN_ALL = 20
_MUTE = "the target does not answer even an empty trace; does it flush its output?"


class Hangs:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._counts: Counter[str] = Counter()
        self.commands: set[str] = set()
        self._left_out: set[str] = set()
        self.is_mute = False

    def note_silence(self, target: Target) -> None:
        """A target that hangs with no stimulus at all will not do better without some."""
        self.is_mute = self.is_mute or any(e.event == "hang" for e in target.run([]).events)

    def note(self, stimulus: Event, *, is_racing: bool) -> None:
        subject = "racing" if is_racing else self._subject(stimulus)
        self._counts[subject] += 1
        if self._counts[subject] >= _OF_ONE_COMMAND:
            self.commands.add(subject)

    def leaves_out(self, stimulus: Event) -> bool:
        if not self.commands or (subject := self._subject(stimulus)) not in self.commands:
            return False
        self._left_out.add(subject)
        return True

    def doubts(self) -> list[str]:
        """For what has been left out since it was last asked."""
        names, self._left_out = sorted(self._left_out), set()
        doubts = [f"{name} keeps hanging, so it was left out of later traces" for name in names]
        return [_MUTE, *doubts] if self.is_mute else doubts

    @property
    def are_too_many(self) -> bool:
        return self.is_mute or self._counts.total() >= _IN_ALL

    def _subject(self, stimulus: Event) -> str:
        return "racing" if stimulus.event in SCHEDULING else self._dialect.subject(stimulus)
