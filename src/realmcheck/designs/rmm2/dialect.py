"""Puts the logs of RMM 2.0 to Judge2.tla. Each call goes with its answer, which has the choices."""

import dataclasses
import functools
from pathlib import Path

from realmcheck.design.dialect import Divergence, Exchange, Reader
from realmcheck.designs.rmi.dialect import RmiDialect
from realmcheck.designs.rmi.platform import UNLIMITED, feature_of
from realmcheck.designs.rmm2 import bus
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.formats.log import Event
from realmcheck.formats.values import Record, as_tla, members, set_of

_RESULTS = 4
_REMEMBERED = 20_000
# The draft lacks it, and a firmware is held to the draft.
_REPAIRS = ["destroyed_stays_while_new"]
_OF_THE_CALL_ITSELF = {"complete", "out_of_turn", "busy"}
# How the judge objects to an operation that had to go on.
_PREMATURE = "ends without"


class Rmi2Dialect(RmiDialect):
    foresees = True
    go_betweens = (
        *("GRANULE_RANGE_DELEGATE", "GRANULE_RANGE_UNDELEGATE", "REC_ENTER", "RMM_ACTIVATE"),
        *("ATTEST_PLAT_TOKEN_REFRESH", "OP_CONTINUE", "OP_MEM_DONATE", "OP_MEM_RECLAIM"),
    )

    def instance(self) -> Instance:
        header, instance = self.header, super().instance()
        offer = {
            "features": [
                hex(word or 0) for word in (header.features, *(header.more_features or ()))
            ],
            "privateMecs": min(feature_of(header, "private_mecs"), UNLIMITED),
        }
        own = {"Offer": as_tla(offer), "Without": as_tla(set_of(_REPAIRS))}
        instance = dataclasses.replace(instance, constants=instance.constants | own)
        return bus.with_devices(instance, header) if header.devices else instance

    def reader(self, source: Path | str, stepper: Stepper) -> Reader:
        plain, commands = super().reader(source, stepper), dict[str, str]()
        requests = bus.Requests(self.table) if self.header.devices else None

        def read(exchange: Exchange) -> list[Exchange]:
            questions = list(plain(exchange))
            answered = requests.answered_by(exchange) if requests else ""
            if exchange.stimulus[1].event != "call":
                return questions
            answer = exchange.answer[1] if exchange.answer else exchange.foreseen
            results = answer.x[:_RESULTS] if answer and answer.event == "return" else ()
            args = exchange.args or {}
            command = commands.get(args["word"], "") if exchange.name == "OP_CONTINUE" else answered
            exchange.args = self._with_answer(args, results, command)
            if exchange.answer and self._begins(exchange) and results[1:]:
                commands[hex(results[1])] = exchange.name
            return questions

        return read

    @functools.cached_property
    def _answered(self) -> dict[tuple[int, tuple[int, ...], str], tuple[Record, Record]]:
        """Each with the record that it was made from, whose id must not be used again."""
        return {}

    def _with_answer(self, args: Record, results: tuple[int, ...], command: str) -> Record:
        """The very same record for the same call and answer, which the judge then recognises."""
        answered = self._answered
        if (key := (id(args), results, command)) not in answered:
            if len(answered) > _REMEMBERED:
                answered.clear()
            replies = {f"r{n}": hex(word) for n, word in enumerate(results)}
            answered[key] = args | replies | ({"command": command} if command else {}), args
        return answered[key][0]

    def _begins(self, question: Exchange) -> bool:
        status = int((question.args or {}).get("r0", "0x0"), 16) & 0xFF
        is_incomplete = status == self.table.codes["status"]["INCOMPLETE"]
        return is_incomplete and not question.name.startswith("OP_")

    def refusal_in(self, answer: Event) -> int:
        status = answer.register(0)
        return 0 if status & 0xFF == self.table.codes["status"]["INCOMPLETE"] else status

    def divergence(self, question: Exchange, ruling: Record) -> Divergence:
        is_premature = ruling["why"].startswith(_PREMATURE)
        return dataclasses.replace(super().divergence(question, ruling), is_premature=is_premature)

    def course_of(self, stimulus: Event, answer: Event) -> list[str]:
        course, status = super().course_of(stimulus, answer), self._status_in(stimulus, answer)
        if status == "INCOMPLETE":  # With its handle or its count, and its demand.
            return ["is INCOMPLETE", *(f"x{n}={x:#x}" for n, x in enumerate(answer.x[1:3], 1))]
        return ["is BUSY"] if status == "BUSY" else course

    def _reports_progress(self, stimulus: Event) -> bool:
        return self.subject(stimulus) == "OP_CONTINUE" or super()._reports_progress(stimulus)

    def puts_off(self, stimulus: Event, answer: Event) -> bool:
        status, name = self._status_in(stimulus, answer), self.subject(stimulus)
        has_outcome = name == "OP_CONTINUE" or not name.startswith("OP_")
        return status == "BUSY" or (status == "INCOMPLETE" and has_outcome)

    def _status_in(self, stimulus: Event, answer: Event) -> str | None:
        if (stimulus.event, answer.event) != ("call", "return"):
            return None
        codes = self.table.codes["status"]
        return next((name for name in codes if codes[name] == answer.register(0) & 0xFF), None)

    def subject_of(self, question: Exchange) -> str:
        return str((question.args or {}).get("command", super().subject_of(question)))

    def counted_as(self, question: Exchange, ruling: Record) -> str:
        if self._begins(question):
            return f"{question.name} begun"
        status = int((question.args or {}).get("r0", "0x0"), 16) & 0xFF
        goes_on = status == self.table.codes["status"]["INCOMPLETE"]
        if goes_on or _OF_THE_CALL_ITSELF & set(members(ruling["failed"])):
            return question.name
        return str((question.args or {}).get("command") or super().counted_as(question, ruling))
