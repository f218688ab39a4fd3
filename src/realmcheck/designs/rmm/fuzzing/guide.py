"""Asks Steering.tla what a machine holds, and what a call would make of it."""

from dataclasses import dataclass

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.engines.tla.stepper import Stepper, held
from realmcheck.formats.values import Record, Value, compact, map_of, members, pairs

_REMEMBERED = 30_000


@dataclass(frozen=True, order=True)
class Realm:
    rd: int
    state: str
    bits: int
    level: int
    vmid: int
    next_rec: int

    @property
    def half(self) -> int:
        """The first unprotected address."""
        return 1 << (self.bits - 1)


@dataclass(frozen=True, order=True)
class Rec:
    granule: int
    rd: int
    index: int
    runnable: bool
    abort: str
    pending: str
    target: int
    # What is left of its request to change RIPAS.
    base: int
    top: int


@dataclass(frozen=True, order=True)
class Entry:
    ipa: int
    level: int
    hipas: str
    ripas: str


class Guide:
    """A machine is the stepper's handle to it. Lists are sorted, since TLC's order may vary."""

    def __init__(self, model: Stepper) -> None:
        self._model = model
        self._reset = model.hold("Boot")
        self._answers: dict[str, Value] = {}

    def start(self) -> int:
        """The machine at reset. Any other may be forgotten."""
        if len(self._answers) > _REMEMBERED:
            self._answers.clear()
            self._model.keep_only([self._reset])
        return self._reset

    def after(
        self, machine: int, name: str, args: dict[str, int], rec: int, block: dict[int, int]
    ) -> Record:
        words = map_of({offset: hex(word) for offset, word in sorted(block.items()) if word})
        fields = {field: hex(word) for field, word in args.items()} or map_of({})
        return dict(self._ask("Supposed", machine, name, fields, rec // PAGE, words))

    def realms(self, machine: int) -> list[Realm]:
        return sorted(
            Realm(r["rd"] * PAGE, r["state"], r["bits"], r["level"], r["vmid"], r["nextRec"])
            for r in members(self._ask("RealmsIn", machine))
        )

    def recs(self, machine: int) -> list[Rec]:
        return sorted(
            Rec(
                **rec
                | {field: rec[field] * PAGE for field in ("granule", "rd")}
                | {field: int(rec[field], 16) for field in ("base", "top")}
            )
            for rec in members(self._ask("RecsIn", machine))
        )

    def entries(self, machine: int, rd: int) -> list[Entry]:
        listed = members(self._ask("EntriesIn", machine, rd // PAGE))
        return sorted(Entry(**entry | {"ipa": int(entry["ipa"], 16)}) for entry in listed)

    def granules(self, machine: int, limit: int) -> dict[int, str]:
        """The state, or else the owner, of each granule below `limit` that the Host lacks."""
        taken = pairs(self._ask("GranulesTaken", machine, limit // PAGE))
        return {granule * PAGE: state for granule, state in sorted(taken)}

    def _ask(self, operator: str, machine: int, *arguments: Value) -> Value:
        key = compact([operator, machine, arguments])
        if key not in self._answers:
            ask = self._model.apply if operator == "Supposed" else self._model.evaluate
            self._answers[key] = ask(operator, held(machine), *arguments)
        return self._answers[key]
