"""Traces share most of their events and steps as the very same objects, which are slow to hash."""

import functools
from collections.abc import Callable
from typing import TypeVar

_Argument = TypeVar("_Argument")
_Result = TypeVar("_Result")

_REMEMBERED = 50_000


def cached_by_identity(function: Callable[[_Argument], _Result]) -> Callable[[_Argument], _Result]:
    """For an argument that is never changed."""
    # Each argument is held too, so that no other can take its address.
    known: dict[int, tuple[_Result, _Argument]] = {}

    @functools.wraps(function)
    def cached(argument: _Argument) -> _Result:
        if (entry := known.get(id(argument))) is None:
            if len(known) >= _REMEMBERED:
                known.clear()
            entry = known[id(argument)] = function(argument), argument
        return entry[0]

    return cached
