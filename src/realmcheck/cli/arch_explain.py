"""`arch explain`: from registers and descriptors, as an engineer has them, to each step."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import typer

from realmcheck.arch import model as sail
from realmcheck.arch.dumps import Dumps, number
from realmcheck.arch.model import GpcQuery, Hardware, Model, Stage1Query
from realmcheck.cli.options import Json
from realmcheck.cli.output import console, errors_reported, finish_json
from realmcheck.errors import BadInput, not_among
from realmcheck.formats.values import Record
from realmcheck.formats.vectors import encoded
from realmcheck.views import decision

World = Literal["ns", "secure", "realm", "root"]
Kind = Literal["load", "store", "fetch", "gcs-load", "gcs-store"]
_KINDS = dict(zip(("load", "store", "fetch", "gcs-load", "gcs-store"), sail.ACCESSES, strict=True))
_GPC, _STAGE1 = "Granule protection check", "Stage 1"


def _value(panel: str, text: str) -> Any:
    return typer.Option(metavar="N", help=text, rich_help_panel=panel)


@dataclass
class _Explanation:
    steps: list[str] = field(default_factory=list)
    ending: str = ""
    passes: bool = True
    details: Record = field(default_factory=dict)


def _hardware(settings: list[str]) -> Hardware:
    changes: dict[str, Any] = {}
    for name, _, text in (setting.partition("=") for setting in settings):
        if name not in Hardware._fields:
            raise BadInput(not_among("hardware choice", name, Hardware._fields))
        if name == "pa_bits":
            changes[name] = number(name, text, 8)
            if not 32 <= changes[name] <= 56:
                raise BadInput(f"pa_bits is {text}; expected 32 to 56")
        elif text.lower() in ("true", "false"):
            changes[name] = text.lower() == "true"
        else:
            raise BadInput(f"{name} is '{text}'; expected true or false")
    return Hardware(**changes)


def _numbers(**texts: str | None) -> dict[str, int]:
    bits = {"pa": 56, "descriptor": 128}
    return {
        name: number(f"--{name.replace('_', '-')}", text, bits.get(name, 64))
        for name, text in texts.items()
        if text is not None
    }


def _translation(
    given: dict[str, int], world: World | None, regime: str | None, **flags: Any
) -> Stage1Query:
    """What is not given is 0, except that a permission register's feature is taken to be on."""
    regime = regime or ("el3" if world == "root" else "el10")
    if world and (regime == "el3") != (world == "root"):
        raise BadInput(f"the {world} state does not run in the regime {regime}")
    if flags["el0"] and regime not in ("el10", "el20"):
        raise BadInput(f"the regime {regime} has no EL0")
    pie, poe = bool({"pir", "pire0"} & given.keys()), "por" in given
    implied: dict[str, Any] = {
        "tcr2": pie * sail.TCR2_PIE | poe * sail.TCR2_POE | ("por_el0" in given) * sail.TCR2_E0POE,
        "tcr": pie << 35 | poe << 36 if regime == "el3" else 0,
        "scr": sail.SCR_TCR2EN | sail.SCR_OF[sail.STATES[world or "ns"]],
        "pir": 0,
    }
    high, low = divmod(given["descriptor"], 1 << 64)
    parts = {"descriptor": low, "descriptor_high": high, "table": given.get("table", 0) >> 59}
    fields: dict[str, Any] = {**implied, **given, **parts, **flags, "regime": regime.capitalize()}
    return Stage1Query(**fields)


def _state(model: Model, world: World | None, regime: str | None, scr: int | None) -> sail.State:
    if world == "root" or regime == "el3":
        return "Root"
    if scr is None:
        return sail.STATES[world or "ns"]
    if scr & (sail.SCR_NSE | sail.SCR_NS) == sail.SCR_NSE:
        raise BadInput("--scr has NSE set and NS clear, under which only --state root can run")
    selected: sail.State = model.call("state_of", "El10", scr)
    if world and sail.STATES[world] != selected:
        raise BadInput(f"--scr selects the {selected} state, and --state another")
    return selected


