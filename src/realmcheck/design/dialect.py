"""How a design's logs are put to its model, and how its rulings read."""

import abc
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self, TypeAlias

from realmcheck.design.catalogue import Model
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.formats.log import ACCESSES, FAILURES, REGISTERS, Event, Header, Numbered
from realmcheck.formats.values import Record

# From one exchange of a log to the questions that it raises: itself with a name and arguments.
Reader: TypeAlias = Callable[["Exchange"], Iterable["Exchange"]]
# Where a wrong value is, if it may be the work of an earlier call. A "completion" is that call's.
Shown: TypeAlias = Literal["", "results", "memory", "completion"]


@dataclass(slots=True)
class Exchange:
    stimulus: Numbered
    # The `return`, `realm`, `crash` or `hang` that followed.
    answer: Numbered | None = None
    # "instant" is an access while calls are under way, and "cut off" a call that the log ends in.
    phase: Literal["whole", "begin", "end", "instant", "cut off"] = "whole"
    # The `el3_call` of which it is a step or the return.
    within: Numbered | None = None
    name: str = ""
    args: Record | None = None
    # As a call begins: the answer that it will get, for a dialect that `foresees`.
    foreseen: Event | None = None

    @property
    def last(self) -> Numbered:
        return self.answer or self.stimulus

    @property
    def access(self) -> str:
        event = self.stimulus[1]
        if event.fault:
            return "fault"
        if event.event in ("read", "realm_read", "agent"):
            unfaulted = "" if event.fault is None else "done"
            return unfaulted if event.value is None else hex(event.value)
        shown = event.event in ACCESSES or (event.event == "probe" and event.fault is False)
        return "done" if shown else ""

    def without_values(self, kept: int) -> "Exchange":
        plain = self.last[0], self.last[1].without_values(kept)
        return replace(self, answer=plain) if self.answer else replace(self, stimulus=plain)

    def for_judge(self) -> Record:
        """An `exchange` of Rulings.tla."""
        event, last = self.stimulus[1], self.last[1]
        has_results = self.answer is not None or last.event == "el3_return"
        sets = event.event in ("realm_call", "realm_instruction") or (
            event.event == "call" and any(event.x[4:])
        )
        return {
            "name": self.name,
            "cpu": event.lane,
            "args": self.args or {"#map": []},
            "access": self.access,
            "answer": last.event if self.answer else "",
            "x": [hex(word) for word in last.x] if has_results else [],
            "set": [hex(event.register(n)) for n in range(REGISTERS)] if sets else [],
            "pc": hex(last.pc) if last.event == "realm" and last.pc is not None else "",
            "el1": [hex(word) for word in last.el1],
        }


@dataclass(frozen=True)
class Divergence:
    line: int
    explanation: str
    # The symptom in a few words, without addresses.
    cause: str = ""
    # The failure conditions that held, and the kind of answer that came.
    conditions: tuple[str, ...] = ()
    got: str = ""
    shows_state: Shown = ""
    # Only values were wrong, so the judge has left them out and gone on.
    passed: bool = False
    # How many of the answer's first registers stay then.
    kept: int = 1
    # Where the specification says otherwise.
    rule: str = ""
    # The part of the machine that it shows, if that shares no defect with memory and tables.
    part: str = ""
    # A command has ended where it had to go on.
    is_premature: bool = False
    # The command that got the answer.
    subject: str = ""
    # What it has in common with other symptoms of the same code, if any are known.
    kin: str = ""


class Dialect(abc.ABC):
    """It encodes, decodes and puts into words. What a call should return is for the TLA+ to say."""

    # False if it takes stimuli in fixed sequences, so that dropping single ones is futile.
    shrinkable = True
    # Calls that come between a defect and its symptom whatever the defect is.
    go_betweens: tuple[str, ...] = ()
    # Calls that most others need, so that it says little if a symptom does.
    groundwork: tuple[str, ...] = ()
    # Whether a call that overlaps others can be judged only with its answer.
    foresees = False
    # The manifest's allowances that the user has granted.
    allowed: frozenset[str] = frozenset()

    def __init__(self, model: Model, header: Header) -> None:
        self.model = model
        self.header = header

    @abc.abstractmethod
    def instance(self) -> Instance:
        """Has `Unread` and `Judge`; and for calls that overlap, the operators of Explanations."""

    @abc.abstractmethod
    def conditions(self) -> list[str]:
        """What the coverage of a recorded log is counted against."""

    @abc.abstractmethod
    def reader(self, source: Path | str, stepper: Stepper) -> Reader:
        """For one log. It raises Undecided for what the model has no words for."""

    @abc.abstractmethod
    def divergence(self, question: Exchange, ruling: Record) -> Divergence:
        """Of a ruling that refuses, or that finds a result missing."""

    @abc.abstractmethod
    def subject(self, stimulus: Event) -> str:
        """What it is, without its arguments."""

    @abc.abstractmethod
    def in_words(self, event: Event) -> str: ...

    def lenient(self) -> Self:
        """With every allowance, so that no known departure cuts an exploration short."""
        self.allowed = frozenset(self.model.manifest.allowances)
        return self

    def sequel(self, question: Exchange, ruling: Record) -> Exchange | None:
        """A question that a ruling asks for, such as about bytes that must first be decoded."""
        del question, ruling
        return None

    def family(self, stimulus: Event) -> str:
        """The same for stimuli that a firmware is likely to serve by the same code."""
        return self.subject(stimulus)

    def rule_of(self, stimulus: Event) -> str:
        """Where the specification says what a stimulus must lead to."""
        del stimulus
        return ""

    def refusal_in(self, answer: Event) -> int:
        """The status of a return by which a call has failed, or else 0."""
        return answer.register(0)

    def course_of(self, stimulus: Event, answer: Event) -> list[str]:
        """In words, all of an answer that later stimuli depend on, as far as a log shows it.

        A stimulus that awaits no answer is its own.
        """
        if answer.event in FAILURES:
            return [f"ends in a {answer.event}"]
        if answer.event == "realm":
            status = answer.x[:1] if stimulus.event == "realm_call" else ()
            return ["lets the Realm run", *(f"with x0={word:#x}" for word in status)]
        if answer.event not in ("return", "el3_return"):
            is_shown = answer.value is not None or answer.fault is not None
            return ["faults" if answer.fault else "does not fault"] if is_shown else []
        if stimulus.event not in ("call", "el3_call"):
            return ["ends the Realm's run"]
        return ["is refused" if self.refusal_in(answer) else "succeeds"]

    def puts_off(self, stimulus: Event, answer: Event) -> bool:
        """Whether the answer leaves it to a later call to say what has come of a command."""
        del stimulus, answer
        return False

    def subject_of(self, question: Exchange) -> str:
        """The subject of its stimulus, or that of an earlier one which it carries on."""
        return self.subject(question.stimulus[1])

    def counted_as(self, question: Exchange, ruling: Record) -> str:
        del ruling
        return question.name
