"""Puts the logs of an RMM and its monitor to Judge.tla, at real sizes."""

from dataclasses import replace
from pathlib import Path

from realmcheck.design.catalogue import Model
from realmcheck.design.dialect import Dialect, Divergence, Exchange, Reader, Shown
from realmcheck.designs.el3.calls import direction_of
from realmcheck.designs.rmi import explain, instructions, rules, token
from realmcheck.designs.rmi.platform import INSTRUCTIONS, real_size_instance
from realmcheck.designs.rmi.table import table_for
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats.interface import FUNCTION_BITS
from realmcheck.formats.log import ACCESSES, MONITOR_STEPS, REALM_STIMULI, Event, Header
from realmcheck.formats.values import Record, members
from realmcheck.judging.words import symptom

_ACCESS_NAMES = {
    "read": "HOST_READ",
    "write": "HOST_WRITE",
    "realm_read": "REALM_READ",
    "realm_write": "REALM_WRITE",
}
_ABORT_CLASSES = (0x20, 0x24)

_REMEMBERED = 20_000

_WRONG_MEASUREMENT = "a wrong initial measurement"
_WAITS = "WFI", "WFE", "WFIT", "WFET"


def _kin_of(subject: str, stimulus: Event, divergence: Divergence) -> str:
    got = divergence.got
    if divergence.shows_state == "results" and stimulus.event == "call" and "wrong" in got:
        # A result comes from the same code, whether the call succeeds or not.
        return f"{subject} {got}"
    if divergence.conditions:
        return ""
    if subject in _WAITS:
        return f"a wait {got}"
    if subject.startswith(("MRS S3_", "MSR S3_")):
        return f"a register without a name {got}"
    if (subject, got, stimulus.register(1)) == ("MEASUREMENT_READ", "gives a wrong digest", 0):
        return _WRONG_MEASUREMENT
    command = subject.removesuffix("_UNKNOWN")
    # Its index is only the level at which this trace met the fault.
    if got.startswith("returns ERROR_RTT"):
        return f"{command} refuses at some level"
    return f"{command} {got}" if command == "DATA_CREATE" else ""


