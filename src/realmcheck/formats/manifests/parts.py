"""What a design may give beside its model and its checks. See docs/designs.md."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from realmcheck.formats.manifests.table import Bound, Identifier, Name, Table, Tier
from realmcheck.formats.values import Record

# A number, or a sum such as "0x1000 + page:granule + slot * 16".
Sum: TypeAlias = int | str


class Contract(Table):
    """Operators that take the place of the base's Boot, Outcome and AddedCalls, for every tool."""

    module: Identifier
    boot: Identifier | None = None
    outcome: Identifier | None = None
    calls: Identifier | None = None


class Shape(Table):
    """The stimulus of a call, as sums of what the call's fields stand for."""

    event: str = "agent"
    # Of an agent. By default the call's, in lower case.
    name: str | None = None
    world: Literal["realm", "secure"] | None = None
    cpu: Sum | None = None
    pa: Sum | None = None
    ipa: Sum | None = None
    value: Sum | None = None
    x: list[Sum] = []
    # Fields that the stimulus implies, and fields that are confined to the keys of a table.
    only: dict[Identifier, Identifier] = {}
    given: dict[Identifier, bool | int | str] = {}


class Walk(Table):
    # A prepared state, by its name in the model's Script.
    start: str | None = None
    # Calls towards what chance seldom reaches: "NAME field=value ...", where * is every value.
    detour: list[str] = []
    probed: bool = True
    # One walk for each of these, which takes the place of {each} in the detour.
    each: list[str] = [""]
    steps: Annotated[int, Field(ge=0, le=10_000)] = 30
    rounds: Annotated[int, Field(ge=1, le=1000)] = 1


class JudgeTable(Table):
    """A machine on which each call of the model has one of finitely many stimuli."""

    module: Identifier
    bounds: dict[Identifier, Bound] = {}
    # What a log's header must have.
    header: Record = {}
    # The calls that walks make, each with the conditions that coverage is counted against.
    refusals: Annotated[dict[Identifier, list[str]], Field(min_length=1)]
    # For each value of a field, its number. In an array a number is itself, and a name its index.
    numbers: dict[Identifier, list[int] | list[str] | dict[str, int]] = {}
    stimuli: dict[Identifier, Shape | list[Shape]]
    walks: dict[Name, Walk] = {"boot": Walk(rounds=10)}


class FirmwareVariant(Table):
    """The same sources, built with these macros defined."""

    defines: list[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]]
    summary: str = ""
    tier: Tier | None = None


class FirmwareTable(Table):
    # By default, the model's name.
    target: Name | None = None
    summary: str = ""
    # Patterns within the model's folder, and within the project's `conformance`.
    sources: list[str] = []
    shared: list[str] = []
    # From which tier on `verify` replays on it, with that tier's races if `races`, and sanitized.
    tier: Tier | None = None
    races: bool = False
    sanitized_tier: Tier | None = None
    # By what each adds to the target's name.
    variants: dict[Name, FirmwareVariant] = {}


class Wording(Table):
    """By action, a sentence with {field}s. `words` says, by field, how its values read."""

    steps: dict[str, str] = {}
    observations: dict[str, str] = {}
    words: dict[str, dict[str, str]] = {}


class Fact(Table):
    """Reads as "PART FACT VALUE". The value is a variable's, or that of a field within one."""

    part: str
    fact: str
    of: Annotated[str, Field(pattern=r"^\w+(\.\w+)*$")]


class Starter(Table):
    """For `new`: a small holding check, any changes to its bounds, and the words in memory."""

    check: Name | None = None
    bounds: dict[Identifier, Bound] = {}
    words: str | None = None


class Featured(Table):
    """The attack that the explorer's catalogue offers first."""

    attack: Name
    title: str
    question: str
