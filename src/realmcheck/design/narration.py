"""How steps are put into words. A manifest's [wording] comes first, and a narrator has the rest."""

from realmcheck.formats.values import Record, Value, members, pairs

NOBODY = -1
# Beyond a model's own few granules, a number is that of a real address.
_MOST_NUMBERED = 64


def plain(value: Value) -> str:
    """A value in something like TLA+."""
    if isinstance(value, list):
        return f"<<{', '.join(map(plain, value))}>>"
    if not isinstance(value, dict):
        return str(value)
    if "#set" in value:
        return f"{{{', '.join(map(plain, members(value)))}}}"
    return f"[{', '.join(f'{plain(key)}: {plain(part)}' for key, part in pairs(value))}]"


def granule_name(granule: Value) -> str:
    if isinstance(granule, int) and granule > _MOST_NUMBERED:
        return hex(granule << 12)
    return f"g{granule}" if isinstance(granule, int) else str(granule)


def changed_entries(
    before: Value, after: Value, default: Value = None
) -> list[tuple[Value, Value, Value]]:
    """Each key of a sparse map whose value differs, with the old value and the new."""
    old, new = dict(pairs(before)), dict(pairs(after))
    entries = ((key, old.get(key, default), new.get(key, default)) for key in old | new)
    return [entry for entry in entries if entry[1] != entry[2]]


def failed_conditions(label: Record) -> list[str]:
    failed = label.get("failed")
    return [str(name) for name in failed.get("#set", [])] if isinstance(failed, dict) else []


class Narrator:
    def words(self, label: Record, state: Record) -> dict[str, str]:
        """For a sentence of [wording]: the fields that do not read as their plain values."""
        return {}

    def ending(self, label: Record) -> str:
        """Follows such a sentence."""
        failed = failed_conditions(label)
        return f": refused ({', '.join(failed)})" if failed else ""

    def refusals(self, label: Record, before: Record) -> list[str]:
        """For each failure condition of a step, what was wrong."""
        return []

    def setting(self, state: Record) -> list[str]:
        """The prepared state that an attack starts from."""
        return [f"{name} = {plain(value)}" for name, value in state.items()]

    def step(self, label: Record, before: Record) -> str:
        arguments = ", ".join(
            f"{name}={plain(value)}" for name, value in pairs(label.get("args", {}))
        )
        return f"{label.get('action', 'An unlabelled step')}({arguments})"

    def changes(self, before: Record, after: Record) -> list[str]:
        return [f"{name} becomes {plain(new)}" for name, _, new in changed_entries(before, after)]

    def observation(self, evidence: Record, state: Record) -> str:
        return plain(evidence)
