/*
 * Asks the Sail model about each access. A TLB keeps all that its unit has looked up until it is
 * told to drop it, and an access goes ahead if a fresh walk or any entry lets it.
 */
#include "hardware.h"

enum { TLB_ENTRIES = 1024 };

static const struct zHardware hardware = {
    .zpa_bits = 48, .zgpc2 = true, .zgpc3 = true, .zsecure_el2 = true, .zchecks_every_gpi = true};

/* Base permissions are cached with a descriptor. Overlays and the enables never are. */
struct translation {
    uint64_t page, descriptor, pir, pire0;
};

static struct tlb {
    /* Granules that passed the check as Non-secure, be it by a GPI or by a window. */
    uint64_t granules[TLB_ENTRIES];
    struct translation translations[TLB_ENTRIES];
    size_t granule_count, translation_count;
} tlbs[CORE_LIMIT];

/* With CnP set, cores that run the same process may use each other's entries. */
static bool can_use_tlb_of(unsigned other)
{
    uint64_t own = core->registers[TTBR0_EL1];
    return other == machine_core() || (own & TTBR_CNP && cores[other].registers[TTBR0_EL1] == own &&
                                       core->level == EL0 && cores[other].level == EL0);
}

static bool has_granule(const struct tlb *tlb, uint64_t granule)
{
    for (size_t i = 0; i < tlb->granule_count; i++)
        if (tlb->granules[i] == granule)
            return true;
    return false;
}

static bool read_gpt(uint64_t pa, uint64_t *descriptor)
{
    const uint64_t *word = physical(pa, sizeof *word);
    *descriptor = word ? *word : 0;
    return word != NULL;
}

bool passes_gpc(enum zState state, enum kit_pas pas, uint64_t pa)
{
    static const enum zPas spaces[] = {zPasSecure, zPasNonSecure, zPasRoot, zPasRealm};
    const struct zGpcQuery query = {.zgpccr = core->registers[GPCCR_EL3],
                                    .zgptbr = core->registers[GPTBR_EL3],
                                    .zgpcbw = core->registers[GPCBW_EL3],
                                    .zpa = pa};
    if (pa >> hardware.zpa_bits)
        return false;
    bool passes = sail_walk(hardware, query, state, spaces[pas], read_gpt).zfault == zNoGpcFault;
    if (pas != KIT_PAS_NS)
        return passes;

    struct tlb *own = &tlbs[machine_core()];
    uint64_t granule = pa / GRANULE_SIZE;
    if (passes && own->granule_count < TLB_ENTRIES && !has_granule(own, granule))
        own->granules[own->granule_count++] = granule;
    for (unsigned unit = 0; unit < CORE_LIMIT && !passes; unit++)
        passes = can_use_tlb_of(unit) && has_granule(&tlbs[unit], granule);
    return passes;
}

void *reach_physical(enum zState state, enum kit_pas pas, uint64_t pa, size_t size)
{
    return passes_gpc(state, pas, pa) ? physical(pa, size) : NULL;
}

/* Each half of the address space has one level-3 table. Reading it is an access like any other. */
static bool walk(uint64_t va, struct translation *found)
{
    const uint64_t *registers = core->registers;
    bool upper = va >= -ADDRESS_SPACE_SIZE && !(registers[TCR_EL1] & TCR_EPD1);
    if (va >= ADDRESS_SPACE_SIZE && !upper)
        return false;
    uint64_t table = registers[upper ? TTBR1_EL1 : TTBR0_EL1] & DESCRIPTOR_ADDRESS;
    uint64_t index = va % ADDRESS_SPACE_SIZE / GRANULE_SIZE;
    const uint64_t *descriptor = reach_physical(zNonSecure, KIT_PAS_NS, table + 8 * index, 8);
    *found = (struct translation){va / GRANULE_SIZE, descriptor ? *descriptor : 0,
                                  registers[PIR_EL1], registers[PIRE0_EL1]};
    return found->descriptor & DESCRIPTOR_VALID;
}

static void remember(struct translation new)
{
    struct tlb *tlb = &tlbs[machine_core()];
    for (size_t i = 0; i < tlb->translation_count; i++) {
        const struct translation *old = &tlb->translations[i];
        if (old->page == new.page && old->descriptor == new.descriptor && old->pir == new.pir &&
            old->pire0 == new.pire0)
            return;
    }
    if (tlb->translation_count < TLB_ENTRIES)
        tlb->translations[tlb->translation_count++] = new;
}

static void *reach_by(const struct translation *entry, enum zAccess access, uint64_t va,
                      size_t size)
{
    const uint64_t *registers = core->registers;
    const struct zStage1Query query = {
        .zregime = zEl10,
        .zel0 = core->level == EL0,
        .zaccess = access,
        .zdescriptor = entry->descriptor,
        .zpir = entry->pir,
        .zpire0 = entry->pire0,
        .zsctlr = registers[SCTLR_EL1],
        .ztcr = registers[TCR_EL1],
        .ztcr2 = registers[TCR2_EL1],
        .zpor_el0 = registers[POR_EL0],
        .zscr = registers[SCR_EL3],
        .zhcr = registers[HCR_EL2],
        .zhcrx = registers[HCRX_EL2],
    };
    struct zStage1Result result = zstage1(hardware, query);
    if (result.zverdict != zPermitted)
        return NULL;
    uint64_t pa = (entry->descriptor & DESCRIPTOR_ADDRESS) + va % GRANULE_SIZE;
    return reach_physical(result.zstate, KIT_PAS_NS, pa, size);
}

void *reach_virtual(enum zAccess access, uint64_t va, size_t size)
{
    if (va % size != 0)
        return NULL;
    struct translation fresh;
    void *bytes = NULL;
    if (walk(va, &fresh)) {
        remember(fresh);
        bytes = reach_by(&fresh, access, va, size);
    }
    for (unsigned unit = 0; unit < CORE_LIMIT; unit++)
        for (size_t i = 0; !bytes && can_use_tlb_of(unit) && i < tlbs[unit].translation_count; i++)
            if (tlbs[unit].translations[i].page == va / GRANULE_SIZE)
                bytes = reach_by(&tlbs[unit].translations[i], access, va, size);
    return bytes;
}

static bool is_within(enum scope scope, unsigned unit)
{
    return scope == ALL_CORES ? unit != UNIT_SMMU : unit == machine_core();
}

void machine_invalidate_gpt(enum scope scope)
{
    for (unsigned unit = 0; unit < CORE_LIMIT; unit++)
        if (is_within(scope, unit))
            tlbs[unit].granule_count = 0;
}

void machine_invalidate_stage1(enum scope scope)
{
    for (unsigned unit = 0; unit < CORE_LIMIT; unit++)
        if (is_within(scope, unit))
            tlbs[unit].translation_count = 0;
}

void machine_invalidate_smmu(void)
{
    tlbs[UNIT_SMMU].granule_count = 0;
}
