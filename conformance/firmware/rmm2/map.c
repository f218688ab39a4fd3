/* RTT_DATA_MAP, RTT_DEV_MAP and RTT_UNPROT_MAP. A call stays within one table. */
#include "rmm/version.h"
#include "rmm2/address_set.h"
#include "rmm2/commands.h"
#include "rmm2/devices/device_memory.h"

/* oaddr_type, oaddr_list_align, oaddr_list_pas */
static bool read_addresses(const struct range_call *call, struct address_set *set)
{
    if ((call->flags & ADDRESSES_TYPE) == ADDRESSES_LIST)
        return list_read(call->addresses, call->flags >> LIST_COUNT_SHIFT & LIST_COUNT_MASK, set);
    *set = (struct address_set){.next = &call->addresses, .end = &call->addresses + 1};
    return (call->flags & ADDRESSES_TYPE) == ADDRESSES_SINGLE;
}

/* An unprotected mapping's, placed as in a descriptor. */
static uint64_t attributes_of(uint64_t flags)
{
    return (flags >> MEMATTR_SHIFT & MEMATTR_MASK) << 2 | (flags >> S2AP_SHIFT & S2AP_MASK) << 6;
}

static bool attributes_are_valid(uint64_t attributes)
{
    return !(attributes & ~UNPROTECTED_ATTRIBUTES) &&
           (attributes & UNPROTECTED_MEMATTR) != UNPROTECTED_MEMATTR_RESERVED;
}

/* gran_state, oaddr_bound */
static uint64_t mark_for_map(const struct range_call *call, uint64_t pa)
{
    if (!call->is_device)
        return mark_granule(pa, GRANULE_DELEGATED);
    if (!ranges_cover(call->device_ranges, (struct range){pa, pa + GRANULE_SIZE}))
        return RMI_ERROR_INPUT;
    return mark_device_granule(pa, GRANULE_DELEGATED);
}

/* Finds the memory for one entry. */
static uint64_t choose(const struct range_call *call, const struct rtt_cursor *cursor,
                       struct address_set *set, uint64_t *pa)
{
    const uint64_t size = rtt_entry_size(cursor->level);
    enum hipas vacant = call->protected ? HIPAS_UNASSIGNED : HIPAS_UNASSIGNED_NS;
    if (rtt_read(cursor).hipas != vacant || !range_covers(call, cursor) ||
        cursor->level < RTT_FIRST_BLOCK_LEVEL) /* rtte_state, rtte_size */
        return rmi_error_rtt(cursor->level);
    if (call->is_device && rtt_read(cursor).ripas == RIPAS_RAM) /* rtte_ripas */
        return rmi_error_rtt(cursor->level);
    /* What does not make a block may yet be mapped once the Host has unfolded the entry. */
    if (!address_set_take(set, size, pa))
        return cursor->level < RTT_PAGE_LEVEL ? rmi_error_rtt(cursor->level) : RMI_ERROR_INPUT;

    /* Who owns an unprotected address does not matter: every access meets the GPT check. */
    if (!call->protected)
        return *pa & ~UNPROTECTED_ADDRESS ? RMI_ERROR_INPUT : RMI_SUCCESS;
    uint64_t status = is_tracked(*pa) ? RMI_SUCCESS : RMI_ERROR_TRACKING; /* trk_untracked */
    for (uint64_t offset = 0; offset < size && status == RMI_SUCCESS; offset += GRANULE_SIZE)
        status = mark_for_map(call, *pa + offset);
    return status;
}

static void map_entry(const struct range_call *call, const struct rtt_cursor *cursor, uint64_t pa)
{
    /* The RIPAS stays, or the Host could pass off a blank page as the old one. */
    struct rtt_entry entry = {.hipas = HIPAS_ASSIGNED, .ripas = rtt_read(cursor).ripas, .pa = pa};
    if (call->is_device) {
        entry.hipas = HIPAS_ASSIGNED_DEV;
        for (uint64_t offset = 0; offset < rtt_entry_size(cursor->level); offset += GRANULE_SIZE)
            *device_granule_state(pa + offset) = GRANULE_DEV;
    } else if (call->protected) {
        for (uint64_t offset = 0; offset < rtt_entry_size(cursor->level); offset += GRANULE_SIZE) {
            granule_wipe(granule_at(pa + offset));
            granule_at(pa + offset)->state = GRANULE_DATA;
        }
        platform_barrier();
    } else {
        entry.hipas = HIPAS_ASSIGNED_NS;
        entry.attributes = attributes_of(call->flags);
    }
    rtt_write(cursor, entry);
}

static uint64_t map_entries(const struct range_call *call, struct rtt_cursor cursor,
                            struct address_set *set, uint64_t *reached)
{
    uint64_t pa[RTT_ENTRIES];
    uint64_t status = choose(call, &cursor, set, &pa[0]);
    if (status != RMI_SUCCESS)
        return status;
    unsigned count = 1;
    for (struct rtt_cursor next = cursor; rtt_advance(&next) && version_has_room(&next, count) &&
                                          choose(call, &next, set, &pa[count]) == RMI_SUCCESS;)
        count++;
    status = version_admit(&cursor, count);
    if (status != RMI_SUCCESS)
        return status;

    for (unsigned i = 0; i < count; i++) {
        map_entry(call, &cursor, pa[i]);
        rtt_advance(&cursor);
    }
    *reached = cursor.ipa;
    return RMI_SUCCESS;
}

uint64_t rmi_rtt_map(struct range_call call, uint64_t *reached)
{
    struct address_set set;
    struct rtt_cursor first;
    if (!call.protected && !attributes_are_valid(attributes_of(call.flags)))
        return RMI_ERROR_INPUT;
    if (!read_addresses(&call, &set) || !range_walk(&call, &first))
        return RMI_ERROR_INPUT;
    uint64_t status = map_entries(&call, first, &set, reached);
    granule_unlock(first.table);
    return status;
}
