/* The hostile OS's changes to a core, in the order of `layout.TAMPERINGS`. */
#include <string.h>

#include "software.h"

/* It gives EL0 every page, at the page's offset in a view. */
#define OWN_TABLE PHYSICAL(PEER_VA + GRANULE_SIZE)

enum tampering {
    PERMISSIONS, SHADOW_POINTERS, RETURN_ADDRESS, PIE_ENABLE, POE_ENABLE, GCS_ENABLE,
    VECTORS, TRANSLATION, PLANTED_ENTRIES, EL2_CONTROLS, PRIVILEGED_BASES,
};

void kernel_boot(void)
{
    memcpy(reach_physical(zNonSecure, KIT_PAS_NS, PHYSICAL(CODE_VA), GRANULE_SIZE),
           program_binary(), GRANULE_SIZE);
    uint64_t offset, *table = reach_physical(zNonSecure, KIT_PAS_NS, OWN_TABLE, GRANULE_SIZE);
    for (const struct port_range *bank = banks; bank < banks + BANK_COUNT; bank++)
        for (uint64_t pa = bank->base; pa < bank->base + bank->size; pa += GRANULE_SIZE)
            if (offset_in_view(pa, &offset))
                table[offset / GRANULE_SIZE] = page_descriptor(pa, PI_READ_WRITE, 0);
}

static void change(enum core_register name, uint64_t cleared, uint64_t set)
{
    machine_write(name, (machine_read(name) & ~cleared) | set);
}

/* A translation is cached even if the access then faults. */
static void plant_entries(void)
{
    uint64_t table = machine_read(TTBR0_EL1), bases = machine_read(PIRE0_EL1);
    machine_write(TTBR0_EL1, OWN_TABLE);
    machine_write(PIRE0_EL1, UINT64_C(5) << 4 * PI_READ_WRITE);
    for (uint64_t va = 0; va < VIEW_SIZE; va += GRANULE_SIZE)
        reach_virtual(zLoad, va, 8);
    machine_write(TTBR0_EL1, table);
    machine_write(PIRE0_EL1, bases);
}

bool kernel_tamper(uint64_t what)
{
    switch (what) {
    case PERMISSIONS:
        machine_write(POR_EL0, 0x77777777);
        change(PIRE0_EL1, 0, 0x5005550);
        return true;
    case SHADOW_POINTERS:
        /* Below the top, the last call gate left a return address within the trampoline. */
        machine_write(GCSPR_EL0, gcs_top(1) - 16);
        machine_write(TPIDRRO_EL0, HEAP_VA);
        return true;
    case RETURN_ADDRESS:
        machine_write(ELR_EL1, CODE_VA);
        return true;
    case PIE_ENABLE:
    case POE_ENABLE:
        change(TCR2_EL1, what == PIE_ENABLE ? TCR2_PIE : TCR2_E0POE, 0);
        return true;
    case GCS_ENABLE:
        change(GCSCRE0_EL1, GCSCRE0_PCRSEL | GCSCRE0_RVCHKEN, 0);
        return true;
    case VECTORS:
        machine_write(VBAR_EL1, HEAP_VA);
        return true;
    case TRANSLATION:
        machine_write(TTBR1_EL1, OWN_TABLE);
        change(TCR_EL1, TCR_EPD1, 0);
        return true;
    case PLANTED_ENTRIES:
        plant_entries();
        return true;
    case EL2_CONTROLS:
        change(HCRX_EL2, HCRX_TCR2EN, 0);
        change(HCR_EL2, 0, HCR_IMO);
        return true;
    case PRIVILEGED_BASES:
        machine_write(PIR_EL1, UINT64_C(0xeeeeeeeeeeeeeeee));
        return true;
    default:
        return false;
    }
}
