"""Drops stimuli from a diverging trace for as long as it still diverges."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias

from realmcheck.formats.log import GRANULE, Event

# The stimuli up to the one that diverges in the way wanted, or None if none does.
Trial: TypeAlias = Callable[[list[Event]], list[Event] | None]

# An entry and its exit, or a creation and its destruction, can only go together.
_TOGETHER = (2, 3)


def trimmed(stimuli: list[Event], trial: Trial) -> list[Event]:
    """The last stimulus is the one that diverges. In the end, no other can be dropped alone."""
    kept = list(enumerate(stimuli))
    tried: set[tuple[int, ...]] = set()

    def drop(places: Iterable[int]) -> None:
        nonlocal kept
        unwanted = set(places) - {kept[-1][0]}
        rest = [(place, stimulus) for place, stimulus in kept if place not in unwanted]
        key = tuple(place for place, _ in rest)
        if len(rest) == len(kept) or key in tried:
            return
        tried.add(key)
        if diverging := trial([stimulus for _, stimulus in rest]):
            kept = rest[: len(diverging)]

    def drop_runs(size: int, stride: int) -> None:
        for run in _runs([place for place, _ in kept], size, stride):
            drop(run)

    before = 0
    while len(kept) != before:
        before = size = len(kept)
        for groups in (_by_command, _by_granule):
            for group in groups(kept):
                drop(group)
        while size := min(size, len(kept)) // 2:
            drop_runs(size, size)
        if len(kept) == before:
            for size in _TOGETHER:
                drop_runs(size, 1)
    return [stimulus for _, stimulus in kept]


def _grouped(keyed: Iterable[tuple[Hashable, int]]) -> list[list[int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for key, place in keyed:
        groups[key].append(place)
    return sorted(groups.values(), key=len, reverse=True)


def _by_command(kept: list[tuple[int, Event]]) -> list[list[int]]:
    return _grouped(((stimulus.event, stimulus.x[:1]), place) for place, stimulus in kept)


def _by_granule(kept: list[tuple[int, Event]]) -> list[list[int]]:
    """All that names one granule, such as the whole life of a Realm. Halving would split it."""
    named = (
        (word // GRANULE, place)
        for place, stimulus in kept
        for word in (stimulus.x[1:3] if stimulus.event == "call" else ())
    )
    return [group for group in _grouped(named) if len(group) > 2]


def _runs(places: list[int], size: int, stride: int) -> Iterator[list[int]]:
    """From the end, because later stimuli depend on earlier ones."""
    for end in range(len(places) - 1, 0, -stride):
        yield places[max(end - size, 0) : end]
