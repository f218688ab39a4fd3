"""Logs of what a firmware did: JSON Lines, a header and then events. See docs/logs.md."""

import contextlib
import itertools
import json
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias, TypeVar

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
from realmcheck.formats import captures
from realmcheck.formats.files import first_problem
from realmcheck.formats.identity import cached_by_identity
from realmcheck.formats.keys import slip_among
from realmcheck.formats.output import Kind
from realmcheck.formats.values import Record, Value

FORMAT = "realmcheck/1"
GRANULE = 4096
WORD_MASK = 2**64 - 1
REGISTERS = 31
KIND = Kind("a log", r'\{[^\n]*"log"\s*:\s*"realmcheck/')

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
    "realm_instruction": ("cpu", "esr", "x"),
    "fiq": ("cpu",),
    "serror": ("cpu", "esr"),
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
# The keys that an event may have too.
_OPTIONAL = {
    **dict.fromkeys(("write", "read"), ("value", "fault")),
    **dict.fromkeys(("realm_write", "realm_read", "agent"), ("value", "fault")),
    "realm": ("x", "pc", "el1"),
    "probe": ("fault",),
    "crash": ("cpu", "waits"),
    "hang": ("cpu", "waits"),
    "race": ("schedule",),
}
_KEYS = {kind: ("event", *keys, *_OPTIONAL.get(kind, ())) for kind, keys in REQUIRED.items()}
# What the header of each major version of RMI must have.
_KEYS_OF_VERSION = {
    "1": ("features", "rec_aux", "vmid_bits"),
    "2": ("features", "more_features", "vmid_bits"),
}
_RMM_KEYS = ("features", "more_features", "rec_aux", "vmid_bits", "edition")
BASIC_EVENTS = frozenset(list(REQUIRED)[: list(REQUIRED).index("hang") + 1])
ACCESSES = frozenset({"write", "read", "realm_read", "realm_write"})
PROCESSOR_STIMULI = frozenset({"realm_instruction", "fiq", "serror"})
REALM_STIMULI = PROCESSOR_STIMULI | {
    "realm_call",
    "realm_abort",
    "irq",
    "realm_read",
    "realm_write",
}
# These say how the stimuli between them overlap, and nothing about the firmware.
SCHEDULING = frozenset({"race", "join"})
STIMULI = REALM_STIMULI | ACCESSES | SCHEDULING | {"call", "el3_call", "probe", "agent"}
ANSWERS = frozenset({"return", "realm"})
FAILURES = frozenset({"crash", "hang"})
# What EL3 does between `el3_call` and `el3_return`.
MONITOR_STEPS = ("gpt_lock", "gpt_unlock", "gpt_write", "gpt_tlbi", "flush")
# Stands for the CPU of an event that names none.
NO_CPU = -1

_LINES_REMEMBERED = 2000
_HEX = re.compile(r"0[xX][0-9a-fA-F]+")


def _word(value: object) -> int:
    number = int(value, 16) if isinstance(value, str) and _HEX.fullmatch(value) else value
    if type(number) is not int or not -(2**63) <= number <= WORD_MASK:
        raise ValueError('a 64-bit value is an integer or a hex string such as "0x1f"')
    return number & WORD_MASK


Word: TypeAlias = Annotated[int, PlainValidator(_word), PlainSerializer(hex)]
Space: TypeAlias = Literal["ns", "secure", "realm", "root"]


class _Line(BaseModel):
    # Those that mean nothing to us, and are no slip either.
    own_keys: tuple[str, ...] = Field(default=(), exclude=True)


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

    def is_within(self, other: "Range") -> bool:
        return other.base <= self.base and self.base + self.size <= other.base + other.size


class Smmu(BaseModel, extra="forbid"):
    base: Word
    stream_bits: Annotated[StrictInt, Field(ge=1, le=32)]


class RootPort(BaseModel, extra="forbid"):
    host_bridge: Word
    id: Annotated[Word, Field(lt=2**16)]
    smmu: Word


class Function(Range, extra="forbid"):
    """Of the kit's mock device."""

    id: Annotated[Word, Field(lt=2**16)]


class Devices(BaseModel, extra="forbid"):
    memory: Annotated[list[Range], Field(min_length=1)]
    smmus: Annotated[list[Smmu], Field(min_length=1, max_length=32)]
    root_ports: Annotated[list[RootPort], Field(min_length=1)]
    functions: list[Function] = []

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not {port.smmu for port in self.root_ports} <= {smmu.base for smmu in self.smmus}:
            raise ValueError("a root port's `smmu` is not among `smmus`")
        if len({function.id for function in self.functions}) < len(self.functions):
            raise ValueError("two functions have the same id")
        if not all(any(each.is_within(bank) for bank in self.memory) for each in self.functions):
            raise ValueError("a function is not within one range of the devices' `memory`")
        return self


