"""The steps that are enabled in a state: by actor, in words, and by what a user types."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from realmcheck.design.narration import failed_conditions, plain
from realmcheck.errors import BadInput, not_among
from realmcheck.explore.history import Node
from realmcheck.formats.values import Record, Value, pairs

# A command with more steps than this is listed by its name, until it is asked for.
_SHOWN_AT_ONCE = 2


@dataclass
class Move:
    # From 1, in the stepper's order.
    number: int
    label: Record
    changes_state: bool
    origin: Node

    @property
    def failed(self) -> list[str]:
        return failed_conditions(self.label)

    @functools.cached_property
    def arguments(self) -> dict[str, str]:
        return self.origin.stage.arguments(self.label)

    @property
    def text(self) -> str:
        text = self.origin.stage.text(self.label, self.origin.step.state)
        untold = [name for name in self.failed if name not in text]
        return text + (f" ({', '.join(untold)})" if untold else "")


@dataclass
class Group:
    """One actor's steps of one command."""

    actor: str
    command: str
    moves: list[Move]

    @functools.cached_property
    def effective(self) -> list[Move]:
        """Those that change the state; of these, only the unrefused ones if there are any."""
        changing = [move for move in self.moves if move.changes_state]
        return [move for move in changing if not move.failed] or changing

    @property
    def is_short(self) -> bool:
        return 0 < len(self.effective) <= _SHOWN_AT_ONCE


def by_actor(moves: Sequence[Move]) -> dict[str, list[Group]]:
    grouped: dict[tuple[str, str], list[Move]] = defaultdict(list)
    for move in moves:
        stage, state = move.origin.stage, move.origin.step.state
        grouped[stage.actor(move.label, state), stage.command(move.label)].append(move)
    actors: dict[str, list[Group]] = {}
    for (actor, command), members in sorted(grouped.items(), key=lambda item: item[0][0]):
        actors.setdefault(actor, []).append(Group(actor, command, members))
    return actors


def told_apart(moves: Sequence[Move]) -> list[tuple[Move, str]]:
    """Each with its words, the effective ones first. Where words are alike, what differs too."""
    alike: dict[str, list[Move]] = defaultdict(list)
    for move in sorted(moves, key=lambda move: (bool(move.failed), not move.changes_state)):
        alike[move.text].append(move)
    told = []
    for text, group in alike.items():
        leaves = [dict(_leaves("", move.label.get("args", {}))) for move in group[1:] and group]
        for move, own in zip(group, leaves or [{}], strict=True):
            differing = [f"{k}={v}" for k, v in own.items() if any(o.get(k) != v for o in leaves)]
            told.append((move, f"{text} [{', '.join(differing)}]" if differing else text))
    return told


def _leaves(name: str, value: Value) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) or (isinstance(value, dict) and "#set" not in value):
        for key, part in pairs(value):
            yield from _leaves(f"{name}.{plain(key)}".lstrip("."), part)
    else:
        yield name, plain(value)


def words_of(text: str) -> list[str]:
    """A command and its arguments, as they are typed or as a step is printed."""
    if printed := re.search(r"(\w+)\((\w+=[^()]*)?\)", text):
        text = f"{printed[1]} {printed[2] or ''}"
    command, *rest = text.split(maxsplit=1) or [""]
    arguments = re.split(r"[\s,]+(?=[\w.]+=)", rest[0].strip()) if rest else []
    return [command, *arguments] if command else []


def _as_typed(value: str) -> str:
    return value.lower().replace(" ", "").removeprefix("page")


def matching(moves: Sequence[Move], words: Sequence[str]) -> list[Move]:
    """`words` are a command and then any of its arguments, each as NAME=VALUE."""
    command, *given = words
    found = [
        move
        for move in moves
        if command.upper() in (move.origin.stage.command(move.label).upper(), move.label["action"])
    ]
    names = {name for move in found for name in move.arguments} if given else set()
    for word in given:
        name, equals, value = word.partition("=")
        if not equals:
            raise BadInput(f"an argument is given as NAME=VALUE, such as rd=g2, not '{word}'")
        if found and name not in names:
            raise BadInput(not_among(f"argument of {command.upper()}", name, names))
        found = [m for m in found if _as_typed(m.arguments.get(name, "")) == _as_typed(value)]
    return found
