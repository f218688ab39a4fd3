"""The pairs of calls that conflict in the prepared states of `rmm-locks`, as the model has them."""

import itertools
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from realmcheck.design.catalogue import Model, Row
from realmcheck.designs.rmi.table import interface
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.stepper import Stepper, held
from realmcheck.formats.manifests.table import Tier
from realmcheck.formats.values import Record, compact, members, pairs, set_of

OUTSIDE_ACTIONS = ("HOST_WRITE", "SECURE_DELEGATE", "SECURE_UNDELEGATE")

# Checks that differ only in these can share a stepper.
_ARGUMENT_BOUNDS = ("From", "Spares", "Issued")


def is_hosts(action: str) -> bool:
    command = interface().commands.get(action)
    return bool(command and command.caller == "host")


def is_realms(action: str) -> bool:
    return not is_hosts(action) and action not in OUTSIDE_ACTIONS


@dataclass(frozen=True, eq=False)
class Option:
    """One call in one state: an `option` of Conflicts.tla."""

    record: Record

    @cached_property
    def label(self) -> Record:
        return {"action": self.name, "args": self.record["label"]["args"] or {}}

    @cached_property
    def name(self) -> str:
        return str(self.record["label"]["action"])

    @cached_property
    def key(self) -> str:
        return compact(self.label)

    @cached_property
    def failed(self) -> tuple[str, ...]:
        return tuple(sorted(members(self.record["label"]["failed"])))

    @cached_property
    def answer(self) -> str:
        return compact([self.failed, self.record["label"]["result"]])

    @cached_property
    def locks(self) -> frozenset[int]:
        return frozenset(members(self.record["locks"]))

    @cached_property
    def named(self) -> frozenset[int]:
        return frozenset(members(self.record["named"]))

    @property
    def right(self) -> list[int]:
        return members(self.record["right"])

    @cached_property
    def roles(self) -> dict[int, Record]:
        return dict(pairs(self.record["roles"]))

    @property
    def changes(self) -> bool:
        return bool(self.record["changes"])


@dataclass(frozen=True)
class Conflict:
    state: str
    bounds: Record
    setup: list[Record]
    calls: tuple[Option, Option]
    # For each call, whether the other changes its answer by going first.
    swayed: tuple[bool, bool]

    @cached_property
    def _shared(self) -> list[int]:
        return sorted(self.calls[0].roles.keys() & self.calls[1].roles.keys())

    @property
    def kind(self) -> Hashable:
        """The same commands and failures, and the same use of the granules that they share."""
        return frozenset(
            (call.name, call.failed, swayed, compact([call.roles[g] for g in self._shared]))
            for call, swayed in zip(self.calls, self.swayed, strict=True)
        )

    @property
    def family(self) -> Hashable:
        """Several kinds: the same commands and, if they could deadlock, in the same way."""
        a, b = self.calls
        crossed = a.named == b.named and any(x != y for x in a.right for y in b.right)
        if not crossed:
            return frozenset({a.name, b.name})
        return frozenset((call.name, call.roles[min(a.named)]["part"]) for call in self.calls)

    @property
    def promise(self) -> tuple[int, int, int]:
        """How much the pair is likely to show."""
        refused = sum(bool(call.failed) for call in self.calls)
        return sum(self.swayed), -refused, len(self._shared)


def conflicts(locking: Model, tier: Tier, progress: Progress) -> Iterator[Conflict]:
    """Of every check of pairs that the manifest expects to hold."""
    groups: dict[str, list[Row]] = {}
    for row in locking.rows:
        is_of_pairs = row.bounds["Calls"] == 2 and not row.check.simulate
        if row.in_tier(tier) and not row.check.without and is_of_pairs:
            fixed = {k: v for k, v in row.bounds.items() if k not in _ARGUMENT_BOUNDS}
            groups.setdefault(compact(fixed), []).append(row)
    for rows in groups.values():
        instance = replace(rows[0].instance(symmetric=False), module="Conflicts")
        with stepper.started(instance, compiled=True) as model:
            for row in rows:
                bounds: Record = dict(row.bounds)
                for state in bounds["From"]:
                    progress(f"finding the conflicts in {state}")
                    yield from _Prepared(model, state, bounds).conflicts()


class _Prepared:
    def __init__(self, model: Stepper, state: str, bounds: Record) -> None:
        self._model = model
        self._state = state
        self._bounds = bounds
        self._blank = model.evaluate("NoCall")
        self._options_in: dict[int, dict[str, Option]] = {}
        self._machine = model.hold("Boot")
        self._setup = []
        for call in model.evaluate("Preparing", state, bounds["Spares"]):
            step = model.apply("Performed", held(self._machine), call)
            self._machine = step["next"]
            self._setup.append(step["label"])

    def _options(self, operator: str, machine: int) -> dict[str, Option]:
        found = self._model.evaluate(operator, held(machine), set_of(self._bounds["Issued"]))
        return {option.key: option for option in map(Option, members(found))}

    def _options_after(self, first: Option) -> dict[str, Option]:
        call = self._blank | first.label["args"] | {"name": first.name}
        machine = self._model.apply("Performed", held(self._machine), call)["next"]
        if machine not in self._options_in:
            self._options_in[machine] = self._options("WellNamed", machine)
        return self._options_in[machine]

    def conflicts(self) -> Iterator[Conflict]:
        now = self._options("WellNamed", self._machine)
        after = {key: self._options_after(call) for key, call in now.items() if call.changes}

        def is_swayed(call: Option, by: Option) -> bool:
            later = after.get(by.key, now).get(call.key)
            # A call that is no longer well named is refused, which it may have been before.
            return later.answer != call.answer if later else not call.failed

        for a, b in itertools.combinations_with_replacement(now.values(), 2):
            swayed = is_swayed(a, b), is_swayed(b, a)
            meet = (a.changes or b.changes) and a.roles.keys() & b.roles.keys()
            if _can_overlap(a, b) and (any(swayed) or meet or len(a.locks & b.locks) > 1):
                yield self._conflict(a, b, swayed)

        for key, later in after.items():
            for b in later.values():
                if b.key not in now and not b.failed and is_hosts(b.name):
                    yield self._conflict(now[key], b, (False, True))

        halves = list(self._options("HalfNamed", self._machine).values())
        holders = [*(call for call in now.values() if not call.failed), *halves]
        for a, b in itertools.product(holders, halves):
            if len(b.locks) > 1 and b.locks <= a.locks:
                yield self._conflict(a, b, (False, False))

    def _conflict(self, a: Option, b: Option, swayed: tuple[bool, bool]) -> Conflict:
        return Conflict(self._state, self._bounds, self._setup, (a, b), swayed)


def _can_overlap(a: Option, b: Option) -> bool:
    """A REC makes one call at a time, and what is outside the RMM is a single step."""
    if is_realms(a.name) and is_realms(b.name):
        return bool(a.label["args"]["rec"] != b.label["args"]["rec"])
    return a.name not in OUTSIDE_ACTIONS or b.name not in OUTSIDE_ACTIONS
