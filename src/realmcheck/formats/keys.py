"""Tells a slip in a key from a key of the user's own."""

import difflib
import functools
import re
from collections.abc import Collection

from pydantic import BaseModel, TypeAdapter, ValidationError

from realmcheck.formats.values import Record

_NEARLY_THE_SAME = 0.75
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SHORTEST_ABBREVIATION = 3
_LONGEST_SLIP = 40
# What else people call the keys whose absence leaves something unjudged.
_SYNONYMS = {
    "value": ("data", "word", "result", "contents", "got", "read", "v", "x"),
    "fault": ("gpf", "abort", "aborted", "failed", "error", "denied"),
    "x": ("regs", "registers", "gprs"),
    "pas": ("space", "world"),
    "events": ("hooks",),
}


def slip_among(fields: Record, known: Collection[str], model: type[BaseModel]) -> str | None:
    """Names a key of `fields` that seems meant for one of `known`, which are fields of `model`."""
    for key in fields:
        for meant in () if key in known else known:
            absent = fields.get(meant) is None
            if _is_misspelt(key, meant, absent) or (
                absent and _alludes_to(key, meant) and _would_take(model, meant, fields[key])
            ):
                return f"unknown key `{key}`; write `{meant}`, or rename it if it is your own"
    return None


def _words_in(key: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(key)] if len(key) <= _LONGEST_SLIP else []


@functools.lru_cache(maxsize=4096)
def _is_misspelt(key: str, meant: str, absent: bool) -> bool:
    """Beside the key itself, `event_id` or `rmm` is no slip for `event` or `rmi`."""
    given, wanted = "".join(_words_in(key)), "".join(_words_in(meant))
    if given == wanted or (meant == "x" and re.fullmatch(r"x\d+", given)):
        return True
    is_inflected = len(_words_in(key)) == 1 and wanted in (given[: len(wanted)], given[1:])
    if wanted in given and not (absent and is_inflected):
        return False
    is_distinctive = absent or len(wanted) > _SHORTEST_ABBREVIATION
    return is_distinctive and _likeness(given, wanted) >= _NEARLY_THE_SAME


def _likeness(first: str, second: str) -> float:
    return difflib.SequenceMatcher(None, first, second).ratio()


@functools.lru_cache(maxsize=4096)
def _alludes_to(key: str, meant: str) -> bool:
    """It may as well be the user's own, so its value has to fit too."""
    words, wanted = _words_in(key), "".join(_words_in(meant))
    given = "".join(words)
    one_letter_off = len(given) == len(wanted) > 2 and sum(map(str.__ne__, given, wanted)) == 1
    return (
        one_letter_off
        or sorted(given) == sorted(wanted)
        or given in _SYNONYMS.get(meant, ())
        or set(_words_in(meant)) <= set(words)
        or any(len(word) >= _SHORTEST_ABBREVIATION and wanted.startswith(word) for word in words)
    )


@functools.cache
def _adapter(model: type[BaseModel], key: str) -> TypeAdapter[object]:
    return TypeAdapter(model.model_fields[key].rebuild_annotation())


def _would_take(model: type[BaseModel], key: str, value: object) -> bool:
    try:
        return _adapter(model, key).validate_python(value) is not None
    except ValidationError:
        return False
