"""The calls to EL3 that move a granule between address spaces."""

from realmcheck.formats.log import Event, Header

FUNCTIONS = {"delegate": 0xC400_01B0, "undelegate": 0xC400_01B1}
SPACES = ("ns", "secure", "realm", "root")
CALLS = [(world, direction) for world in ("realm", "secure") for direction in FUNCTIONS]
CONDITIONS = [
    f"EL3_{w}_{d}".upper() + f".{c}" for w, d in CALLS for c in ("gran_gpt", "gran_address")
]


def calls_for(header: Header) -> list[tuple[str, str]]:
    """An image has no Secure world to make calls from."""
    return [call for call in CALLS if call[0] == "realm" or not header.runs_image]


def monitor_call(world: str, direction: str, address: int, cpu: int = 0) -> Event:
    x = FUNCTIONS[direction], address
    return Event.model_validate({"event": "el3_call", "cpu": cpu, "world": world, "x": x})


def direction_of(call: Event) -> str | None:
    return next((name for name, function in FUNCTIONS.items() if function == call.x[0]), None)