def _explain_stage1(model: Model, query: Stage1Query, told: _Explanation) -> sail.Stage1Result:
    page = model.stage1(query)
    if query.descriptor_high and not model.call("enables", query) & sail.TCR2_D128:
        raise BadInput(
            "--descriptor has over 64 bits, but D128 is off in --tcr2, or in EL3's --tcr"
        )
    told.steps += decision.stage1_steps(model, query, page)
    told.ending, told.passes = decision.stage1_ending(page), page.passes
    told.details["stage1"] = encoded(page._asdict())
    return page


def _memory(levels: list[str | None], dumps: list[str]) -> sail.Memory:
    if dumps and any(levels):
        raise BadInput("give the GPT either with --dump or with --level0 and --level1")
    if dumps:
        return Dumps(dumps).word
    unread = [
        (level, text if text in (None, "abort") else number(f"--level{level}", text or ""))
        for level, text in enumerate(levels)
    ]

    def read(address: int) -> int | None:
        level, descriptor = unread.pop(0)
        if descriptor is None:
            raise BadInput(
                f"the walk reads a level-{level} descriptor at {address:#x}; "
                f"give it with --level{level}, or give --dump"
            )
        return None if isinstance(descriptor, str) else descriptor

    return read


def _explain_gpc(
    model: Model,
    query: GpcQuery,
    issuer: tuple[sail.State, sail.Pas],
    memory: sail.Memory,
    scr: int | None,
    told: _Explanation,
) -> None:
    state, pas = issuer
    if not model.call("can_issue", state, pas):
        raise BadInput(f"the {state} state cannot issue an access in the {pas[3:]} address space")
    query = model.with_descriptors(query, state, pas, memory)
    walk = model.gpc(query, state, pas)
    told.steps += [told.ending] if told.ending else []
    told.steps += decision.gpc_steps(model, query, state, pas, walk)
    told.ending, told.passes = decision.gpc_ending(model, walk, state, scr), walk.passes
    status = {} if walk.passes else {"gpcsc": model.call("gpcsc", walk.fault, walk.level)}
    told.details["gpc"] = encoded(walk._asdict() | status)


