"""The parts of a picture, and the painter of a model that has none of its own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from realmcheck.design.narration import NOBODY, granule_name, plain
from realmcheck.formats.values import Record, Value, members, pairs

SPACES = {
    "ns": "Non-secure",
    "secure": "Secure",
    "realm": "Realm",
    "root": "Root",
    "none": "no access",
    "any": "any space",
}
_OWNER_TONES = 5
_LONGEST_LEAF = 70
_ACTOR_FIELDS = ("cpu", "core", "actor", "agent", "thread", "process", "device")

# The value of an operator of the model, for these arguments.
Evaluate: TypeAlias = Callable[..., Value]
# For each actor, the locks that it cannot get.
Waits: TypeAlias = dict[str, list[str]]


@dataclass
class Band:
    """One fact about a tile. Its tone is a colour, which only repeats what the text says."""

    label: str
    text: str
    tone: str = ""
    # What it said before the last step, if that changed it.
    was: str | None = None


@dataclass
class Tile:
    name: str
    bands: list[Band]


@dataclass
class Panel:
    title: str
    tiles: list[Tile]
    # Whether an access passes through the tiles in order.
    is_path: bool = False


@dataclass
class Tree:
    text: str
    children: list["Tree"] = field(default_factory=list)
    tone: str = ""
    changed: bool = False


@dataclass(frozen=True)
class Lane:
    actor: str
    doing: str = ""
    holds: tuple[str, ...] = ()
    waits: tuple[str, ...] = ()

    @property
    def locks(self) -> str:
        parts = {"holds": self.holds, "waits for": self.waits}
        return "; ".join(f"{verb} {', '.join(locks)}" for verb, locks in parts.items() if locks)


def field_of(record: Record, name: str) -> dict[Value, Value]:
    return dict(pairs(record[name]))


def listed(items: Iterable[object], none: str = "none") -> str:
    return ", ".join(sorted(map(str, items))) or none


def space_band(label: str, gpi: str) -> Band:
    return Band(label, SPACES[gpi], gpi)


def owner_tone(owner: Value) -> str:
    number = int("".join(filter(str.isdecimal, str(owner))) or 0)
    return f"owner{number % _OWNER_TONES}"


def word_band(label: str, word: Record | None, owner: str = "Realm") -> Band:
    if word and word["owner"] != NOBODY:
        return Band(label, f"secret of {owner} {word['owner']}".removesuffix(" 0"), "secret")
    value = word["value"] if word else "0x0"
    return Band(label, {"0x0": "zero", "0xbad": "attacker's word"}.get(value, value))


def stale_bands(label: str, values: Iterable[object]) -> list[Band]:
    """What a cache may still say, if it is out of date."""
    text = listed(set(values), "")
    return [Band(label, text, "stale")] if text else []


def granule_names(granules: Value) -> tuple[str, ...]:
    return tuple(map(granule_name, members(granules)))


def variables(state: Record, before: Record | None) -> list[Tree]:
    """Any state, with what differs from `before` marked."""
    return list(_branches(state, before or state))


def _branches(value: Value, before: Value) -> Iterator[Tree]:
    if isinstance(value, dict) and "#set" in value:
        old = before.get("#set", []) if isinstance(before, dict) else []
        yield from (Tree(plain(member), changed=member not in old) for member in members(value))
        return
    is_function = isinstance(before, list) or (isinstance(before, dict) and "#set" not in before)
    earlier = {plain(key): part for key, part in pairs(before)} if is_function else {}
    for key, part in pairs(value):
        name, text = plain(key), plain(part)
        changed = earlier.get(name) != part
        if len(text) <= _LONGEST_LEAF or not isinstance(part, list | dict):
            yield Tree(f"{name} = {text}", changed=changed)
        else:
            yield Tree(name, list(_branches(part, earlier.get(name))), changed=changed)


class Painter:
    """It only arranges what a state or a label says."""

    def __init__(self, bounds: Record) -> None:
        self.bounds = bounds

    def actor(self, label: Record, state: Record) -> str:
        """Who takes a step, or makes an observation."""
        args = dict(pairs(label.get("args", {}))) | {k: v for k, v in label.items() if v != ""}
        name = next((name for name in _ACTOR_FIELDS if name in args), None)
        if name is None:
            return "System"
        return args[name] if isinstance(args[name], str) else f"{name} {plain(args[name])}"

    def command(self, label: Record) -> str:
        """What a user types for a step."""
        return str(label["action"])

    def arguments(self, label: Record) -> dict[str, str]:
        return {str(name): plain(value) for name, value in pairs(label.get("args", {}))}

    def waits(self, state: Record, evaluate: Evaluate) -> Waits:
        """Those that only the model can tell."""
        return {}

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        return []

    def panels(self, state: Record) -> list[Panel]:
        return []

    def trees(self, state: Record) -> list[Tree]:
        return []
