"""`rmm2`: the picture of `rmm`, with the RMM's own state, its operations and its loans."""

from realmcheck.design.narration import granule_name
from realmcheck.design.picture import Band, Panel, Tile, granule_names, listed
from realmcheck.designs.rmi.painter import RmmPainter
from realmcheck.designs.rmm2.narrator import STAGES, Vocabulary2, borrower_of, command_of, demand_of
from realmcheck.formats.values import Record, pairs


def _operation(handle: str, operation: Record) -> Tile:
    bands = [
        Band("command", command_of(operation)),
        Band("stage", STAGES[operation["stage"]]),
        Band("wants", demand_of(operation)),
        Band("holds", listed(granule_names(operation["holds"]), "nothing")),
    ]
    return Tile(f"Operation {handle}", bands)


class Rmm2Painter(RmmPainter):
    vocabulary = Vocabulary2()

    def actor(self, label: Record, state: Record) -> str:
        if label["action"] == "SUBSTITUTED":
            return f"Realm {granule_name(label['args']['rd']['granule'])}"
        return super().actor(label, state)

    def arguments(self, label: Record) -> dict[str, str]:
        """The firmware's choice is typed as an argument is."""
        given, command = (
            super().arguments(label),
            self.vocabulary.table.commands.get(label["action"]),
        )
        if not command or command.caller != "host" or not self.bounds.get("Handles"):
            return given
        return given | {"answer": dict(pairs(label["args"])).get("latitude", "end")}

    def panels(self, state: Record) -> list[Panel]:
        rmm, panels = state["rmm"], super().panels(state)
        memory = {tile.name: tile for tile in panels[0].tiles}
        for granule, loan in pairs(rmm["loans"]):
            borrower = borrower_of(loan, state["machine"])
            memory[granule_name(granule)].bands.append(Band("on loan to", borrower))
        for handle, operation in pairs(rmm["operations"]):
            for name in set(granule_names(operation["holds"])) & memory.keys():
                memory[name].bands.append(Band("held by", f"operation {handle}"))
        bands = [
            Band("state", "active" if rmm["active"] else "not active"),
            Band("platform token", "refreshed" if rmm["attested"] else "none"),
        ]
        if self.bounds.get("PrivateMecs"):
            bands.append(Band("private contexts", listed(granule_names(rmm["private"]))))
        operations = [_operation(*each) for each in pairs(rmm["operations"])]
        return [Panel("The RMM and its operations", [Tile("RMM", bands), *operations]), *panels]
