"""A module and all that it extends as one: Apalache's parser is exponential in EXTENDS depth."""

import re
from dataclasses import dataclass

from realmcheck.engines.tla.instance import Instance

FLAT = "RealmcheckFlat"

_BODY = re.compile(r"-{4,} *MODULE +\w+ *-{4,}(.*?)^={4,}", re.S | re.M)
_EXTENDS = re.compile(r"^EXTENDS\s+(\w+(?:\s*,\s*\w+)*)", re.M)


@dataclass(frozen=True)
class Flattened:
    text: str
    # For each of its lines, the module and the line that it comes from.
    origins: list[tuple[str, int]]

    def located(self, output: str) -> str:
        """Apalache's output, with the places of its type errors in the user's own files."""
        return re.sub(
            rf"\[{FLAT}\.tla:(\d+):",
            lambda place: "[{}.tla:{}:".format(*self.origins[int(place[1]) - 1]),
            output,
        )


def flattened(instance: Instance) -> Flattened:
    """It may not parse, as when one module's parameter has the name of another's operator."""
    seen: set[str] = set()
    standard: list[str] = []
    lines: list[str] = []
    origins = [(instance.module, 1)] * 2

    def add(module: str) -> None:
        if module in seen:
            return
        seen.add(module)
        source = instance.source_of(module)
        text = source.read_text(encoding="utf-8", errors="replace") if source else ""
        if not (body := _BODY.search(text)):
            standard.append(module)
            return
        if extends := _EXTENDS.search(body[1]):
            for name in extends[1].split(","):
                add(name.strip())
        own = _EXTENDS.sub(lambda clause: "\n" * clause[0].count("\n"), body[1], count=1)
        for number, line in enumerate(own.split("\n"), text.count("\n", 0, body.start()) + 1):
            lines.append(line)
            origins.append((module, number))

    add(instance.module)
    head = [f"---- MODULE {FLAT} ----", f"EXTENDS {', '.join(standard)}" if standard else ""]
    return Flattened("\n".join([*head, *lines, "====", ""]), origins)
