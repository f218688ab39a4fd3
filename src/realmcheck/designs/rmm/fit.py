"""Restates a trace that was generated for one target, so that it tests as much on another."""

from collections.abc import Iterator

from realmcheck.designs.rmi.addresses import PAGE, pa, pa_number
from realmcheck.designs.rmi.platform import platform_of
from realmcheck.errors import Undecided
from realmcheck.formats.log import Header
from realmcheck.formats.values import Record, Value, members
from realmcheck.targets.arena import arena_of, is_memory, outside_memory

_LIMITED = {"ipaBits": "maxIpaBits", "lpa2": "lpa2", "sve": "sve", "pmu": "pmu"}


class Fitter:
    def __init__(self, source: Header, target: Header) -> None:
        self._same = source == target
        self._source, self._target = source, target
        self._platform = platform_of(target)

    def labels(self, label: Record) -> Iterator[Record]:
        """Raises Undecided for a step that succeeded there, and that this target cannot take."""
        if self._same:
            yield label
            return
        needed = not members(label["failed"])
        args = self._moved(label["args"], needed) or {}
        if needed and (params := args.get("realmParams")):
            beyond = [key for key, limit in _LIMITED.items() if params[key] > self._platform[limit]]
            beyond += ["hash"] if params["hash"] not in members(self._platform["hashes"]) else []
            if beyond:
                raise Undecided(f"the target does not support its Realm's {beyond[0]}")
        if params := args.get("recParams"):
            spare = (self._source.rec_aux or 0) - (self._target.rec_aux or 0)
            if spare < 0:
                raise Undecided("it has too few auxiliary granules; `generate --target` fits them")
            params |= {"aux": params["aux"][spare:], "auxCount": params["auxCount"] - spare}
        yield label | {"args": args}

    def _moved(self, value: Value, needed: bool) -> Value:
        if isinstance(value, list):
            return [self._moved(part, needed) for part in value]
        if not isinstance(value, dict):
            return value
        if value.keys() == pa(0).keys():
            return pa(self._address(pa_number(value), needed))
        return {name: self._moved(part, needed) for name, part in value.items()}

    def _address(self, address: int, needed: bool) -> int:
        """A granule keeps its distance from the nearer end of the memory that traces use."""
        old, new = arena_of(self._source, 1), arena_of(self._target, 1)
        page, offset = address - address % PAGE, address % PAGE
        if page in outside_memory(self._source):
            return outside_memory(self._target)[0 if page < old.start else -1] + offset
        if page not in old:
            if needed and is_memory(self._source, page) and not is_memory(self._target, page):
                raise Undecided(f"the target has no memory at {page:#x}")
            return address
        index = old.index(page)
        if index >= len(old) - 2:
            return new[index - len(old)] + offset
        if needed and index >= len(new) - 2:
            raise Undecided(f"it needs more memory than the target's {len(new)} granules")
        return new.start + index * PAGE + offset
