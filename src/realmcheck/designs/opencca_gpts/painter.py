"""`opencca-gpts`: each granule in each GPT."""

from realmcheck.design.narration import granule_name
from realmcheck.design.picture import Band, Lane, Painter, Panel, Tile, Waits, field_of, space_band
from realmcheck.formats.values import Record, members, pairs

_NOTHING = -1
_TABLES = ("first", "second", "template", "shadow")


def _lock(table: str) -> str:
    return f"the {table} GPT's lock"


class OpenCcaGptsPainter(Painter):
    def actor(self, label: Record, state: Record) -> str:
        return str(label["args"].get("cpu", "Software"))

    def lanes(self, state: Record, waits: Waits) -> list[Lane]:
        jobs, lanes = field_of(state, "jobs"), []
        for cpu in (f"cpu{n + 1}" for n in range(self.bounds["CpuCount"])):
            if not (job := jobs.get(cpu)):
                lanes.append(Lane(cpu, "outside EL3"))
                continue
            steps, lock = [each["op"] for each in job["todo"]], (_lock(job["table"]),)
            is_building = job["granule"] == _NOTHING
            doing = f"{job['job']} {granule_name(job['granule'])}"
            doing = f"build the {job['job']}" if is_building else doing
            holds = next((step for step in steps if step in ("lock", "unlock")), "") == "unlock"
            is_waiting = steps[0] == "lock" and job["table"] in members(state["locked"])
            lanes.append(Lane(cpu, f"{doing}; next: {steps[0]}", lock * holds, lock * is_waiting))
        return lanes

    def panels(self, state: Record) -> list[Panel]:
        tables = {name: dict(pairs(table)) for name, table in pairs(state["gpts"])}
        tiles = []
        for granule, gpi in tables["first"].items():
            owner = "Secure world" if gpi == "secure" else "Host"
            bands = [Band("owner", "RMM" if granule in members(state["delegated"]) else owner)]
            bands += [space_band(n, tables[n][granule]) for n in _TABLES if n in tables]
            tiles.append(Tile(granule_name(granule), bands))
        return [Panel("Memory, in each GPT", tiles)]
