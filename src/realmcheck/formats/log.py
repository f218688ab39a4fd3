"""Logs of what a firmware did: JSON Lines, a header and then events. See docs/logs.md."""

import contextlib
import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Annotated, Literal, Self, TypeAlias, TypeVar

from pydantic import (
    BaseModel,
    Field,
    PlainSerializer,
    PlainValidator,
    StrictBool,
    StrictInt,
    ValidationError,
    model_validator,
)

from realmcheck.errors import BadFile, not_among
from realmcheck.formats import interface
from realmcheck.formats.files import first_problem

FORMAT = "realmcheck/1"
GRANULE = 4096
WORD_MASK = 2**64 - 1
MAX_LINE = 65_536

# The keys that each event must have.
REQUIRED = {
    "write": ("pa",),
    "read": ("pa",),
    "call": ("cpu", "x"),
    "return": ("cpu", "x"),
    "realm": ("cpu",),
    "realm_call": ("cpu", "x"),
    "realm_abort": ("cpu", "esr", "ipa"),
    "irq": ("cpu",),
    "crash": (),
    "hang": (),
    "realm_read": ("cpu", "ipa"),
    "realm_write": ("cpu", "ipa", "value"),
    "probe": ("pa", "pas"),
    "el3_call": ("cpu", "world", "x"),
    "gpt_lock": ("cpu",),
    "gpt_unlock": ("cpu",),
    "gpt_write": ("cpu", "pa", "size", "gpi"),
    "gpt_tlbi": ("cpu", "pa", "size"),
    "flush": ("cpu", "pa", "size", "pas"),
    "el3_return": ("cpu", "x"),
    "agent": ("name", "x"),
    "race": (),
    "join": (),
}
BASIC_EVENTS = frozenset(list(REQUIRED)[: list(REQUIRED).index("hang") + 1])
ACCESSES = frozenset({"write", "read", "realm_read", "realm_write"})
REALM_STIMULI = frozenset({"realm_call", "realm_abort", "irq", "realm_read", "realm_write"})
# These say how the stimuli between them overlap, and nothing about the firmware.
SCHEDULING = frozenset({"race", "join"})
STIMULI = REALM_STIMULI | ACCESSES | SCHEDULING | {"call", "el3_call", "probe", "agent"}

_HEX = re.compile(r"0[xX][0-9a-fA-F]+")


def _word(value: object) -> int:
    number = int(value, 16) if isinstance(value, str) and _HEX.fullmatch(value) else value
    if type(number) is not int or not -(2**63) <= number <= WORD_MASK:
        raise ValueError('a 64-bit value is an integer or a hex string such as "0x1f"')
    return number & WORD_MASK


Word: TypeAlias = Annotated[int, PlainValidator(_word), PlainSerializer(hex)]
Space: TypeAlias = Literal["ns", "secure", "realm", "root"]


class UnmodelledVersion(BadFile):
    """The header may well be right, but there is no model to judge its firmware by."""


