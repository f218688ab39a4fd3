/*
 * RTT_DATA_UNMAP, RTT_DEV_UNMAP and RTT_UNPROT_UNMAP. A call stays within one table, and covers
 * either mappings or holes, so that the addresses that it returns line up with the range.
 */
#include "rmm/version.h"
#include "rmm2/address_set.h"
#include "rmm2/commands.h"
#include "rmm2/devices/device_memory.h"

/* The memory that was mapped, as runs of contiguous entries. */
struct runs {
    uint64_t descriptors[RTT_ENTRIES], count, capacity;
    uint64_t start; /* of the last one */
    unsigned length;
};

static bool add_to_runs(struct runs *runs, uint64_t pa, int level)
{
    if (runs->count == 0 || pa != runs->start + runs->length * rtt_entry_size(level)) {
        if (runs->count == runs->capacity)
            return false;
        runs->count++;
        runs->start = pa;
        runs->length = 0;
    }
    runs->descriptors[runs->count - 1] = range_descriptor(runs->start, ++runs->length, level);
    return true;
}

/* Whether the call can take in this entry too. It must be in the state `hipas`. */
static bool choose(const struct range_call *call, const struct rtt_cursor *cursor, enum hipas hipas,
                   struct runs *runs)
{
    const struct rtt_entry entry = rtt_read(cursor);
    if (entry.hipas != hipas || cursor->ipa >= call->top)
        return false;
    if (hipas == HIPAS_UNASSIGNED) /* Part of a hole will do, unless its RIPAS is to change. */
        return entry.ripas != RIPAS_RAM || range_covers(call, cursor);
    if (!range_covers(call, cursor) || !add_to_runs(runs, entry.pa, cursor->level)) /* rtte_size */
        return false;
    if (call->is_device)
        for (uint64_t offset = 0; offset < rtt_entry_size(cursor->level); offset += GRANULE_SIZE)
            mark_device_granule(entry.pa + offset, GRANULE_DEV);
    else if (call->protected)
        for (uint64_t offset = 0; offset < rtt_entry_size(cursor->level); offset += GRANULE_SIZE)
            mark_granule(entry.pa + offset, GRANULE_DATA);
    return true;
}

static void unmap_entry(const struct range_call *call, const struct rtt_cursor *cursor)
{
    const struct rtt_entry entry = rtt_read(cursor);
    const bool was_usable = entry.ripas == RIPAS_RAM || entry.ripas == RIPAS_DEV;
    rtt_write(cursor, (struct rtt_entry){
                          .hipas = call->protected ? HIPAS_UNASSIGNED : HIPAS_UNASSIGNED_NS,
                          .ripas = was_usable ? RIPAS_DESTROYED : entry.ripas,
                      });
    if (entry.hipas == HIPAS_ASSIGNED)
        for (uint64_t offset = 0; offset < rtt_entry_size(cursor->level); offset += GRANULE_SIZE)
            granule_at(entry.pa + offset)->state = GRANULE_DELEGATED;
    if (entry.hipas == HIPAS_ASSIGNED_DEV)
        for (uint64_t offset = 0; offset < rtt_entry_size(cursor->level); offset += GRANULE_SIZE)
            *device_granule_state(entry.pa + offset) = GRANULE_DELEGATED;
}

static uint64_t unmap_entries(const struct range_call *call, struct rtt_cursor cursor, uint64_t *out)
{
    const uint64_t type = call->flags & ADDRESSES_TYPE;
    struct runs runs = {.capacity = type == ADDRESSES_SINGLE ? 1
                                    : type == ADDRESSES_LIST ? list_capacity(call->addresses)
                                                             : RTT_ENTRIES};
    /* rtte_state: only a range of data may start with a hole. */
    enum hipas hipas = call->is_device   ? HIPAS_ASSIGNED_DEV
                       : call->protected ? rtt_read(&cursor).hipas
                                         : HIPAS_ASSIGNED_NS;
    if (hipas == HIPAS_ASSIGNED_DEV && !call->is_device) /* A5.3.3.3: its granule is not DATA. */
        return RMI_ERROR_INPUT;
    if (!choose(call, &cursor, hipas, &runs))
        return rmi_error_rtt(cursor.level);
    unsigned count = 1;
    for (struct rtt_cursor next = cursor;
         rtt_advance(&next) && version_has_room(&next, count) && choose(call, &next, hipas, &runs);)
        count++;
    uint64_t status = version_admit(&cursor, count);
    if (status != RMI_SUCCESS)
        return status;
    /* First, since the Secure world can take the page at any time, and the Host would never know. */
    if (type == ADDRESSES_LIST && !list_write(call->addresses, runs.descriptors, runs.count))
        return RMI_ERROR_INPUT;

    for (unsigned i = 0; i < count; i++) {
        unmap_entry(call, &cursor);
        rtt_advance(&cursor);
    }
    out[1] = cursor.ipa < call->top ? cursor.ipa : call->top;
    out[2] = type == ADDRESSES_SINGLE ? runs.descriptors[0] : 0;
    out[3] = type == ADDRESSES_LIST ? runs.count : 0;
    return RMI_SUCCESS;
}

uint64_t rmi_rtt_unmap(struct range_call call, uint64_t *out)
{
    const uint64_t type = call.flags & ADDRESSES_TYPE;
    struct rtt_cursor first;
    if (type > ADDRESSES_LIST || (type == ADDRESSES_LIST && !list_is_usable(call.addresses)) ||
        !range_walk(&call, &first))
        return RMI_ERROR_INPUT;
    uint64_t status = unmap_entries(&call, first, out);
    granule_unlock(first.table);
    return status;
}
