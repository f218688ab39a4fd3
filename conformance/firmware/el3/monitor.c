#include "el3/monitor.h"

#include "el3/gpt.h"

static enum gpi gpi_of(enum pas world)
{
    return world == PAS_REALM ? GPI_REALM : GPI_SECURE;
}

static uint64_t delegate(enum pas world, uint64_t pa)
{
    if (gpt_read(pa) != GPI_NS)
        return MONITOR_BAD_PAS;

    /* Lines left in the new address space would otherwise surface as the granule's contents. */
    platform_flush(world, pa, GRANULE_SIZE);
    gpt_write(pa, gpi_of(world));
    platform_invalidate_gpt(pa, GRANULE_SIZE);
    /* Only now is the Host unable to dirty a line that could be written back later. */
    platform_flush(PAS_NS, pa, GRANULE_SIZE);
    return MONITOR_SUCCESS;
}

static uint64_t undelegate(enum pas world, uint64_t pa)
{
    if (gpt_read(pa) != gpi_of(world))
        return MONITOR_BAD_PAS;

    /* Nobody has access while the caches are emptied, so nobody can fill them again. */
    gpt_write(pa, GPI_NONE);
    platform_invalidate_gpt(pa, GRANULE_SIZE);
    platform_flush(world, pa, GRANULE_SIZE);
    platform_flush(PAS_NS, pa, GRANULE_SIZE);
    gpt_write(pa, GPI_NS);
    platform_invalidate_gpt(pa, GRANULE_SIZE);
    return MONITOR_SUCCESS;
}

void monitor_boot(void)
{
    gpt_initialize();
}

void monitor_add_device_memory(uint64_t base, uint64_t size)
{
    gpt_add_device_memory(base, size);
    platform_invalidate_gpt(base, size);
}

uint64_t monitor_handle_call(enum pas world, uint32_t function, uint64_t pa)
{
    if (function != MONITOR_DELEGATE && function != MONITOR_UNDELEGATE)
        return MONITOR_UNKNOWN;
    if (!is_delegable_granule(pa) && !gpt_has_device_granule(pa))
        return MONITOR_BAD_ADDRESS;

    platform_lock_gpt();
    uint64_t status = function == MONITOR_DELEGATE ? delegate(world, pa) : undelegate(world, pa);
    platform_unlock_gpt();
    return status;
}
