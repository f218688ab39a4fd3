/* A core's registers, the instructions that the runtime uses, and its exceptions. */
#include "hardware.h"
#include "nanozone/monitor/nanozone_monitor.h"

struct core cores[CORE_LIMIT], *core = &cores[SPARE_CORE];

unsigned machine_core(void)
{
    return (unsigned)(core - cores);
}

uint64_t machine_read(enum core_register name)
{
    return core->registers[name];
}

void machine_write(enum core_register name, uint64_t value)
{
    core->registers[name] = value;
}

void machine_configure_smmu(uint64_t gpccr, uint64_t gptbr)
{
    cores[UNIT_SMMU].registers[GPCCR_EL3] = gpccr;
    cores[UNIT_SMMU].registers[GPTBR_EL3] = gptbr;
}

static bool load_as(enum zAccess access, uint64_t va, uint64_t *value)
{
    const uint64_t *word = reach_virtual(access, va, sizeof *word);
    if (word)
        *value = *word;
    return word != NULL;
}

static bool store_as(enum zAccess access, uint64_t va, uint64_t value)
{
    uint64_t *word = reach_virtual(access, va, sizeof *word);
    if (word)
        *word = value;
    return word != NULL;
}

bool fetch(uint64_t va, uint32_t *instruction)
{
    const uint64_t *word = reach_virtual(zFetch, va & ~UINT64_C(7), sizeof *word);
    if (word)
        *instruction = (uint32_t)(*word >> 8 * (va & 4));
    return word != NULL;
}

bool user_load(uint64_t va, uint64_t *value)
{
    return load_as(zLoad, va, value);
}

bool user_store(uint64_t va, uint64_t value)
{
    return store_as(zStore, va, value);
}

static bool gcs_has(uint64_t control)
{
    return machine_read(GCSCRE0_EL1) & control && machine_read(HCRX_EL2) & HCRX_GCSEN &&
           machine_read(SCR_EL3) & SCR_GCSEN;
}

bool user_gcs_store(uint64_t va, uint64_t value)
{
    return gcs_has(GCSCRE0_STREN) && store_as(zGcsStore, va, value);
}

bool user_call(uint64_t return_address)
{
    if (!gcs_has(GCSCRE0_PCRSEL))
        return true;
    if (!store_as(zGcsStore, machine_read(GCSPR_EL0) - 8, return_address))
        return false;
    core->registers[GCSPR_EL0] -= 8;
    return true;
}

bool user_return(uint64_t return_address)
{
    uint64_t recorded;
    if (!gcs_has(GCSCRE0_PCRSEL))
        return true;
    if (!load_as(zGcsLoad, machine_read(GCSPR_EL0), &recorded) ||
        (gcs_has(GCSCRE0_RVCHKEN) && recorded != return_address))
        return false;
    core->registers[GCSPR_EL0] += 8;
    return true;
}

bool machine_read_rndr(void)
{
    return machine_read(SCR_EL3) & SCR_TRNDR && monitor_switch();
}

void take_interrupt(void)
{
    core->level = EL1;
    machine_write(ELR_EL1, core->pc);
    /* EL2's vectors, and any at EL1 that do not begin with an SMC, are the kernel's own. */
    uint32_t first;
    if (!(machine_read(HCR_EL2) & HCR_IMO) && fetch(machine_read(VBAR_EL1) + IRQ_VECTOR, &first) &&
        first == A64_SMC)
        monitor_intercept();
}
