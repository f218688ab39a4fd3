"""The judge's constants for the machine that a log's header describes."""

from collections.abc import Iterable

from realmcheck.design.catalogue import Model
from realmcheck.designs.rmi.relocation import Relocation
from realmcheck.designs.rmi.table import interface, table_for
from realmcheck.engines.tla.instance import Instance
from realmcheck.formats.log import WORD_MASK, Header
from realmcheck.formats.values import Record, as_tla, map_of, set_of

MIN_IPA_BITS = 32
INDEX_BITS = 9
UNLIMITED = 2**30

# The instruction of El3.tla that each of the monitor's events shows.
INSTRUCTIONS = {
    "gpt_lock": "lock",
    "gpt_unlock": "unlock",
    "gpt_write": "write",
    "gpt_tlbi": "invalidate",
    "flush": "flush",
}


def feature_of(header: Header, name: str) -> int:
    table = interface(header.edition)
    registers = enumerate([header.features or 0, *(header.more_features or ())])
    every = sum(word << 64 * number for number, word in registers)
    return table.feature(every, name) if name in table.features else 0


def list_registers(header: Header) -> int:
    return feature_of(header, "list_registers") + 1


def platform_of(header: Header) -> Record:
    """The model's constant Platform."""
    banks = Relocation(header).header.memory + (header.devices.memory if header.devices else [])
    order = feature_of(header, "max_recs_order")
    hashes = enumerate(("sha256", "sha512", "sha384"))
    return {
        "banks": [{"granules": bank.granules, "pas": bank.pas} for bank in banks],
        "indexBits": INDEX_BITS,
        "auxCount": header.rec_aux or 0,
        "vmidCount": 2 ** (header.vmid_bits or 0),
        "maxRecs": 2**order - 1 if order else UNLIMITED,
        "minIpaBits": MIN_IPA_BITS,
        "maxIpaBits": feature_of(header, "s2sz"),
        "lpa2": bool(feature_of(header, "lpa2")),
        "sve": bool(feature_of(header, "sve")),
        "sveLength": feature_of(header, "sve_vl"),
        "pmu": bool(feature_of(header, "pmu")),
        "counters": feature_of(header, "pmu_num_ctrs"),
        "breakpoints": feature_of(header, "num_bps"),
        "watchpoints": feature_of(header, "num_wps"),
        "hashes": set_of(code for code, name in hashes if feature_of(header, name)),
        "features": hex(header.features or 0),
        "revision": 2 if header.edition else 1,
        "numbered": True,
        "measuring": True,
        "hostCallWords": range(1, 32),
        "exitOffset": interface().offsets["exit_reason"],
    }


def real_size_instance(model: Model, header: Header, allowed: Iterable[str] = ()) -> Instance:
    table = table_for(model, header)
    psci = {name: command for name, command in table.commands.items() if command.is_psci}
    registers = table.system_registers.items()
    layout = {
        "codes": {name: code for kind in table.codes.values() for name, code in kind.items()},
        "offsets": table.offsets,
        "sizes": table.sizes,
        # RTT_DATA_MAP_INIT is judged under its earlier name.
        "results": {"DATA_CREATE": []} | {name: c.results for name, c in table.commands.items()},
        "psciCalls": set_of(psci),
        "psciIds": set_of(hex(command.id) for command in psci.values()),
        # B6.3 has no 32-bit forms. B1.1 wants SMCCC_VERSION, and A4.3.4 does not.
        "optionalPsciIds": set_of(
            hex(i) for i in (table.smccc_version, *(c.short_id for c in psci.values())) if i
        ),
        "systemRegisters": map_of({hex(r.syndrome): name for name, r in registers}),
        "keptBits": {name: hex(r.kept & WORD_MASK) for name, r in registers if r.kept},
        "allowances": set_of(model.manifest.allowances),
        "allowed": set_of(sorted(allowed)),
        "realmCalls": set_of(table.called_by("realm")),
        "agents": set_of(table.called_by("agent")),
        "keepsRegisters": header.keeps_registers,
        "listRegisters": list_registers(header),
        "bits": {name: list(at) for name, at in (table.features | table.bits).items()},
    }
    recorded = [step for event, step in INSTRUCTIONS.items() if event in header.recorded]
    constants = {
        "Platform": platform_of(header),
        "Interface": layout,
        "Relocations": Relocation(header).constant,
        "Recorded": set_of(recorded),
        "Without": set_of([]),
    }
    written = {name: as_tla(value) for name, value in constants.items()}
    instance = Instance(table.module, model.library, written, replaced=table.replaced)
    return model.under_contract(instance, calls=False)
