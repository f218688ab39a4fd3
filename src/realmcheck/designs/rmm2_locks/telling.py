"""The words and the picture of `rmm2`, with the locks of handles."""

from realmcheck.design.narration import granule_name
from realmcheck.designs.rmm2.narrator import Rmm2Narrator, Vocabulary2
from realmcheck.designs.rmm2.painter import Rmm2Painter
from realmcheck.formats.values import Record, Value, members

# As LockOf in Rmm2Locks.tla numbers them.
_HANDLES_BELOW = -10


class LockVocabulary(Vocabulary2):
    def call(self, name: str, args: Record) -> str:
        """OP_CONTINUE goes on as its operation's command, which then has the handle."""
        is_resumed = "word" in args and "latitude" not in args and not name.startswith("OP_")
        command = self.table.commands.get(name)
        if is_resumed and command and command.caller == "host":
            return f"the {super().call(name, args)} of {args['word']['value']}"
        return super().call(name, args)

    def locks(self, locks: Value) -> tuple[str, ...]:
        return tuple(
            f"handle h{_HANDLES_BELOW - lock}" if lock < _HANDLES_BELOW else granule_name(lock)
            for lock in members(locks)
        )


class LockNarrator(Rmm2Narrator):
    vocabulary = LockVocabulary()


class LockPainter(Rmm2Painter):
    vocabulary = LockVocabulary()
