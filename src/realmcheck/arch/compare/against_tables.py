"""Holds the model against truth tables that Arm's own Sail model printed."""

import csv
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from realmcheck import paths
from realmcheck.arch.compare.comparison import Comparison
from realmcheck.arch.model import (
    ACCESSES,
    SPACES,
    STATES,
    TCR2_E0POE,
    TCR2_PIE,
    TCR2_POE,
    GpcQuery,
    Hardware,
    Model,
    Stage1Query,
)
from realmcheck.arch.results import ArchResult
from realmcheck.errors import BadFile, BadInput

Row = dict[str, str]

# Armv9.4 has none of the later GPC features.
_HARDWARE = Hardware(gpc2=False, gpc3=False, gdi=False)
_COLUMNS = ("read", "write", "execute", "gcs_read", "gcs_write")
_VERDICTS = {"Permitted": "ok", "BaseFault": "base", "OverlayFault": "overlay"}
_WORLDS = {"NS": "ns", "S": "secure", "Root": "root", "Realm": "realm"}


def _gpc_row(model: Model, row: Row) -> tuple[str, str]:
    world = _WORLDS[row["pas"]]
    memory = {0x4100_0010: int(row["l0_desc"], 16), 0x4110_0000: int(row["l1_desc"], 16)}
    query = GpcQuery(gpccr=0x13502, gptbr=0x41000, pa=0x8000_3000)
    walk = model.walk(query, STATES[world], SPACES[world], memory.get)
    ours = "ok" if walk.passes else str(model.call("gpcsc", walk.fault, walk.level))
    return ours, row["gpcsc_decimal"].strip()


def _stage1_row(model: Model, row: Row) -> tuple[str, str]:
    el0, overlay = not int(row["el"]), int(row["por_perm"])
    enable = (TCR2_E0POE if el0 else TCR2_POE) if int(row["poe_enabled"]) else 0
    query = Stage1Query(
        el0=el0,
        pan=bool(int(row["pan"])),
        tcr2=TCR2_PIE | enable,
        pir=int(row["pir_el1_perm"]),
        pire0=int(row["pire0_el1_perm"]),
        por=0 if el0 else overlay,
        por_el0=overlay if el0 else 0,
    )
    verdicts = (model.stage1(query._replace(access=access)).verdict for access in ACCESSES)
    ours = ",".join(_VERDICTS.get(verdict, verdict) for verdict in verdicts)
    return ours, ",".join(row[column].strip() for column in _COLUMNS)


# Each gives the model's answer and the table's.
TABLES: dict[str, Callable[[Model, Row], tuple[str, str]]] = {
    "gpc.csv": _gpc_row,
    "s1-permissions.csv": _stage1_row,
}


def usual_folder() -> Path:
    return Path(os.environ.get("REALMCHECK_ORACLES") or paths.PROJECT.parent / "shared" / "oracles")


def _compared(model: Model, file: Path) -> ArchResult:
    comparison = Comparison(f"sail-arm/{file.stem}")
    with file.open(newline="", encoding="utf-8-sig", errors="replace") as text:
        rows = csv.DictReader(text, restval="")
        try:
            for row in rows:
                comparison.record(f"line {rows.line_num}", *TABLES[file.name](model, row))
        except KeyError as error:
            raise BadFile(file, rows.line_num, f"{error} is unknown or missing") from error
        except (ValueError, csv.Error, BadInput) as error:
            raise BadFile(file, rows.line_num, str(error)) from error
    return comparison.result()


def compare(model: Model, chosen: Path | None = None) -> Iterator[ArchResult]:
    """The tables are not part of the project. They may be absent, unless they were asked for."""
    folder = chosen or usual_folder()
    for name in TABLES:
        file = folder / name
        if file.is_file():
            yield _compared(model.on(_HARDWARE), file)
        elif chosen or os.environ.get("REALMCHECK_ORACLES"):
            raise BadFile(folder, None, f"the folder has no {name}")
        else:
            reason = f"there is no {file}; --oracles names another folder"
            yield ArchResult(
                name=f"sail-arm/{file.stem}", verdict="undecided", optional=True, reason=reason
            )
