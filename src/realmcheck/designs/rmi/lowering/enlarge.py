"""Restates a trace of `rmm` with two-entry tables at real sizes, to replay an attack."""

from collections.abc import Iterator

from realmcheck.designs.rmi import addresses
from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.formats.log import Header
from realmcheck.formats.values import Record, Value, pairs
from realmcheck.targets.arena import arena_of, outside_memory

# For each root level: the narrowest IPA that is real, and how many roots that takes.
_GEOMETRY = {1: (39, 1), 2: (32, 4)}
# A small granule becomes the first of a block, which has room for further roots and auxiliaries.
_BLOCK = 32
_FIRST_AUXILIARY = 4
# The nearest stimulus to each observation that has none of its own.
_OBSERVED_BY = {"FAULT": "REALM_READ", "TRESPASS": "REALM_READ", "SECURE_READ": "HOST_READ"}


_UNSEEN = ("REMEASURED", "REGISTER")


class Enlarger:
    def __init__(self, root_level: int, header: Header) -> None:
        self._header = header
        self._root_level = root_level
        self._ipa_bits, self._roots = _GEOMETRY[root_level]
        self._arena = arena_of(header)
        self._blocks: dict[Value, int] = {}

    def labels(self, label: Record) -> Iterator[Record]:
        if label["action"] in _UNSEEN:
            return
        args = self._enlarged(label["args"])
        companions = []
        if params := args.get("realmParams"):
            root = addresses.pa_number(params["root"])
            companions = [root + n * PAGE for n in range(1, self._roots)]
            params |= {"ipaBits": self._ipa_bits, "roots": self._roots * params["roots"]}
        if params := args.get("recParams"):
            given = [address for _, address in pairs(params["aux"])][: self._header.rec_aux]
            first = addresses.pa_number(args["rec"]) // PAGE * PAGE + _FIRST_AUXILIARY * PAGE
            companions = [first + n * PAGE for n in range((self._header.rec_aux or 0) - len(given))]
            aux = given + [addresses.pa(address) for address in companions]
            params |= {"aux": aux, "auxCount": len(aux)}
        for address in companions:
            yield {"action": "GRANULE_DELEGATE", "args": {"granule": addresses.pa(address)}}
        yield label | {"action": _OBSERVED_BY.get(label["action"], label["action"]), "args": args}

    def _enlarged(self, value: Value) -> Value:
        if isinstance(value, list):
            return [self._enlarged(part) for part in value]
        if not isinstance(value, dict):
            return value
        if "offset" in value:
            start = self._page(value) if "page" in value else self._granule(value)
            return (addresses.ipa if "page" in value else addresses.pa)(start + value["offset"])
        return {name: self._enlarged(part) for name, part in value.items()}

    def _granule(self, address: Record) -> int:
        if address["high"]:
            return outside_memory(self._header)[-1]
        return self._arena[_BLOCK * self._blocks.setdefault(address["granule"], len(self._blocks))]

    def _page(self, address: Record) -> int:
        """The root's index picks the half of the IPA space; each lower index stays what it is."""
        number = address["high"] * 8 + address["page"]
        lower_levels = range(self._root_level + 1, 4)
        within = sum((number >> (3 - level) & 1) * entry_size(level) for level in lower_levels)
        return int((number >> len(lower_levels) << (self._ipa_bits - 1)) + within)
