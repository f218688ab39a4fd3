"""The steps of an access decision, in words. Every value in them comes from the Sail model."""

from collections.abc import Iterator

from realmcheck.arch.model import GpcQuery, GpcResult, Model, Stage1Query, Stage1Result

_WORLDS = {"Secure": "Secure", "NonSecure": "Non-secure", "Root": "Root", "Realm": "Realm"}
_GPIS = {
    0b0000: "no access",
    0b0100: "System Agent",
    0b0101: "Non-secure Protected",
    0b0110: "no access, NA6",
    0b0111: "no access, NA7",
    0b1000: "Secure",
    0b1001: "Non-secure",
    0b1010: "Root",
    0b1011: "Realm",
    0b1101: "Non-secure only",
    0b1111: "any",
}
_GPC_FAULTS = {
    "AddressSizeFault": "GPT address size fault",
    "WalkFault": "GPT walk fault",
    "ProtectionFault": "granule protection fault",
    "ExternalAbort": "external abort on the GPT read",
}
_VERDICTS = {
    "TranslationFault": "translation fault: bit 0 of the descriptor is clear",
    "AccessFlagFault": "access flag fault: bit 10 of the descriptor is clear",
    "OverlayFault": "permission fault, from the overlay",
    "BaseFault": "permission fault, from the base permission",
    "DirtyFault": "permission fault: the page is clean (nDirty), and hardware may not mark it",
}
_ACCESSES = {
    "Load": "load",
    "Store": "store",
    "Fetch": "fetch",
    "GcsLoad": "GCS load",
    "GcsStore": "GCS store",
}
# Why the rules that look at GPCCR_EL3 alone end the check.
_BY_CONFIGURATION = {
    "ChecksOff": "GPC is 0, so checks are off.",
    "BadProtectedSize": "PPS is reserved, or larger than the implemented physical address size.",
    "BadGranuleSize": "PGS is 0b11, which is reserved.",
    "BadLevel0Size": "L0GPTSZ is reserved.",
    "BadAttributes": "SH is reserved, or the GPT is non-cacheable and not outer shareable.",
}
_BY_DESCRIPTOR = {
    "BadType": "Its type, bits 3:0, is neither Block (0001) nor Table (0011).",
    "BadBlock": "Bits 63:8 of a Block must be zero.",
    "BadTable": "A Table must be zero in bits 11:4 and at the top, and aligned to its size.",
    "TableTooHigh": "The level-1 table lies at or above the protected size.",
    "BadContiguous": "A Contiguous descriptor needs a size in bits 9:8, and zeros above them.",
    "ReservedGpi": "That GPI is reserved, or its feature is off, so the descriptor is invalid.",
    "ReservedNeighbour": "Another granule's GPI is reserved, so the whole descriptor is invalid.",
}


def _size(bits: int) -> str:
    return f"{1 << bits % 10} {('B', 'KB', 'MB', 'GB', 'TB', 'PB', 'EB', 'ZB')[bits // 10]}"


def _space(pas: str) -> str:
    return _WORLDS[pas.removeprefix("Pas")]


def _rights(rights: int) -> str:
    names = {1: "read", 4: "write", 2: "execute", 8: "GCS"}
    return ", ".join(name for bit, name in names.items() if rights & bit) or "nothing"


def _before_the_walk(model: Model, query: GpcQuery, pas: str, walk: GpcResult) -> Iterator[str]:
    gpccr = model.call("implemented_gpccr", model.hardware, query.gpccr)
    if ignored := query.gpccr & ~gpccr:
        yield f"GPCCR_EL3 bits {ignored:#x} are not implemented, or do not bear on this check."
    if walk.rule in _BY_CONFIGURATION:
        yield f"GPCCR_EL3 is {query.gpccr:#x}: {_BY_CONFIGURATION[walk.rule]}"
        return
    protected, granule, entry = (
        _size(model.call(f"{name}_bits", gpccr)) for name in ("protected", "granule", "level0")
    )
    yield (
        f"GPCCR_EL3 is {query.gpccr:#x}: checks are on, for {protected} in granules of {granule}, "
        f"with {entry} to a level-0 entry."
    )
    base, size, stride = model.call("window_of", query.gpcbw)
    window = f"{_size(size)} at {base:#x}, repeated every {_size(stride)}"
    if walk.rule == "BadWindow":
        yield (
            f"GPCBW_EL3 is {query.gpcbw:#x}, for {window}. Its size or stride is reserved, or its "
            "base is not a multiple of the size below the stride."
        )
    elif walk.rule == "SpaceDisabled":
        yield f"GPCCR_EL3 disables the {_space(pas)} address space."
    elif walk.rule == "AboveProtected":
        yield (
            f"{query.pa:#x} is above the protected size, where only the Non-secure address space "
            "passes, unless APPSAA is set."
        )
    else:
        yield f"{query.pa:#x} is within the protected size."
        if gpccr >> 29 & 1:
            side = "inside" if walk.rule == "InWindow" else "outside"
            yield f"It is {side} the bypass window: {window}."


