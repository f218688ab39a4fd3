#include "rmm2/devices/device_memory.h"

#include "el3/monitor.h"
#include "rmm2/devices/objects.h"

static enum granule_state states[DEVICE_GRANULES];

enum granule_state *device_granule_state(uint64_t pa)
{
    return is_device_granule(pa) ? &states[device_granule_number(pa)] : NULL;
}

bool device_granule_is_populated(uint64_t pa)
{
    const struct pdev *pdev;
    for (uint64_t number = 0; (pdev = next_pdev(&number));)
        if (ranges_cover(&pdev->stream.ranges, (struct range){pa, pa + GRANULE_SIZE}))
            return pdev->state == PDEV_READY;
    return false;
}

uint64_t device_granule_delegate(uint64_t pa)
{
    if (platform_call_monitor(MONITOR_DELEGATE, pa) != MONITOR_SUCCESS)
        return RMI_ERROR_INPUT;
    *device_granule_state(pa) = GRANULE_DELEGATED;
    return RMI_SUCCESS;
}

uint64_t device_granule_undelegate(uint64_t pa)
{
    if (platform_call_monitor(MONITOR_UNDELEGATE, pa) != MONITOR_SUCCESS)
        platform_panic("the monitor refused to take back a delegated granule");
    *device_granule_state(pa) = GRANULE_UNDELEGATED;
    return RMI_SUCCESS;
}

uint64_t device_memory_check_unmapped(const struct ranges *ranges, uint64_t *mapped_pa)
{
    for (unsigned i = 0; i < ranges->count; i++) {
        for (uint64_t pa = ranges->each[i].base; pa < ranges->each[i].top; pa += GRANULE_SIZE) {
            if (granule_is_being_mapped(pa))
                return RMI_BLOCKED;
            if (*device_granule_state(pa) == GRANULE_DEV) {
                *mapped_pa = pa;
                return RMI_ERROR_GRANULE;
            }
        }
    }
    return RMI_SUCCESS;
}
