"""Beginnings of walks, towards what chance seldom reaches. The model says what comes of each."""

from realmcheck.conformance.nanozone import layout
from realmcheck.conformance.nanozone.moves import move, moves_named
from realmcheck.formats.values import Record


def _back_up(core: int, variable: str, function: str) -> list[Record]:
    return [move("RESERVE_SLOT", core), move("BACK_UP", core, variable, function)]


def _zone(zone: int, gigabyte: int) -> list[Record]:
    return [move("ZONE_CHECK", 1, zone, gigabyte, True), move("ZONE_DELEGATE", 1)]


def _tampering(what: str) -> list[Record]:
    """Outside a domain, and then inside one."""
    once = [move("INTERRUPT", 1), move("TAMPER", 1, what), move("RESUME", 1, 1)]
    return [*once, move("ENTER", 1, 1), *once, move("STORE_SECRET", 1), move("INTERRUPT", 1)]


def _every(name: str, **fields: object) -> list[Record]:
    return [each for each in moves_named(name) if fields.items() <= each.items()]


_LOAD = [move(name) for name in ("LOAD_REVOKE", "LOAD_INVALIDATE", "LOAD_VERIFY")]
_CALLS = [*_every("CALL", core=1, domain=1), move("CALL_STORED", 1, 1)]
_USE = [move("RESUME", 1, 1), move("ALLOCATE", 1, 1, 1), move("ENTER", 1, 1)]

# Each has a prepared state of NanoZone.tla, and the moves that follow it.
DETOURS: dict[str, tuple[str, list[Record]]] = {
    **{what: ("secret", _tampering(what)) for what in layout.TAMPERINGS},
    "early-check": ("boot", [_LOAD[0], _LOAD[2], *_LOAD[1:]]),
    "forged-binary": ("boot", [_LOAD[0], move("WRITE", 0, "code"), *_LOAD[1:]]),
    "racing-zones": (
        "loaded",
        [
            move("ZONE_CHECK", 1, 1, 1, False),
            move("ZONE_CHECK", 1, 1, 1, True),
            move("ZONE_CHECK", 2, 2, 1, True),
            move("DELEGATE_ELSEWHERE", "1a"),
            move("MAP", "1a", "data"),
            move("END_PROCESS"),
            move("ZONE_DELEGATE", 1),
            move("ZONE_CHECK", 2, 2, 1, True),
            move("DELEGATE_ELSEWHERE", "1a"),
        ],
    ),
    "memory-in-use": (
        "loaded",
        [
            move("DELEGATE_ELSEWHERE", "near"),
            move("ZONE_CHECK", 1, 1, 1, True),
            move("MAP", "2a", "data"),
            move("ZONE_CHECK", 1, 1, 2, True),
            move("RESUME", 1, 1),
            move("MAP", "near", "data"),
        ],
    ),
    "beyond-the-window": (
        "loaded",
        [
            move("WRITE", 0, "1a"),
            *_zone(1, 1),
            *_USE,
            move("DELEGATE_ELSEWHERE", "far"),
            *_every("MAP"),
            *_every("REMAP", domain=1),
            *_every("WRITE", core=1),
        ],
    ),
    "abuse": (
        "secret",
        [
            move("FORGE_RECORD", 1, 3),
            move("KERNEL_TRAP", 2, 1),
            move("ENTER", 1, 2),
            move("WRITE", 1, "1b"),
            move("WRITE", 1, "heap"),
            *_every("RUN_INSTRUCTION", core=1, domain=1),
        ],
    ),
    "two-threads": (
        "secret",
        [move("RESUME", 2, 2), *(move("ENTER", c, d) for d in (1, 3, 1, 2, 4) for c in (1, 2))],
    ),
    "reuse": (
        "secret",
        [
            move("ALLOCATE", 1, 5, 1),
            move("FREE", 1, 1),
            move("ALLOCATE", 1, 5, 1),
            move("ENTER", 1, 5),
            move("STORE_SECRET", 1),
            move("FREE", 1, 5),
            move("END_PROCESS"),
            move("INTERRUPT", 1),
            move("END_PROCESS"),
        ],
    ),
    "wrong-backups": (
        "secret",
        [*_back_up(1, "other", "serve"), *_back_up(1, "callback", "gate"), *_CALLS],
    ),
    "old-backup": (
        "secret",
        [*_back_up(1, "callback", "serve"), *_back_up(1, "callback", "log"), *_CALLS],
    ),
    "racing-backups": (
        "secret",
        [
            move("RESUME", 2, 2),
            move("RESERVE_SLOT", 2),
            *_back_up(1, "callback", "log"),
            move("BACK_UP", 2, "other", "serve"),
            move("CALL_STORED", 2, 1),
            move("RESERVE_SLOT", 1),
        ],
    ),
}
