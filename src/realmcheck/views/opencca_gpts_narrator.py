"""The steps of `opencca-gpts` in words."""

from realmcheck.formats.values import Record, pairs
from realmcheck.views.delegation_narrator import SPACES, WORLDS
from realmcheck.views.narration import Narrator, changed_entries, granule_name

_SPACES = SPACES | {"root": "Root"}
_TABLES = {
    "first": "the first GPT",
    "second": "the second GPT",
    "template": "the template",
    "shadow": "the shadow GPT",
}
_STEPS = {
    "CALL": "On {cpu}, {world} asks EL3 to {direction} {granule}",
    "BUILD": "On {cpu}, EL3 sets out to build {table}",
    "USE_SECOND": "Software under the second GPT uses {granule}",
    "USE_SHADOW": "Software under the shadow GPT uses {granule}",
    "lock": "On {cpu}, EL3 takes the lock of {table}",
    "unlock": "On {cpu}, EL3 releases the lock of {table}",
    "check": "On {cpu}, EL3 reads the descriptor in {table}, to check that {granule} is {space}",
    "write": "On {cpu}, EL3 writes that descriptor back with {granule} as {space}",
    "update": "On {cpu}, EL3 updates {granule} in {space}, if there is one",
    "copy": "On {cpu}, EL3 copies {space}",
    "install": "On {cpu}, EL3 installs its copy as {space}",
}


class OpenCcaGptsNarrator(Narrator):
    def step(self, label: Record, before: Record) -> str:
        words = _TABLES | _SPACES
        args = {name: words.get(value, value) for name, value in label["args"].items()}
        args["granule"] = granule_name(args.get("granule"))
        args["world"] = WORLDS.get(label["args"].get("world"))
        return _STEPS[label["args"].get("op", label["action"])].format(**args)

    def changes(self, before: Record, after: Record) -> list[str]:
        tables = dict(pairs(before["gpts"]))
        return [
            f"{granule_name(granule)} becomes {_SPACES[gpi]} in {_TABLES[name]}"
            for name, table in pairs(after["gpts"])
            for granule, _, gpi in changed_entries(tables.get(name, []), table)
        ]

    def observation(self, evidence: Record, state: Record) -> str:
        args = evidence["args"]
        verb = "reaches" if evidence["action"] == "REACH" else "faults on"
        return (
            f"Software under {_TABLES[args['table']]} {verb} {granule_name(args['granule'])}, "
            f"which is {_SPACES[evidence['owner']]} in the first GPT"
        )
