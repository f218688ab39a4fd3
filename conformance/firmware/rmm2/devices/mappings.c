/* Commands that map a VDEV's memory, and open it to the Realm that has asked for just that. */
#include "rmm/version.h"
#include "rmm2/devices/commands.h"
#include "rmm2/devices/consent.h"
#include "rmm2/devices/machine.h"

uint64_t rmi_rtt_dev_map(struct range_call call, uint64_t vdev_pa, uint64_t *reached)
{
    const struct vdev *vdev = vdev_at(vdev_pa);
    if (!vdev || vdev->rd_pa != call.rd_pa) /* vdev_gran_state, vdev_realm */
        return RMI_ERROR_INPUT;
    call.device_ranges = &vdev->ranges;
    return rmi_rtt_map(call, reached);
}

/* The whole entries of one table, up to a link. Zero if any is not what the Realm expects. */
static unsigned count_expected(struct rtt_cursor cursor, uint64_t top, uint64_t pa)
{
    const uint64_t size = rtt_entry_size(cursor.level);
    unsigned count = 0;
    do {
        const struct rtt_entry entry = rtt_read(&cursor);
        if (cursor.ipa + size > top || entry.hipas == HIPAS_TABLE)
            break;
        /* ncoh_attr, ncoh_pa, linear_map, and A9.6.2 on the RIPAS */
        if (entry.hipas != HIPAS_ASSIGNED_DEV || entry.pa != pa + count * size ||
            entry.ripas != RIPAS_EMPTY)
            return 0;
        count++;
    } while (rtt_advance(&cursor));
    return count;
}

/*
 * Beyond the draft: the memory must be that of the function that the Realm accepted, which must
 * still be in that lock. A lock's nonce also tells its VDEV from any later one in the granule.
 */
static bool has_consent(const struct device_call *call, uint64_t size)
{
    const struct vdev *vdev = vdev_at(call->vdev_pa);
    const struct range memory = {call->validation.pa, call->validation.pa + size};
    return vdev && vdev->nonces.lock == call->validation.lock_nonce && vdev_keeps_its_lock(vdev) &&
           ranges_cover(&vdev->ranges, memory) &&
           platform_function_has(vdev->function, memory.base, size); /* The Host chose the ranges. */
}

static uint64_t validate_entries(struct device_call *call, struct rtt_cursor cursor, uint64_t top)
{
    struct validation *request = &call->validation;
    const uint64_t size = rtt_entry_size(cursor.level);
    const unsigned expected = count_expected(cursor, top, request->pa);
    /* base_align, no_progress, coh_attr, coh_pa */
    if (cursor.ipa != request->next || expected == 0 || request->flags & DEV_MEM_ATTRIBUTES)
        return rmi_error_rtt(cursor.level);
    if (!has_consent(call, expected * size))
        return RMI_ERROR_DEVICE;
    unsigned count = 1;
    for (struct rtt_cursor next = cursor;
         count < expected && rtt_advance(&next) && version_has_room(&next, count);)
        count++;
    uint64_t status = version_admit(&cursor, count);
    if (status != RMI_SUCCESS)
        return status;

    for (unsigned i = 0; i < count; i++) {
        struct rtt_entry entry = rtt_read(&cursor);
        entry.ripas = RIPAS_DEV;
        rtt_write(&cursor, entry);
        rtt_advance(&cursor);
    }
    request->next += count * size;
    request->pa += count * size;
    return RMI_SUCCESS;
}

uint64_t rmi_rtt_dev_validate(uint64_t rd_pa, uint64_t rec_pa, uint64_t base, uint64_t top,
                              uint64_t *reached)
{
    uint64_t status = mark_granule(rec_pa, GRANULE_REC);
    if (status != RMI_SUCCESS)
        return status;
    const struct granule *rd = granule_in_state(rd_pa, GRANULE_RD), *granule = granule_at(rec_pa);
    if (!rd)
        return RMI_ERROR_INPUT;
    if (rec_is_running(granule) || rec_of(granule)->rd != rd) /* rec_state, rec_owner */
        return RMI_ERROR_REC;
    struct device_call *call = device_call_of(rec_of(granule));
    /* size_valid, base_bound, top_bound, top_gran_align */
    if (top <= base || base != call->validation.next || top > call->validation.top ||
        top % GRANULE_SIZE != 0)
        return RMI_ERROR_INPUT;

    const struct rtt_cursor first = rtt_walk(&realm_of(rd)->tree, base, RTT_PAGE_LEVEL);
    status = validate_entries(call, first, top);
    granule_unlock(first.table);
    if (status == RMI_SUCCESS)
        *reached = call->validation.next;
    return status;
}
