/* RMM 1.0 wipes at once, measures the initial RIPAS, and finishes each command in one call. */
#include "rmm/version.h"

void granule_retire(struct granule *granule)
{
    granule_wipe(granule);
    granule->state = GRANULE_DELEGATED;
    granule_unlock(granule);
}

struct ripas_change version_initial_change(struct realm *realm)
{
    return (struct ripas_change){
        .ripas = RIPAS_RAM,
        .may_change_destroyed = true,
        .measurements = &realm->measurements,
    };
}

bool version_has_room(const struct rtt_cursor *next, unsigned count)
{
    (void)next, (void)count;
    return true;
}

uint64_t version_admit(const struct rtt_cursor *first, unsigned count)
{
    (void)first, (void)count;
    return RMI_SUCCESS;
}

void version_invalidate_dma(const struct rtt_cursor *cursor)
{
    (void)cursor;
}
