/*
 * Commands that move a range between the Host and the Realm world.
 *
 * A DELEGATED granule keeps what was in it. It is wiped when it becomes DATA or UNDELEGATED; in
 * any other state, nothing is read of it that has not been written since.
 */
#include "rmm/rmi.h"
#include "rmm2/commands.h"
#include "rmm2/devices/device_memory.h"

void granule_retire(struct granule *granule)
{
    granule->state = GRANULE_DELEGATED;
    granule_unlock(granule);
}

/* base_align, populated, tracking, state */
static uint64_t mark_for_move(uint64_t pa, enum granule_state from)
{
    if (!is_device_granule(pa))
        return mark_granule(pa, from);
    if (from == GRANULE_UNDELEGATED && !device_granule_is_populated(pa))
        return RMI_ERROR_INPUT;
    return mark_device_granule(pa, from);
}

static uint64_t move_range(uint64_t base, uint64_t top, enum granule_state from,
                           uint64_t move(uint64_t pa), uint64_t *reached)
{
    if (top % GRANULE_SIZE != 0 || top <= base) /* top_align, top_bound */
        return RMI_ERROR_INPUT;
    uint64_t status = mark_for_move(base, from);
    if (status != RMI_SUCCESS)
        return status;
    unsigned count = 1;
    while (count < MAX_RANGE && count < current.budget && base + count * GRANULE_SIZE < top &&
           mark_for_move(base + count * GRANULE_SIZE, from) == RMI_SUCCESS)
        count++;
    if (operation_pauses(count))
        return RMI_INCOMPLETE;

    /* Only the monitor knows whether the Secure world has a granule. */
    for (unsigned i = 0; i < count && move(base + i * GRANULE_SIZE) == RMI_SUCCESS; i++)
        *reached = base + (i + 1) * GRANULE_SIZE;
    return *reached ? RMI_SUCCESS : RMI_ERROR_INPUT;
}

static uint64_t delegate(uint64_t pa)
{
    return is_device_granule(pa) ? device_granule_delegate(pa) : rmi_granule_delegate(pa);
}

uint64_t rmi_granule_range_delegate(uint64_t base, uint64_t top, uint64_t *reached)
{
    if (!rmm_is_active()) /* rmm_state */
        return RMI_ERROR_GLOBAL;
    return move_range(base, top, GRANULE_UNDELEGATED, delegate, reached);
}

static uint64_t wipe_and_undelegate(uint64_t pa)
{
    if (is_device_granule(pa))
        return device_granule_undelegate(pa);
    granule_wipe(granule_at(pa));
    return rmi_granule_undelegate(pa);
}

uint64_t rmi_granule_range_undelegate(uint64_t base, uint64_t top, uint64_t *reached)
{
    return move_range(base, top, GRANULE_DELEGATED, wipe_and_undelegate, reached);
}