class RmiDialect(Dialect):
    go_betweens: tuple[str, ...] = ("GRANULE_DELEGATE", "GRANULE_UNDELEGATE", "REC_ENTER")
    groundwork = ("REALM_CREATE", "RTT_CREATE", "REC_CREATE", "REALM_ACTIVATE")

    def __init__(self, model: Model, header: Header) -> None:
        super().__init__(model, header)
        self.table = table_for(model, header)
        # By the identity of an event: its name and arguments, and itself to keep that identity.
        self._calls: dict[int, tuple[tuple[str, Record], Event]] = {}

    def instance(self) -> Instance:
        return real_size_instance(self.model, self.header, self.allowed)

    def conditions(self) -> list[str]:
        return self.table.conditions if self.header.rmi else []

    def reader(self, source: Path | str, stepper: Stepper) -> Reader:
        def read(exchange: Exchange) -> tuple[Exchange]:
            line, event = exchange.stimulus
            if id(event) not in self._calls:
                if len(self._calls) > _REMEMBERED:
                    self._calls.clear()
                self._calls[id(event)] = self._call(source, line, event), event
            exchange.name, exchange.args = self._calls[id(event)][0]
            return (exchange,)

        return read

    def sequel(self, question: Exchange, ruling: Record) -> Exchange | None:
        if not ruling["token"]["#set"]:
            return None
        claims = token.claims_in(members(ruling["token"]), self.table.token_tag)
        return Exchange(question.stimulus, name="TOKEN", args=claims)

    def counted_as(self, question: Exchange, ruling: Record) -> str:
        if question.name == "EL3_RETURN" and question.within:
            call = question.within[1]
            return f"EL3_{call.world}_{direction_of(call)}".upper()
        return super().counted_as(question, ruling)

    def subject(self, stimulus: Event) -> str:
        return explain.subject(self.table, stimulus)

    def in_words(self, event: Event) -> str:
        return explain.in_words(self.table, event)

    def course_of(self, stimulus: Event, answer: Event) -> list[str]:
        course = super().course_of(stimulus, answer)
        if course == ["succeeds"] and answer.x[1:] and self._reports_progress(stimulus):
            course.append(f"up to {answer.x[1]:#x}")
        return course

    def _reports_progress(self, stimulus: Event) -> bool:
        command = self.table.commands.get(self.subject(stimulus))
        return command is not None and "top" in command.arguments and command.results[:1] == ["top"]

    def divergence(self, question: Exchange, ruling: Record) -> Divergence:
        line = (question.stimulus if ruling["refused"] == "access" else question.last)[0]
        if question.name == "TOKEN":
            words = explain.wrong_token(question, ruling)
            rule = rules.of_stimulus(self.table, "TOKEN")
            kin = _WRONG_MEASUREMENT if ruling["why"].endswith("initial measurement") else ""
            return Divergence(line, words, f"a token {ruling['why']}", rule=rule, kin=kin)
        event, monitor_call = question.stimulus[1], question.within and question.within[1]
        words = explain.refusal(self.table, question, ruling, monitor_call)
        words += "" if ruling["refused"] else " (a result is missing)"
        if monitor_call:
            return Divergence(line, words, explain.monitor_symptom(monitor_call, ruling))
        conditions = tuple(sorted(set(members(ruling["failed"]))))
        got, in_results, _, first_wrong = explain.mistake(self.table, question, ruling)
        subject = self.subject_of(question)
        cause = symptom(subject, conditions, got)
        rule = rules.broken_by(self.table, explain.command_of(question), question, ruling, got)
        if event.event in (*ACCESSES, "probe", "agent"):
            return Divergence(line, words, cause, shows_state="memory", rule=rule)
        completes = subject == "REC_ENTER" and got.startswith("gives a wrong x")
        shown: Shown = "completion" if completes else "results" if in_results else ""
        is_apart = event.event == "realm_instruction" or question.name == "MEASUREMENT_READ"
        part = self.family(event) if is_apart else ""
        # The results that are right may be choices, without which the rest cannot be judged.
        kept = max(first_wrong, 1) if self.foresees and event.event == "call" else 1
        found = Divergence(line, words, cause, conditions, got, shown, kept=kept, rule=rule)
        return replace(found, part=part, subject=subject, kin=_kin_of(subject, event, found))

    def family(self, stimulus: Event) -> str:
        """An access to any system register is MRS or MSR."""
        name = self.subject(stimulus)
        return name.partition(" ")[0] if stimulus.event == "realm_instruction" else name

    def rule_of(self, stimulus: Event) -> str:
        if stimulus.event not in ("call", "realm_call"):
            name = _ACCESS_NAMES.get(stimulus.event, stimulus.event.upper())
            return rules.of_stimulus(self.table, name)
        return rules.of_stimulus(self.table, self._command(stimulus)[0])

    def _call(self, source: Path | str, line: int, event: Event) -> tuple[str, dict[str, str]]:
        kind = event.event
        if kind in ("call", "realm_call"):
            if part := self.table.unmodelled_part(event.x[0]):
                function = f"{event.x[0]:#x}, which belongs to {part}"
                raise Undecided(f"line {line} calls {function} and is not modelled")
            return self._command(event)
        if kind in _ACCESS_NAMES:
            args = {"ipa": hex(event.ipa)} if kind in REALM_STIMULI else {"granule": hex(event.pa)}
            args |= {"faulted": ""} if event.awaits_answer else {}
            return _ACCESS_NAMES[kind], args | (
                {"word": hex(event.value or 0)} if "write" in kind else {}
            )
        if kind == "realm_abort":
            if instructions.class_of(event.esr) not in _ABORT_CLASSES:
                raise BadFile(source, line, f"esr {event.esr:#x} is no data or instruction abort")
            return "REALM_ABORT", {"ipa": hex(event.ipa), "esr": hex(event.esr)}
        if kind in ("realm_instruction", "serror"):
            return _of_processor(source, line, event)
        if kind == "probe":
            return "PROBE", {"pa": hex(event.pa), "pas": str(event.pas)}
        if kind in MONITOR_STEPS:
            step = {"op": INSTRUCTIONS[kind], "space": event.gpi or event.pas or ""}
            return "EL3_STEP", step | {"pa": hex(event.pa), "size": hex(event.size)}
        if kind == "el3_call":
            direction = direction_of(event)
            if direction is None:
                raise Undecided(f"line {line} calls {event.x[0]:#x} of EL3, which is not modelled")
            args = {"world": str(event.world), "direction": direction}
            return "EL3_CALL", args | {"pa": hex(event.register(1))}
        if kind == "agent":
            name = str(event.name).upper()
            if name not in self.table.called_by("agent"):
                raise Undecided(f"line {line} has the agent {event.name}, which is not modelled")
            arguments = enumerate(self.table.commands[name].arguments)
            return name, {self.table.field_of(a): hex(event.register(n)) for n, a in arguments}
        return kind.upper(), {}

    def _command(self, event: Event) -> tuple[str, dict[str, str]]:
        table, function = self.table, event.x[0] & FUNCTION_BITS
        caller = "host" if event.event == "call" else "realm"
        if name := table.command_name(caller, function):
            arguments = enumerate(table.commands[name].arguments, start=1)
            args = {table.field_of(a): hex(event.register(n)) for n, a in arguments}
            if table.commands[name].is_psci:
                args |= {f"x{n}": hex(event.register(n)) for n in range(4)}
            return name, args
        if caller == "host":
            return "UNKNOWN_CALL", {}
        return "OTHER_REALM_CALL" if function == table.smccc_version else "UNKNOWN_REALM_CALL", {}


def _of_processor(source: Path | str, line: int, event: Event) -> tuple[str, dict[str, str]]:
    kind, args = instructions.class_of(event.esr), {"esr": hex(event.esr)}
    if event.event == "serror":
        if kind != instructions.SERROR:
            raise BadFile(source, line, f"esr {event.esr:#x} is not that of an SError")
        return "SERROR", args
    if kind not in instructions.CLASSES:
        raise BadFile(source, line, f"esr {event.esr:#x} is no wait, HVC or access to a register")
    return "INSTRUCTION", args | {"word": hex(event.register(instructions.operand_of(event.esr)))}