class Header(_Line):
    log: str
    rmi: str | None = None
    memory: Annotated[list[Range], Field(min_length=1)]
    # Of a version that is still a draft.
    edition: str | None = None
    # Feature register 0, and those after it.
    features: Word | None = None
    more_features: Annotated[list[Word], Field(min_length=4, max_length=4)] | None = None
    rec_aux: Annotated[StrictInt, Field(ge=0, le=16)] | None = None
    vmid_bits: Annotated[StrictInt, Field(ge=1, le=16)] | None = None
    devices: Devices | None = None
    events: list[str] | None = None
    keeps_registers: StrictBool = False
    # The firmware runs as an image, so a Realm does only what real code can. See docs/images.md.
    runs_image: StrictBool = False
    # The model of an extension of CCA that the firmware implements.
    design: str | None = None

    @property
    def recorded(self) -> frozenset[str]:
        return (BASIC_EVENTS if self.rmi else frozenset()) | frozenset(self.events or ())

    @property
    def offered(self) -> frozenset[str]:
        """All that a target can do without, and has."""
        return self.recorded | ({"keeps_registers"} if self.keeps_registers else set())

    def json_line(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class Wait(BaseModel):
    """A CPU waits for a lock, which is that of the granule at `pa` if the target knows."""

    cpu: StrictInt
    holder: StrictInt | None = None
    pa: Word | None = None


class Event(_Line):
    event: str
    cpu: Annotated[StrictInt, Field(ge=0, lt=2**24)] = 0
    x: Annotated[tuple[Word, ...], Field(max_length=REGISTERS)] = ()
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

    @property
    def lane(self) -> int:
        return self.cpu if "cpu" in REQUIRED[self.event] else NO_CPU

    @property
    def awaits_answer(self) -> bool:
        """Whether `return` or `realm` must follow."""
        if self.event in ACCESSES:
            return self.event in REALM_STIMULI and bool(self.fault)
        return self.event == "call" or self.event in REALM_STIMULI

    def json_line(self) -> str:
        return self.model_dump_json(exclude_unset=True)

    def without_values(self, kept: int = 1) -> "Event":
        """An answer with only its first registers, or an access with only whether it faulted."""
        given = self.model_dump(exclude_unset=True, exclude={"pc", "el1"})
        if self.event in ("read", "realm_read", "agent") and not self.fault:
            given = {key: given[key] for key in given if key != "value"} | {"fault": False}
        is_answer = self.event not in STIMULI
        return Event.model_validate(given | ({"x": self.x[:kept]} if is_answer and self.x else {}))

    def as_stimulus(self) -> "Event":
        """The event without what was observed in it."""
        keys = {*REQUIRED[self.event], *(["value"] if self.event == "write" else [])}
        given = {key: getattr(self, key) or 0 for key in ("event", *keys)}
        scheduled = self.event == "race" and self.schedule is not None
        return Event.model_validate(given | ({"schedule": self.schedule} if scheduled else {}))


Numbered: TypeAlias = tuple[int, Event]
_Parsed = TypeVar("_Parsed", bound=_Line)


def _once_each(pairs: list[tuple[str, Value]]) -> Record:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if fields[key] != value and key in Event.model_fields | Header.model_fields:
                raise ValueError(f"`{key}` is given twice, with different values")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_once_each)


def _fields_in(text: str) -> Record:
    try:
        fields = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"Invalid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(
            f"the line is cut off: {cause}" if captures.is_cut(error) else cause
        ) from error
    except RecursionError as error:
        raise ValueError("the line is nested too deeply") from error
    if not isinstance(fields, dict):
        raise ValueError("a line is one JSON object")
    return fields


def _own_keys(model: type[BaseModel], fields: Record, known: Collection[str]) -> list[str]:
    own = [key for key in fields if key not in known]
    if own and (slip := slip_among(fields, known, model)):
        raise ValueError(slip)
    return own


def _parsed(model: type[_Parsed], fields: Record, own: list[str]) -> _Parsed:
    if own:
        fields = {key: fields[key] for key in fields.keys() - own} | {"own_keys": own}
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise ValueError(first_problem(error)[1]) from error


def parse_header(source: Path | str, line: int, text: str) -> Header:
    missing = f'the header is missing: a log starts with {{"log":"{FORMAT}",...}}'
    try:
        if '"log"' not in text and "realmcheck/" not in text:
            raise ValueError(missing)
        fields = _fields_in(text)
        # Before the other keys, which another version may name otherwise.
        if isinstance(version := fields.get("log"), str) and version != FORMAT:
            raise ValueError(f"log version {version} is unknown; this release reads {FORMAT}")
        # Only an edition has devices. Elsewhere the key is the user's own.
        others = (
            ("own_keys",)
            if "edition" in fields and fields.get("rmi") != "1.0"
            else ("own_keys", "devices")
        )
        known = [key for key in Header.model_fields if key not in others]
        if isinstance(rmi := fields.get("rmi"), str):
            if (major := rmi.partition(".")[0]) == "1":
                known = [key for key in known if key not in ("edition", "more_features")]
            elif major not in _KEYS_OF_VERSION or "edition" not in fields:
                fields = {key: fields[key] for key in known if key in fields.keys() - _RMM_KEYS}
        own = _own_keys(Header, fields, known)
        for bank in banks if isinstance(banks := fields.get("memory"), list) else ():
            if isinstance(bank, dict):
                own += [f"memory.{key}" for key in _own_keys(Range, bank, Range.model_fields)]
        header = _parsed(Header, fields, own)
        if problem := _header_problem(header):
            raise ValueError(problem)
    except ValueError as error:
        raise BadFile(source, line, str(error)) from error
    return header