def gpc_steps(
    model: Model, query: GpcQuery, state: str, pas: str, walk: GpcResult
) -> Iterator[str]:
    yield from _before_the_walk(model, query, pas, walk)
    if walk.rule == "BaseTooHigh":
        base = model.call("level0_base", model.hardware, query.gptbr)
        yield f"GPTBR_EL3 puts the level-0 table at {base:#x}, at or above the protected size."
    reads = [(walk.level0_address, query.level0), (walk.level1_address, query.level1)]
    for level, (address, descriptor) in enumerate(reads[: walk.reads]):
        kind = walk.descriptor if level == walk.level else "Table"
        if walk.rule == "ReadAborts" and level == walk.level:
            yield f"Reading the level-{level} descriptor at {address:#x} aborts."
        else:
            known = "" if kind == "NoDescriptor" else f", a {kind} descriptor"
            yield f"The level-{level} descriptor at {address:#x} is {descriptor:#018x}{known}."
    if walk.rule in ("ByGpi", "ReservedGpi", "ReservedNeighbour"):
        start = model.call("aligned_down", query.pa, walk.range_bits)
        index = model.call("granule_index", query.gpccr, query.pa)
        place = f"Its nibble {index}" if walk.descriptor == "Granules" else "It"
        yield (
            f"{place} gives the {_size(walk.range_bits)} at {start:#x} "
            f"the GPI {walk.gpi:04b} ({_GPIS.get(walk.gpi, 'reserved')})."
        )
    if walk.rule == "ByGpi":
        yield (
            f"That {'admits' if walk.passes else 'refuses'} the {_space(pas)} address space, "
            f"from the {_WORLDS[state]} state."
        )
    elif walk.rule in _BY_DESCRIPTOR:
        yield _BY_DESCRIPTOR[walk.rule]


def gpc_ending(model: Model, walk: GpcResult, state: str, scr: int | None) -> str:
    """Without SCR_EL3, it tells both ways in which a fault can be reported."""
    if walk.passes:
        return "The access passes."
    gpcsc = model.call("gpcsc", walk.fault, walk.level)
    routes = {
        True: f"a GPC exception at EL3 (EC 0x1e) with GPCSC {gpcsc:#04x}",
        False: "an ordinary abort with status 0x28",
    }
    with_gpf, without = (
        model.call("is_gpc_exception", walk.fault, state, value if scr is None else scr)
        for value in (1 << 48, 0)
    )
    route = routes[with_gpf]
    if with_gpf != without:
        route += f" if SCR_EL3.GPF is set, and otherwise as {routes[without]}"
    return f"Fault: {_GPC_FAULTS[walk.fault]} at level {walk.level}, taken as {route}."


def stage1_steps(model: Model, query: Stage1Query, page: Stage1Result) -> Iterator[str]:
    side = "EL0" if query.el0 else "privileged"
    yield (
        f"{'An' if query.el0 else 'A'} {side} {_ACCESSES[query.access]} in the "
        f"{_WORLDS[page.state]} state, to the {_space(page.pas)} address space."
    )
    if page.verdict in ("TranslationFault", "AccessFlagFault"):
        return
    privileged, el0 = _rights(page.privileged), _rights(page.el0)
    if page.indirect:
        pir, pire0 = (model.call("nibble", r, page.pi_index) for r in (query.pir, query.pire0))
        yield f"PIE is on, and the descriptor's PIIndex is {page.pi_index}."
        yield f"There PIR has {pir:04b}, which gives the privileged side {privileged}."
        if model.call("has_el0", query.regime):
            yield f"There PIRE0 has {pire0:04b}, which gives EL0 {el0}."
    else:
        yield f"PIE is off. AP and XN give the privileged side {privileged}; and EL0 {el0}."
    losses = {
        "EL0 could write what the privileged side would trust": page.lost_to_conflict,
        "PAN is set, and the page is EL0's": page.lost_to_pan,
        "The address space is not the state's own": page.lost_to_space,
    }
    yield from (f"{why}: that takes away {_rights(lost)}." for why, lost in losses.items() if lost)
    if page.overlay_is_live:
        value = model.call("nibble", query.por_el0 if query.el0 else query.por, page.po_index)
        yield (
            f"The POIndex is {page.po_index}. There {'POR_EL0' if query.el0 else 'POR'} has "
            f"{value:04b}, which lets through {_rights(model.call('overlay_rights', value))}."
        )
    else:
        yield "No overlay applies: POE is off for this side, or its base permission takes none."
    if page.lost_to_wxn:
        yield f"WXN takes away {_rights(page.lost_to_wxn)}."
    overlay = f", and the overlay {_rights(page.overlay)}" if page.overlay_is_live else ""
    yield f"So the base permission is {_rights(page.base)}{overlay}."


def stage1_ending(page: Stage1Result) -> str:
    return (
        "Stage 1 permits the access."
        if page.passes
        else f"Fault: stage-1 {_VERDICTS[page.verdict]}."
    )