class Range(BaseModel):
    base: Word
    size: Word
    pas: Space = "ns"

    @model_validator(mode="after")
    def _is_whole_granules(self) -> Self:
        if self.base % GRANULE or self.size % GRANULE or not self.size:
            raise ValueError("a range is one or more whole granules of 4 KB")
        return self

    @property
    def granules(self) -> range:
        return range(self.base // GRANULE, (self.base + self.size) // GRANULE)


class Header(BaseModel):
    log: str
    rmi: str | None = None
    memory: Annotated[list[Range], Field(min_length=1)]
    features: Word | None = None
    rec_aux: Annotated[StrictInt, Field(ge=0, le=16)] | None = None
    vmid_bits: Annotated[StrictInt, Field(ge=1, le=16)] | None = None
    events: list[str] | None = None
    keeps_registers: StrictBool = False
    # The model of an extension of CCA that the firmware implements.
    design: str | None = None

    @property
    def recorded(self) -> frozenset[str]:
        return (BASIC_EVENTS if self.rmi else frozenset()) | frozenset(self.events or ())

    def json_line(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class Wait(BaseModel):
    """A CPU waits for a lock, which is that of the granule at `pa` if the target knows."""

    cpu: StrictInt
    holder: StrictInt | None = None
    pa: Word | None = None


class Event(BaseModel):
    event: str
    cpu: Annotated[StrictInt, Field(ge=0, lt=2**24)] = 0
    x: Annotated[tuple[Word, ...], Field(max_length=31)] = ()
    pa: Word = 0
    ipa: Word = 0
    esr: Word = 0
    size: Word = 0
    value: Word | None = None
    fault: StrictBool | None = None
    pas: Space | None = None
    gpi: Space | Literal["none", "any"] | None = None
    world: Literal["realm", "secure"] | None = None
    name: str | None = None
    pc: Word | None = None
    # ESR_EL1, FAR_EL1 and ELR_EL1.
    el1: Annotated[tuple[Word, ...], Field(max_length=3)] = ()
    schedule: Annotated[str, Field(pattern="^[0-7-]*$")] | None = None
    waits: tuple[Wait, ...] = ()

    def register(self, number: int) -> int:
        return self.x[number] if number < len(self.x) else 0

    def json_line(self) -> str:
        return self.model_dump_json(exclude_unset=True)

    def as_stimulus(self) -> "Event":
        """The event without what was observed in it."""
        keys = {*REQUIRED[self.event], *(["value"] if self.event == "write" else [])}
        given = {key: getattr(self, key) or 0 for key in ("event", *keys)}
        scheduled = self.event == "race" and self.schedule is not None
        return Event.model_validate(given | ({"schedule": self.schedule} if scheduled else {}))


Numbered: TypeAlias = tuple[int, Event]
_Parsed = TypeVar("_Parsed", bound=BaseModel)


def _parse(kind: type[_Parsed], source: Path | str, line: int, text: str) -> _Parsed:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] != "json_invalid":
            raise BadFile(source, line, first_problem(error)[1]) from error
        cause = problem["msg"].replace("at line 1 column", "at column")
        raise BadFile(
            source, line, f"the line is cut off: {cause}" if "EOF" in cause else cause
        ) from error


def parse_header(source: Path | str, line: int, text: str) -> Header:
    if '"log"' not in text:
        raise BadFile(
            source, line, f'the header is missing: a log starts with {{"log":"{FORMAT}",...}}'
        )
    version = re.search(r'"log"\s*:\s*"([^"]*)"', text)
    if version and version[1] != FORMAT:
        raise BadFile(
            source, line, f"log version {version[1]} is unknown; this release reads {FORMAT}"
        )
    # Before the other keys, which another version may give other values.
    rmi = re.search(r'"rmi"\s*:\s*"([^"]*)"', text)
    if rmi and rmi[1] not in interface.VERSIONS:
        known = ", ".join(interface.VERSIONS)
        raise UnmodelledVersion(
            source, line, f"RMI version {rmi[1]} is not modelled; this release has {known}"
        )
    header = _parse(Header, source, line, text)
    if problem := _header_problem(header):
        raise BadFile(source, line, problem)
    return header


def _header_problem(header: Header) -> str | None:
    missing = [key for key in ("features", "rec_aux", "vmid_bits") if getattr(header, key) is None]
    if header.rmi and missing:
        return f"a header with `rmi` also needs {', '.join(missing)}"
    ranges = sorted(header.memory, key=lambda bank: bank.base)
    if any(a.base + a.size > b.base for a, b in itertools.pairwise(ranges)):
        return "the ranges in `memory` overlap"
    return next(
        (not_among("event", e, REQUIRED) for e in header.events or () if e not in REQUIRED), None
    )


def parse_event(source: Path | str, line: int, text: str) -> Event:
    if '"event"' not in text and '"log"' in text:
        raise BadFile(source, line, "a second header: give each log a file of its own")
    event = _parse(Event, source, line, text)
    if problem := _event_problem(event):
        raise BadFile(source, line, problem)
    return event


def _event_problem(event: Event) -> str | None:
    if event.event not in REQUIRED:
        return not_among("event", event.event, REQUIRED)
    for key in REQUIRED[event.event]:
        if key not in event.model_fields_set or getattr(event, key) in (None, ()):
            return f"`{event.event}` needs `{key}`"
    if event.event == "write" and event.value is None and not event.fault:
        return "`write` needs `value`"
    if event.event in ACCESSES and (event.pa | event.ipa) % 8:
        return f"an access is 8 aligned bytes, but this one is at {event.pa | event.ipa:#x}"
    return None


def _lines(source: Path | str, stream: IO[str]) -> Iterator[tuple[int, str]]:
    for number, text in enumerate(iter(lambda: stream.readline(MAX_LINE + 2), ""), start=1):
        if len(text.rstrip("\n")) > MAX_LINE:
            raise BadFile(source, number, f"the line is longer than {MAX_LINE} characters")
        if "\ufffd" in text and "\0" in text:
            raise BadFile(source, number, "this is not UTF-8 text; save the log as UTF-8")
        if text.strip():
            yield number, text.strip()


@contextlib.contextmanager
def opened(path: Path) -> Iterator[tuple[Header, Iterator[Numbered]]]:
    """The header, and the events as they are read. `-` is standard input."""
    piped = str(path) == "-"
    with contextlib.ExitStack() as stack:
        try:
            file = sys.stdin.fileno() if piped else path
            stream = stack.enter_context(
                open(file, encoding="utf-8-sig", errors="replace", closefd=not piped)
            )
        except OSError as error:
            raise BadFile(path, None, error.strerror or str(error)) from error
        lines = _lines(path, stream)
        header = parse_header(path, *next(lines, (1, "")))
        yield header, ((number, parse_event(path, number, text)) for number, text in lines)


def write_log(path: Path, header: Header, events: Iterable[Event]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([header.json_line(), *(event.json_line() for event in events), ""]))
    return path
