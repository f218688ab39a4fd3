"""A path through `rmm` at real sizes, one call at a time."""

from dataclasses import dataclass

from realmcheck.engines.tla.stepper import Stepper, held, like
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, compact, members, pairs


class Oracle:
    """Remembers the stepper's answers, because paths often meet."""

    def __init__(self, model: Stepper) -> None:
        self._model = model
        self._blank = model.evaluate("NoCall")
        self._no_call = model.hold("NoCall")
        self._answers: dict[tuple[int, str], Record] = {}

    def start(self) -> "Walk":
        reset = self._model.hold("Boot")
        outline = self._model.evaluate("Outline", held(reset))
        return Walk(self, None, {}, _with_step({"label": {}, "outline": outline, "next": reset}))

    def answer(self, machine: int, call: Record) -> Record:
        key = machine, compact(call)
        if key not in self._answers:
            self._answers[key] = self._asked(machine, call)
        return self._answers[key]

    def _asked(self, machine: int, call: Record) -> Record:
        """A call's `raw` words go into its label, and not to the model."""
        if "raw" in call:
            plain = self.answer(machine, {k: v for k, v in call.items() if k != "raw"})
            return _with_step(plain | {"label": plain["label"] | {"raw": call["raw"]}})
        nested = {k: self._blank[k] | call[k] for k in ("realmParams", "recParams") if k in call}
        answer = self._model.apply("Try", held(machine), like(self._no_call, call | nested))
        if outranked := members(answer["outranked"]):
            answer["label"]["outranked"] = outranked
        return _with_step(answer)

    def granule_states(self, machine: int) -> dict[int, str]:
        return dict(pairs(self._model.evaluate("GranuleStates", held(machine))))


def _with_step(answer: Record) -> Record:
    """Traces that share a step then share the very same object."""
    return answer | {"step": Step(answer["label"], answer["outline"])}


@dataclass(frozen=True, eq=False)
class Walk:
    """The last call of a path, with what RealSize.tla's Try says of it."""

    oracle: Oracle
    before: "Walk | None"
    call: Record
    answer: Record

    def then(self, call: Record) -> "Walk":
        return Walk(self.oracle, self, call, self.oracle.answer(self.machine, call))

    def then_if_allowed(self, call: Record) -> "Walk":
        longer = self.then(call)
        return self if longer.failed else longer

    @property
    def machine(self) -> int:
        return int(self.answer["next"])

    @property
    def failed(self) -> list[str]:
        return sorted(members(self.answer["label"]["failed"]))

    @property
    def result(self) -> Record:
        return dict(self.answer["label"]["result"])

    @property
    def running(self) -> list[int]:
        """The granule numbers of the RECs that are running."""
        return members(self.answer["outline"]["running"])

    def history(self) -> list["Walk"]:
        path = [self]
        while path[-1].before:
            path.append(path[-1].before)
        return path[::-1]

    def steps(self) -> list[Step]:
        return [walk.answer["step"] for walk in self.history()]
