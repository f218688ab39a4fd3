"""Calls that show what a race has left behind, in the small terms of `rmm-locks`.

They undo whatever may have been done. Many are refused, and the judge knows which must be.
"""

from collections.abc import Iterable, Iterator

from realmcheck.formats.values import Record, compact

FIRST_PAGE = {"high": 0, "page": 0, "offset": 0}

_PAGE_LEVEL = 3


def small(granule: int) -> Record:
    return {"high": 0, "granule": granule, "offset": 0}


def _call(action: str, **args: object) -> Record:
    return {"action": action, "args": args}


def _distinct(labels: Iterable[Record]) -> list[Record]:
    return list({compact(label): label for label in labels}.values())


def _args_of(labels: list[Record], *actions: str) -> list[Record]:
    return [label["args"] for label in labels if label["action"] in actions]


def by_realm(racers: list[Record]) -> list[Record]:
    """A load that faults ends the run, so the page that may still be in the TLB comes first."""
    pages = [FIRST_PAGE, *(call["args"]["ipa"] for call in racers if "ipa" in call["args"])]
    return [*_distinct(_call("REALM_READ", ipa=page) for page in pages), _call("IRQ")]


def by_host(
    made: list[Record], racers: list[Record], granules: list[int], fresh: Iterator[int]
) -> Iterator[Record]:
    """`made` are all the Host's calls, and `fresh` gives granules that nothing has used."""
    named = [call["args"] for call in racers]
    yield from _distinct(
        _call("RTT_READ_ENTRY", rd=args["rd"], ipa=args["ipa"], level=_PAGE_LEVEL)
        for args in named
        if "rd" in args and "ipa" in args
    )
    realms = _args_of(made, "REALM_CREATE")
    if _args_of(racers, "REALM_CREATE", "REALM_DESTROY"):
        yield from _claiming_vmids(realms, fresh)
    yield from _dismantling(made)
    for granule in granules:
        yield from reclaiming(small(granule))


def _claiming_vmids(realms: list[Record], fresh: Iterator[int]) -> Iterator[Record]:
    rd, root, buffer = (small(next(fresh)) for _ in range(3))
    yield from (_call("GRANULE_DELEGATE", granule=granule) for granule in (rd, root))
    for params in {args["realmParams"]["vmid"]: args["realmParams"] for args in realms}.values():
        yield _call("REALM_CREATE", rd=rd, buffer=buffer, realmParams=params | {"root": root})
        yield _call("REALM_DESTROY", rd=rd)


def _dismantling(made: list[Record]) -> list[Record]:
    pages = _args_of(made, "DATA_CREATE", "DATA_CREATE_UNKNOWN")
    tables = sorted(_args_of(made, "RTT_CREATE"), key=lambda args: -args["level"])
    return _distinct(
        [
            *(_call("DATA_DESTROY", rd=args["rd"], ipa=args["ipa"]) for args in pages),
            *(_call("RTT_DESTROY", rd=t["rd"], ipa=t["ipa"], level=t["level"]) for t in tables),
            *(_call("REC_DESTROY", rec=args["rec"]) for args in _args_of(made, "REC_CREATE")),
            *(_call("REALM_DESTROY", rd=args["rd"]) for args in _args_of(made, "REALM_CREATE")),
        ]
    )


def reclaiming(granule: Record) -> list[Record]:
    return [_call("GRANULE_UNDELEGATE", granule=granule), _call("HOST_READ", granule=granule)]
