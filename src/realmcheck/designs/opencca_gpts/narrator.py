"""What the [wording] of `opencca-gpts` leaves to be worked out."""

from realmcheck.design.narration import Narrator, changed_entries, granule_name
from realmcheck.design.picture import SPACES
from realmcheck.formats.values import Record, pairs

_TABLES = {
    "first": "the first GPT",
    "second": "the second GPT",
    "template": "the template",
    "shadow": "the shadow GPT",
}


class OpenCcaGptsNarrator(Narrator):
    def words(self, label: Record, state: Record) -> dict[str, str]:
        args, names = label["args"], _TABLES | SPACES
        given = {
            field: names[args[field]] for field in ("table", "space") if args.get(field) in names
        }
        return given | {"granule": granule_name(args.get("granule"))}

    def changes(self, before: Record, after: Record) -> list[str]:
        tables = dict(pairs(before["gpts"]))
        return [
            f"{granule_name(granule)} becomes {SPACES[gpi]} in {_TABLES[name]}"
            for name, table in pairs(after["gpts"])
            for granule, _, gpi in changed_entries(tables.get(name, []), table)
        ]

    def observation(self, evidence: Record, state: Record) -> str:
        args = evidence["args"]
        verb = "reaches" if evidence["action"] == "REACH" else "faults on"
        return (
            f"Software under {_TABLES[args['table']]} {verb} {granule_name(args['granule'])}, "
            f"which is {SPACES[evidence['owner']]} in the first GPT"
        )
