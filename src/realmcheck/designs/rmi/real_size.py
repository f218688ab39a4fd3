"""`rmm` at a firmware's sizes: addresses as its log has them, and one word or entry at a time."""

from collections.abc import Iterator

from realmcheck.design.narration import changed_entries
from realmcheck.designs.rmi.addresses import PAGE, ipa_number, pa_number
from realmcheck.designs.rmi.narrator import RmmNarrator, entry_name
from realmcheck.designs.rmi.painter import RmmPainter
from realmcheck.formats.values import Record, Value, members, pairs

_ENTRIES = 512


def _spelled(value: Value) -> Value:
    """Each address gets its `text`."""
    if isinstance(value, list):
        return [_spelled(part) for part in value]
    if not isinstance(value, dict):
        return value
    record = {name: _spelled(part) for name, part in value.items()}
    if "high" in record:
        number = ipa_number if "page" in record else pa_number
        record["text"] = hex(number({"offset": 0} | record))
    return record


def _stretches(table: Value) -> list[tuple[int, int, Record]]:
    """A stored entry stands for all those up to the next stored one."""
    stored = sorted(pairs(table), key=lambda pair: pair[0])
    ends = [*(index for index, _ in stored[1:]), _ENTRIES]
    return [(index, end, entry) for (index, entry), end in zip(stored, ends, strict=True)]


class RealSizeNarrator(RmmNarrator):
    def words(self, label: Record, state: Record) -> dict[str, str]:
        return super().words(_spelled(label), state)

    def step(self, label: Record, before: Record) -> str:
        label = _spelled(label)
        action, args = label["action"], label["args"]
        if action == "HOST_WRITE" and not members(label["failed"]):
            return f"The Host writes {args['word']['value']} to {args['granule']['text']}"
        if action == "HOST_READ" and "word" in label["result"]:
            return f"The Host reads {args['granule']['text']}: {label['result']['word']['value']}"
        if action == "UNKNOWN_CALL":
            return "The Host calls a function that the interface does not have: NOT_SUPPORTED"
        return super().step(label, before)

    def observation(self, evidence: Record, state: Record) -> str:
        return super().observation(_spelled(evidence), state)

    def entry_changes(self, granule: Value, before: Value, after: Value) -> Iterator[str]:
        for first, end, entry in _stretches(after):
            differing = [
                (max(first, start), min(end, stop))
                for start, stop, was in _stretches(before)
                if start < end and first < stop and was != entry
            ]
            if differing:
                low, high = differing[0][0], differing[-1][1] - 1
                place = f"entry {low}" if low == high else f"each of entries {low} to {high}"
                yield f"{place} of table {granule * PAGE:#x} becomes {entry_name(entry)}"

    def memory_changes(self, before: Value, after: Value) -> Iterator[str]:
        for granule, was, words in changed_entries(before, after, []):
            changed = changed_entries(was, words)
            if len(changed) == 1:
                yield f"the word at {granule * PAGE + changed[0][0]:#x} changes"
            else:
                yield f"{granule * PAGE:#x} is {'rewritten' if pairs(words) else 'zeroed'}"


class RealSizePainter(RmmPainter):
    def arguments(self, label: Record) -> dict[str, str]:
        return super().arguments(_spelled(label))
