"""Room for a firmware's own calls, which a check's small bounds do not have."""

import abc
import re
from dataclasses import dataclass, replace

from realmcheck.design.catalogue import Row
from realmcheck.engines.tla.instance import Instance
from realmcheck.formats.values import Record, Value, as_tla, members, pairs

_FIELD_NAME = re.compile("[a-z][A-Za-z0-9]*")


@dataclass(frozen=True)
class Onward(abc.ABC):
    """Its module has OnwardNext, which also offers the calls of a log: `Logged`."""

    labels: list[Record]
    # Those that can be changed, with their values.
    bounds: Record
    # What a saved trace needs in order to get this room again.
    about: Record
    # Invariants that mean nothing at these sizes.
    ignored: tuple[str, ...] = ()

    @abc.abstractmethod
    def instance(self, row: Row) -> Instance: ...

    def offering(self, whole: Instance, module: str) -> Instance:
        calls = ",\n    ".join(dict.fromkeys(map(_call, self.labels)))
        return replace(
            whole,
            module=module,
            beside=(whole.module, *whole.beside),
            constants=whole.constants | {"Logged": f"{{{calls}}}"},
            directives=[whole.directives[0], "NEXT OnwardNext"],
        )


def _call(label: Record) -> str:
    given = [("name", label["action"]), *pairs(label["args"])]
    return f"[NoCall EXCEPT {', '.join(f'![{as_tla(k)}] = {_source(v)}' for k, v in given)}]"


def _source(value: Value) -> str:
    """Any value as TLA+. It may come from a file, so no name is written bare."""
    if isinstance(value, list):
        return f"<<{', '.join(map(_source, value))}>>"
    if not isinstance(value, dict):
        return as_tla(value)
    if "#set" in value:
        return f"{{{', '.join(map(_source, members(value)))}}}"
    if value and all(map(_FIELD_NAME.fullmatch, value)):
        return f"[{', '.join(f'{name} |-> {_source(part)}' for name, part in value.items())}]"
    entries = [f"({_source(key)}) :> ({_source(part)})" for key, part in pairs(value)]
    return f"({' @@ '.join(entries)})" if entries else "<<>>"
