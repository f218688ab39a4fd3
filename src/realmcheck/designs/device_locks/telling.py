"""The words and the picture of `rmm2-devices`, with CPUs and their locks."""

from realmcheck.design.narration import changed_entries, failed_conditions, granule_name
from realmcheck.design.picture import Band, Panel, Tile, field_of
from realmcheck.designs.devices.narrator import DeviceNarrator
from realmcheck.designs.devices.painter import DevicePainter
from realmcheck.designs.devices.vocabulary import DeviceVocabulary, ranges_text, realm_name
from realmcheck.formats.values import Record, Value, members, pairs, set_of

# As DeviceCopies.tla numbers them.
_SHARED_LOCKS = {-3: "the SMMU", -4: "the list of streams"}


class DeviceLockVocabulary(DeviceVocabulary):
    def arguments(self, name: str, args: Record) -> dict[str, str]:
        """Every granule is given, since each is a lock. Parameters are read at the last step."""
        if name == "PDEV_CREATE" and "device" not in args:
            return {"pdev": granule_name(args["granule"]["granule"])}
        given = super().arguments(name, args)
        if "device" not in args:
            given.pop("ranges", None)
        if name.startswith("VDEV_") and "target" in args:
            owners = {"rd": args["rd"]["granule"], "pdev": args["target"]["granule"]}
            return {role: granule_name(granule) for role, granule in owners.items()} | given
        return given

    def outcome(self, label: Record) -> str:
        result = dict(pairs(label["result"]))
        if "answers" in result and not failed_conditions(label):
            return f": the Realm runs, and its {result['answers']} returns {result['status']}"
        return super().outcome(label)

    def locks(self, locks: Value) -> tuple[str, ...]:
        return tuple(_SHARED_LOCKS.get(lock) or granule_name(lock) for lock in members(locks))


class DeviceLockNarrator(DeviceNarrator):
    vocabulary = DeviceLockVocabulary()

    def step(self, label: Record, before: Record) -> str:
        action, args, cpu = label["action"], dict(pairs(label["args"])), label.get("cpu")
        if not cpu:
            return super().step(label, before)
        if "command" not in args:
            return f"On {cpu}, {self.vocabulary.call(action, args)} ends{self._end(label)}"
        call = self.vocabulary.call(args["command"], dict(pairs(args["call"])))
        [lock], held = self.vocabulary.locks(args["granules"]), self._locks(args["holds"])
        if action == "SCAN":
            return f"On {cpu}, {call} looks at {lock} without its lock"
        if action == "RESTART":
            return f"On {cpu}, {call} locks {lock}, finds that it needs more, and lets go of all"
        return f"On {cpu}, {call} locks {lock}, and holds {held or 'no lock'}"

    def changes(self, before: Record, after: Record) -> list[str]:
        untold = {"told": set_of([])}
        changes = super().changes(before | untold, after | untold)
        old, new = before["machine"]["devices"], after["machine"]["devices"]
        if members(old["tables"]) and not members(new["tables"]):
            changes.append("the stream table is gone")
        changes += [
            f"PDEV {granule_name(granule)} has a stream for {ranges_text(stream['ranges'])}"
            for granule, was, stream in changed_entries(old["streams"], new["streams"])
            if stream and not was
        ]
        states = field_of(after["machine"], "states")
        return changes + [
            f"a VDEV is written to {granule_name(granule)}, which is {use}"
            for granule, _, vdev in changed_entries(old["vdevs"], new["vdevs"])
            if vdev and (use := states.get(granule, "UNDELEGATED")) != "VDEV"
        ]

    def _end(self, label: Record) -> str:
        told = self.vocabulary.outcome(label)
        if "alone" not in label or (alone := self.vocabulary.outcome(label["alone"])) == told:
            return told
        return f"{told}, where in one step it would end{alone}"


class DeviceLockPainter(DevicePainter):
    vocabulary = DeviceLockVocabulary()

    def __init__(self, bounds: Record) -> None:
        super().__init__(bounds | {"FunctionIds": []})

    def actor(self, label: Record, state: Record) -> str:
        return str(label.get("cpu") or super().actor(label, state))

    def panels(self, state: Record) -> list[Panel]:
        """Without the paths to memory, which have the addresses of `rmm2-devices`."""
        vdevs = [
            Tile(
                f"VDEV {granule_name(granule)}",
                [Band("of", realm_name(vdev["rd"])), Band("state", vdev["state"])],
            )
            for granule, vdev in pairs(state["machine"]["devices"]["vdevs"])
        ]
        panels = [panel for panel in super().panels(state) if not panel.is_path]
        return [Panel("VDEVs", vdevs), *panels] if vdevs else panels
