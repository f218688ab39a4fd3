"""What the [wording] of `portal-monitor` leaves to be worked out."""

from realmcheck.design.narration import NOBODY, Narrator
from realmcheck.designs.el3.words import location_changes, word_name
from realmcheck.formats.values import Record


class PortalMonitorNarrator(Narrator):
    def words(self, label: Record, state: Record) -> dict[str, str]:
        args = label["args"]
        is_host = args.get("table") == "normal"
        return {
            "actor": "The Host" if is_host else "Under the P-GPT, a device of the Host",
            "how": "" if args.get("cached") else " without the cache",
        }

    def changes(self, before: Record, after: Record) -> list[str]:
        return location_changes("memory", before["location"], after["location"])

    def observation(self, evidence: Record, state: Record) -> str:
        seen = word_name(evidence["word"])
        if evidence["realm"] == NOBODY:
            return (
                "{actor} reads the page{how}, and sees ".format(**self.words(evidence, state))
                + seen
            )
        promised = word_name(evidence["promised"])
        return f"The Realm reads the page, and sees {seen} in place of {promised}"