def explain(
    gpccr: Annotated[str | None, _value(_GPC, "GPCCR_EL3.")] = None,
    gptbr: Annotated[str | None, _value(_GPC, "GPTBR_EL3.")] = None,
    gpcbw: Annotated[str | None, _value(_GPC, "GPCBW_EL3.")] = None,
    pa: Annotated[str | None, _value(_GPC, "The physical address.")] = None,
    pas: Annotated[
        World | None,
        typer.Option(help="The address space; by default the state's own.", rich_help_panel=_GPC),
    ] = None,
    level0: Annotated[str | None, _value(_GPC, "The level-0 GPT descriptor, or `abort`.")] = None,
    level1: Annotated[str | None, _value(_GPC, "The level-1 GPT descriptor, or `abort`.")] = None,
    dump: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE[@ADDRESS]",
            help="GPT memory: a debugger's listing of 64-bit words, or raw bytes from ADDRESS.",
            rich_help_panel=_GPC,
        ),
    ] = None,
    descriptor: Annotated[str | None, _value(_STAGE1, "The page or block descriptor.")] = None,
    table: Annotated[str | None, _value(_STAGE1, "The table descriptors above it, ORed.")] = None,
    access: Annotated[Kind, typer.Option(rich_help_panel=_STAGE1)] = "load",
    regime: Annotated[
        Literal["el10", "el20", "el2", "el3"] | None,
        typer.Option(help="By default el10, and el3 for Root.", rich_help_panel=_STAGE1),
    ] = None,
    el0: Annotated[bool, typer.Option("--el0", help="From EL0.", rich_help_panel=_STAGE1)] = False,
    pan: Annotated[
        bool, typer.Option("--pan", help="PAN is set.", rich_help_panel=_STAGE1)
    ] = False,
    pir: Annotated[str | None, _value(_STAGE1, "The regime's PIR.")] = None,
    pire0: Annotated[str | None, _value(_STAGE1, "The regime's PIRE0.")] = None,
    por: Annotated[str | None, _value(_STAGE1, "The regime's POR.")] = None,
    por_el0: Annotated[str | None, _value(_STAGE1, "POR_EL0.")] = None,
    tcr2: Annotated[
        str | None, _value(_STAGE1, "By default, it enables those four if given.")
    ] = None,
    tcr: Annotated[str | None, _value(_STAGE1, "The regime's TCR.")] = None,
    sctlr: Annotated[str | None, _value(_STAGE1, "The regime's SCTLR.")] = None,
    hcr: Annotated[str | None, _value(_STAGE1, "HCR_EL2.")] = None,
    hcrx: Annotated[str | None, _value(_STAGE1, "HCRX_EL2; by default it enables TCR2.")] = None,
    state: Annotated[
        World | None, typer.Option(help="The security state; by default that of --scr, or ns.")
    ] = None,
    scr: Annotated[str | None, typer.Option(metavar="N", help="SCR_EL3.")] = None,
    hardware: Annotated[
        list[str] | None,
        typer.Option(metavar="K=V", help=f"A choice of: {', '.join(Hardware._fields)}."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print each step of an access decision, and the fault that results."""
    with errors_reported(as_json):
        granule = _numbers(gpccr=gpccr, gptbr=gptbr, gpcbw=gpcbw, pa=pa)
        page = _numbers(descriptor=descriptor, table=table, pir=pir, pire0=pire0, por=por)
        page |= _numbers(por_el0=por_el0, tcr2=tcr2, tcr=tcr, sctlr=sctlr, hcr=hcr, hcrx=hcrx)
        routing = _numbers(scr=scr)
        if granule or level0 or level1 or dump or pas:
            needed = ["gpccr", "pa", *(["gptbr"] if dump else [])]
            needed += ["gpcbw"] if granule.get("gpccr", 0) >> 29 & 1 else []
            if missing := [name for name in needed if name not in granule]:
                raise BadInput(f"this granule protection check needs --{missing[0]}")
        if descriptor is None and (page or not granule):
            raise BadInput("give --descriptor for stage 1, or --gpccr and --pa for a granule")
        if not page and (regime or el0 or pan or access.startswith("gcs")):
            raise BadInput(
                "--regime, --el0, --pan and GCS accesses are for stage 1: give --descriptor"
            )
        if page and pas:
            raise BadInput("--descriptor selects the address space, so leave out --pas")
        memory = _memory([level0, level1], dump or [])
        model, told = Model(_hardware(hardware or [])), _Explanation()

        if granule.get("pa", 0) >> model.hardware.pa_bits:
            raise BadInput(
                f"--pa is {pa}, which has over {model.hardware.pa_bits} bits; "
                "--hardware pa_bits=N gives the implemented size"
            )

        world = _state(model, state, regime, routing.get("scr"))
        issuer = world, sail.SPACES[pas] if pas else model.call("own_space", world)
        if page:
            query = _translation(
                page | routing, state, regime, el0=el0, pan=pan, access=_KINDS[access]
            )
            permission = _explain_stage1(model, query, told)
            issuer = permission.state, permission.pas
        if granule and told.passes:
            registers = GpcQuery(**{"gptbr": 0} | granule)  # type: ignore[arg-type]
            _explain_gpc(model, registers, issuer, memory, routing.get("scr"), told)

        if as_json:
            finish_json(0, passes=told.passes, steps=told.steps, ending=told.ending, **told.details)
        for count, step in enumerate(told.steps, start=1):
            console().print(f"{count:3}. {step}")
        console().print(told.ending, style="green" if told.passes else "red")
