"""How the steps of any model are put into words. Ours have narrators of their own."""

from collections.abc import Callable
from typing import TypeVar

from realmcheck.formats.values import Record, Value, members, pairs

NOBODY = -1
# Beyond a model's own few granules, a number is that of a real address.
_MOST_NUMBERED = 64

_Words = TypeVar("_Words")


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


class Narrator:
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


class Lenient(Narrator):
    """One of our narrators on a user's model: whatever it does not know is told plainly."""

    def __init__(self, narrator: Narrator) -> None:
        self._narrator = narrator

    def setting(self, state: Record) -> list[str]:
        return self._told(lambda narrator: narrator.setting(state))

    def step(self, label: Record, before: Record) -> str:
        return self._told(lambda narrator: narrator.step(label, before))

    def changes(self, before: Record, after: Record) -> list[str]:
        return self._told(lambda narrator: narrator.changes(before, after))

    def observation(self, evidence: Record, state: Record) -> str:
        return self._told(lambda narrator: narrator.observation(evidence, state))

    def _told(self, tell: Callable[[Narrator], _Words]) -> _Words:
        try:
            return tell(self._narrator)
        except (LookupError, TypeError, AttributeError):
            return tell(Narrator())
