"""Beginnings of walks, towards what chance seldom reaches. The model says what comes of each."""

from realmcheck.formats.values import Record


def _ask(name: str, **fields: object) -> Record:
    return {"name": name, **fields}


def _served(vmid: int) -> list[Record]:
    return [_ask("SYSTEM_CHECK", vmid=vmid), _ask("SYSTEM_MAP", vmid=vmid)]


def _region(realm: int, page: str) -> list[Record]:
    return [
        _ask("DATA_CREATE", realm=realm, page=page),
        _ask("RSI_SET_PORTAL", realm=realm, page=page, device="gpu"),
    ]


def _dma(agent: int, via: str, page: str) -> list[Record]:
    job = _ask("SUBMIT", agent=agent, via=via, device="gpu", op="load", page=page)
    return [job, _ask("DMA_ISSUE", device="gpu")]


# Each has a prepared state of PortalScripts.tla, and the requests that follow it.
DETOURS: dict[str, tuple[str, list[Record]]] = {
    "full-queue": (
        "region",
        [
            *(_ask("RSI_MAP_REQUEST", realm=1, page="p1", device=d) for d in ("npu", "gpu")),
            *_region(1, "p2"),
        ],
    ),
    "mapped-registers": (
        "tenants",
        [
            _ask("HOST_MAP", page="gpu", device="npu"),
            *_served(0),
            _ask("RSI_ATTACH_DEV", realm=1, device="gpu"),
            _ask("RMI_ATTACH_DEV", realm=1, page="gpu"),
        ],
    ),
    "run-pages": (
        "region",
        [
            _ask("REC_EXIT", realm=2),
            *(_ask("REC_ENTER", realm=2, page=page) for page in ("p1", "p2")),
            *_region(1, "p2"),
            _ask("REC_EXIT", realm=2),
        ],
    ),
    "shared-page": ("tenants", [_ask("MAP_UNPROTECTED", realm=2, page="p1"), *_region(1, "p1")]),
    "unmapped-page": ("in_use", [_ask("HOST_UNMAP", page="p1"), *_dma(1, "protected", "p1")]),
    "in-flight": (
        "sharing",
        [
            *_dma(1, "protected", "p1"),
            _ask("RSI_DEV_MNG_ATTACH", realm=2, device="gpu"),
            _ask("RSI_DEV_MNG_DETACH", realm=1, device="gpu"),
            *(_ask(name, device="gpu") for name in ("STREAM_BREAK", "SMMU_SYNC", "DMA_LAND")),
        ],
    ),
    "forged-smmu": (
        "booting",
        [
            *(_ask("WRITE", agent=0, via="ns", page=page) for page in ("smmu", "tables")),
            _ask("RSI_ATTACH_DEV", realm=4, device="smmu"),
            *(_ask("RMI_ATTACH_DEV", realm=4, page=page) for page in ("p2", "smmu")),
            *_dma(0, "ns", "p2"),
        ],
    ),
}