def _header_problem(header: Header) -> str | None:
    given = [key for key in _RMM_KEYS if getattr(header, key) is not None]
    major = (header.rmi or "").partition(".")[0]
    missing = [key for key in _KEYS_OF_VERSION.get(major, ()) if key not in given]
    if missing and (major == "1" or header.edition):
        return f"a header with `rmi` also needs {', '.join(missing)}"
    given += sorted(header.offered & {"call", "keeps_registers", *REALM_STIMULI})
    if given and not header.rmi:
        return f"the header has `{given[0]}`, which is an RMM's, but no `rmi`"
    ranges = sorted(
        header.memory + (header.devices.memory if header.devices else []),
        key=lambda bank: bank.base,
    )
    if any(a.base + a.size > b.base for a, b in itertools.pairwise(ranges)):
        return "the ranges in `memory` overlap"
    unknown = (name for name in header.events or () if name not in REQUIRED)
    return next((f"`events`: {not_among('event', name, REQUIRED)}" for name in unknown), None)


def parse_event(source: Path | str, line: int, text: str) -> Event:
    try:
        fields = _fields_in(text)
        if "event" not in fields and "log" in fields:
            raise ValueError("a second header: give each log a file of its own")
        kind = fields.get("event")
        if isinstance(kind, str) and kind not in REQUIRED:
            raise ValueError(not_among("event", kind, REQUIRED))
        known = _KEYS[kind] if isinstance(kind, str) else ("event",)
        event = _parsed(Event, fields, _own_keys(Event, fields, known))
        if problem := _event_problem(event) or _contradiction(event, fields):
            raise ValueError(problem)
    except ValueError as error:
        raise BadFile(source, line, str(error)) from error
    return event


def _event_problem(event: Event) -> str | None:
    for key in REQUIRED[event.event]:
        if key not in event.model_fields_set or getattr(event, key) in (None, ()):
            return f"`{event.event}` needs `{key}`"
    if event.event == "write" and event.value is None and not event.fault:
        return "`write` needs `value`"
    if event.event in ACCESSES and (event.pa | event.ipa) % 8:
        return f"an access is 8 aligned bytes, but this one is at {event.pa | event.ipa:#x}"
    return None


def _contradiction(event: Event, fields: Record) -> str | None:
    kind = event.event
    if event.fault and event.value is not None and "write" not in kind:
        return f"this `{kind}` has a `value`, though `fault` says that it gave none"
    if "fault" in event.own_keys and fields["fault"] is True:
        return f"`{kind}` cannot have a `fault`"
    if kind in ACCESSES and fields.get("size") not in (None, 0, 8, "0x0", "0x8"):
        return f"an access is 8 aligned bytes, but its `size` is {fields['size']!r:.40}"
    if kind in ("read", "write") and fields.get("pas") not in (None, "", "ns"):
        return f"the Host's `{kind}` is Non-secure, but its `pas` is {fields['pas']!r:.40}"
    return None


@contextlib.contextmanager
def opened(
    path: Path, omitted: captures.Omissions | None = None
) -> Iterator[tuple[Header, Iterator[Numbered]]]:
    """The header, and the events as they are read. `-` is standard input."""
    with contextlib.ExitStack() as stack:
        try:
            stream = stack.enter_context(captures.stream_of(path))
        except OSError as error:
            raise BadFile(path, None, error.strerror or str(error)) from error
        lines = captures.objects_in(path, stream, omitted or captures.Omissions())
        header = parse_header(path, *next(lines, (1, "")))
        yield header, _events_in(path, lines)


def _events_in(path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[Numbered]:
    """Many lines recur, such as a plain success. They share an event."""
    recent: dict[str, Event] = {}
    for number, text in lines:
        if (event := recent.get(text)) is None:
            if len(recent) >= _LINES_REMEMBERED:
                recent.clear()
            event = recent[text] = parse_event(path, number, text)
        yield number, event


@cached_by_identity
def line_of(stimulus: Event) -> str:
    """Its `json_line`, for one that many traces share."""
    return stimulus.json_line()


def write_log(
    path: Path, header: Header, events: Iterable[Event], inputs: Iterable[Path] = ()
) -> Path:
    lines = [header.json_line(), *(event.json_line() for event in events), ""]
    return KIND.write(path, "\n".join(lines), inputs)
