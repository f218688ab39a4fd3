/* The monitor's calls: delegation in both GPTs, and making and unmaking a region. */
#include "el3/monitor.h"
#include "portal/interface.h"
#include "portal/monitor/gpts.h"
#include "safeguards.h"

/* Nobody has access while the caches are emptied, so nobody can fill them again. */
static void move(uint64_t pa, enum pas world, struct gpis to)
{
    gpts_write(pa, in_both(GPI_NONE));
    platform_flush(world, pa, GRANULE_SIZE);
    platform_flush(PAS_NS, pa, GRANULE_SIZE);
    gpts_write(pa, to);
}

static enum gpi gpi_of(enum pas pas)
{
    return (enum gpi)(GPI_SECURE + pas);
}

static uint64_t delegation(uint64_t pa, enum pas world, enum pas from, enum pas to)
{
    if (!is_delegable_granule(pa))
        return MONITOR_BAD_ADDRESS;
    /* In the P-GPT a region looks like the Host's memory. */
    struct gpis now = gpts_read(pa);
    if ((SAFEGUARD(delegate_by_normal_gpt) ? now.normal : now.portal) != gpi_of(from))
        return MONITOR_BAD_PAS;
    enum gpi portal = SAFEGUARD(synchronise_gpts) ? gpi_of(to) : now.portal;
    move(pa, world, (struct gpis){gpi_of(to), portal});
    return MONITOR_SUCCESS;
}

static uint64_t change_region(uint64_t argument, bool makes)
{
    uint64_t pa = argument & ~(uint64_t)OF_THE_HOST;
    if (pa % GRANULE_SIZE != 0 || pa - MEMORY_BASE >= MEMORY_SIZE + CHIP_SIZE)
        return MONITOR_BAD_ADDRESS;

    const struct gpis region = {SAFEGUARD(root_in_normal_gpt) ? GPI_ROOT : GPI_NS, GPI_NS};
    const struct gpis ordinary = in_both(argument & OF_THE_HOST ? GPI_NS : GPI_REALM);
    struct gpis now = gpts_read(pa), from = makes ? ordinary : region;
    if (now.normal != from.normal || now.portal != from.portal)
        return MONITOR_BAD_PAS;
    move(pa, PAS_REALM, makes ? region : ordinary);
    return MONITOR_SUCCESS;
}

static uint64_t dispatch(enum pas world, uint32_t function, uint64_t argument)
{
    switch (function) {
    case MONITOR_DELEGATE:
        return delegation(argument, world, PAS_NS, world);
    case MONITOR_UNDELEGATE:
        return delegation(argument, world, world, PAS_NS);
    case SMC_SET_PORTAL:
    case SMC_CLEAR_PORTAL:
        return world == PAS_REALM ? change_region(argument, function == SMC_SET_PORTAL)
                                  : MONITOR_UNKNOWN;
    default:
        return MONITOR_UNKNOWN;
    }
}

void monitor_boot(void)
{
    gpts_initialize();
}

uint64_t monitor_handle_call(enum pas world, uint32_t function, uint64_t pa)
{
    platform_lock_gpt();
    uint64_t status = dispatch(world, function, pa);
    platform_unlock_gpt();
    return status;
}
