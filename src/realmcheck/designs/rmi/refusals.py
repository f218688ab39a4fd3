"""Says what was wrong with a refused call, and where the specification has that."""

import re

from realmcheck.design.narration import failed_conditions, granule_name
from realmcheck.designs.rmi.table import interface
from realmcheck.formats.interface import Interface
from realmcheck.formats.values import Record, pairs


def refusals(
    label: Record, arguments: dict[str, str], machine: Record, table: Interface | None = None
) -> list[str]:
    """A condition that a design has added has no words here."""
    table = table or interface()
    command, sentences = label["action"], table.refusals
    if not (section := table.sections.get(command)):
        return []
    fields = {"ipa": arguments.get("base", "that address")} | arguments
    fields |= _states_of(table, command, dict(pairs(label["args"])), machine)
    told = []
    for name in failed_conditions(label):
        if sentence := sentences.get(f"{command}.{name}") or sentences.get(name):
            filled = re.sub(r"\{(\w+)\}", lambda field: fields.get(field[1], "it"), sentence)
            told.append(f"{name}: {filled} ({section})")
    return told


def _states_of(table: Interface, command: str, args: Record, machine: Record) -> dict[str, str]:
    states = dict(pairs(machine["states"]))
    fields = {}
    for argument in table.commands[command].arguments:
        if isinstance(value := args.get(table.field_of(argument)), dict) and "granule" in value:
            fields[f"{argument}_is"] = states.get(value["granule"], "UNDELEGATED")
    rd = args.get("rd", {}).get("granule")
    if realm := dict(pairs(machine["realms"])).get(rd):
        fields |= {"realm_is": realm["state"], "live": _what_lives_in(rd, realm, machine)}
    return fields


def _what_lives_in(rd: object, realm: Record, machine: Record) -> str:
    recs = [f"REC {granule_name(g)}" for g, rec in pairs(machine["recs"]) if rec["rd"] == rd]
    first, count = realm["stage2"]["root"], realm["stage2"]["roots"]
    roots = [first] if count == 1 else range(first, first + count)
    tables = (table for granule, table in pairs(machine["tables"]) if granule in roots)
    entries = (entry for table in tables for _, entry in pairs(table))
    kinds = {"TABLE": "table", "ASSIGNED": "page"}
    live = [
        f"{kinds[e['hipas']]} {granule_name(e['granule'])}" for e in entries if e["hipas"] in kinds
    ]
    return " and ".join([*recs, *live])
