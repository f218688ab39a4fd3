"""The states of the model that explain a log so far. Without overlapping calls there is one."""

from realmcheck.design.dialect import Exchange
from realmcheck.engines.tla.stepper import Stepper, held
from realmcheck.errors import Undecided
from realmcheck.formats.log import ACCESSES
from realmcheck.formats.values import Record, Value, compact, members, set_of

# The orders of overlapping calls that are searched for one event.
MAX_STATES = 10_000
# Beyond so many at once, or so many spare ones summed over events, the model is asked to merge.
_CROWD = 300
_SURPLUS = 5_000

# Of several refusals, the one that comes nearest to an explanation is told.
_REFUSALS = ("doubt", "place", "rule", "digest", "answer", "access")


def allowances_in(ruling: Record) -> list[str]:
    """Those that it took, or that would turn a refusal."""
    return members(ruling["needs"]) if "needs" in ruling else []


class Explanations:
    def __init__(self, model: Stepper, remembered: int) -> None:
        self._remembered = remembered
        self._model = model
        self._start = model.hold("Unread")
        self._states = self._before = [self._start]
        self._surplus = 0
        self._answers: dict[tuple[str, int, str], Record] = {}
        self._shortcuts: dict[tuple[int, ...], tuple[Record, Exchange]] = {}

    def restart(self) -> None:
        self._states, self._surplus = [self._start], 0

    def follow(self, exchange: Exchange) -> Record:
        """The model's ruling on the next exchange, over all the explanations."""
        if len(self._answers) >= self._remembered:
            self._answers.clear()
            self._shortcuts.clear()
            self._model.keep_only([self._start, *self._states])
        self._surplus += len(self._states) - 1
        if self._surplus > _SURPLUS:
            self._states, self._surplus = self._coarsened(self._states), 0
        self._before = self._states[:]
        if exchange.phase == "whole" and len(self._states) == 1:
            return self._follow_alone(exchange)
        question = exchange.for_judge()
        if exchange.phase in ("whole", "begin"):
            return self._rule("Judge" if exchange.phase == "whole" else "Begin", question)
        if exchange.phase == "instant" and exchange.stimulus[1].event not in ACCESSES:
            self._explore("AdvanceAny")
            ruling = self._rule("Judge", question)
        else:
            if exchange.phase == "instant" and (begun := self._rule("Begin", question))["open"]:
                return begun
            self._explore("Advance", exchange.stimulus[1].lane)
            ruling = self._rule("Finish", question)
        self._drop_hasty()
        return ruling

    def follow_again(self, exchange: Exchange) -> Record:
        """In place of the last exchange."""
        self._states = self._before
        return self.follow(exchange)

    def _follow_alone(self, exchange: Exchange) -> Record:
        """Traces share their set-up as the very same events, which then cost one look-up each."""
        key = self._states[0], id(exchange.stimulus[1]), id(exchange.last[1]), id(exchange.args)
        if shortcut := self._shortcuts.get(key):
            self._states = shortcut[0]["next"][:]
            return shortcut[0]
        ruling = self._rule("Judge", exchange.for_judge())
        if len(self._shortcuts) >= self._remembered:
            self._shortcuts.clear()
        # The exchange is kept so that no other event can take the address of one of its own.
        self._shortcuts[key] = ruling, exchange
        return ruling

    def _ask(self, operator: str, state: int, *arguments: Value) -> Record:
        key = operator, state, compact(arguments)
        if key not in self._answers:
            self._answers[key] = self._model.apply_to(*key)
        return self._answers[key]

    def _rule(self, operator: str, question: Record) -> Record:
        rulings = [self._ask(operator, state, question) for state in self._states]
        self._states = sorted({state for ruling in rulings for state in ruling["next"]})
        if accepted := [ruling for ruling in rulings if not ruling["refused"]]:
            return min(accepted, key=lambda ruling: len(allowances_in(ruling)))
        if len(rulings) == 1:
            return rulings[0]
        excuses = sorted(filter(None, map(allowances_in, rulings)), key=len)
        return min(rulings, key=lambda ruling: _REFUSALS.index(ruling["refused"])) | {
            "allowed": set_of(each for ruling in rulings for each in members(ruling["allowed"])),
            "failed": set_of(each for ruling in rulings for each in members(ruling["failed"])),
            "needs": set_of(excuses[0] if excuses else []),
        }

    def _explore(self, operator: str, *arguments: Value) -> None:
        """Adds whatever the calls under way can have done by now."""
        reached = self._reached(self._states, _CROWD, operator, *arguments) or self._reached(
            self._coarsened(self._states), MAX_STATES, operator, *arguments
        )
        if not reached:
            raise Undecided(f"the overlapping calls have over {MAX_STATES:,} orders that differ")
        self._states = reached

    def _reached(self, starts: list[int], most: int, operator: str, *arguments: Value) -> list[int]:
        """None, if they are too many."""
        states, seen = starts[:], set(starts)
        for state in states:  # The list grows as it is read.
            new = set(self._ask(operator, state, *arguments)["next"]) - seen
            seen |= new
            states += sorted(new)
            if len(seen) > most:
                return []
        return states

    def _coarsened(self, states: list[int]) -> list[int]:
        return sorted(self._model.apply("Coarsened", set_of(map(held, states)))["next"])

    def _drop_hasty(self) -> None:
        """A state that another can still reach adds nothing, and will be found again if needed."""
        if len(self._states) > 1:
            later = {s for state in self._states for s in self._ask("AdvanceAny", state)["next"]}
            self._states = [state for state in self._states if state not in later]
