/* Sparse memory, and the part of platform.h that NanoZone uses. All address spaces share bytes. */
#include <string.h>

#include "hardware.h"

#define BANK_SIZE (32 * GRANULE_SIZE)

const struct port_range banks[BANK_COUNT] = {
    {MEMORY_BASE, BANK_SIZE, KIT_PAS_NS}, {BANK_A, BANK_SIZE, KIT_PAS_NS},
    {BANK_B, BANK_SIZE, KIT_PAS_NS},      {BANK_FAR, GRANULE_SIZE, KIT_PAS_NS},
    {GPTS_BASE, GPTS_SIZE, KIT_PAS_ROOT},
};

/* The banks, one after another. */
static uint64_t bytes[(3 * BANK_SIZE + GRANULE_SIZE + GPTS_SIZE) / 8];

void *physical(uint64_t pa, size_t size)
{
    char *start = (char *)bytes;
    for (const struct port_range *bank = banks; bank < banks + BANK_COUNT; start += bank++->size)
        if (port_range_holds(bank->base, bank->size, pa, size))
            return start + (pa - bank->base);
    return NULL;
}

bool offset_in_view(uint64_t pa, uint64_t *offset)
{
    const char *byte = physical(pa, 1);
    *offset = byte ? (uint64_t)(byte - (char *)bytes) : VIEW_SIZE;
    return *offset < VIEW_SIZE;
}

void *platform_map(enum pas pas, uint64_t granule)
{
    void *contents = reach_physical(zRoot, (enum kit_pas)pas, granule, GRANULE_SIZE);
    if (!contents)
        kit_panic("the Monitor faulted on a granule that it takes for its own");
    return contents;
}

bool platform_write(enum pas pas, uint64_t pa, const void *buffer, size_t size)
{
    void *destination = reach_physical(zRoot, (enum kit_pas)pas, pa, size);
    return destination && memcpy(destination, buffer, size);
}

void machine_zero(uint64_t pa, uint64_t size)
{
    for (const struct port_range *bank = banks; bank < banks + BANK_COUNT; bank++)
        for (uint64_t granule = bank->base; granule < bank->base + bank->size;
             granule += GRANULE_SIZE)
            if (port_range_holds(pa, size, granule, GRANULE_SIZE))
                memset(platform_map(PAS_NS, granule), 0, GRANULE_SIZE);
}

/* Steps are sequentially consistent. */
void platform_barrier(void) {}

void platform_enable_gpc(uint64_t gpccr, uint64_t gptbr)
{
    machine_write(GPTBR_EL3, gptbr);
    machine_write(GPCCR_EL3, gpccr);
}
