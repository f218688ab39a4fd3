/* Commands that give an operation memory, and take it back. Only the SMMU has a use for it. */
#include "rmm/rmi.h"
#include "rmm2/address_set.h"
#include "rmm2/commands.h"

enum { MAX_DONATION = REC_DONATION };
_Static_assert(0 + RMM_DONATION <= MAX_DONATION && 0 + REALM_DONATION <= MAX_DONATION &&
                   0 + SMMU_DONATION <= MAX_DONATION && 0 + DEVICE_DONATION <= MAX_DONATION,
               "every donation fits the array that takes it");

/* For each INTERNAL granule. */
static uint64_t owners[MEMORY_GRANULES];

/* Finds up to `limit` of the granules that were donated to an object. */
static unsigned find_donated(uint64_t owner, uint64_t *pa, uint64_t limit)
{
    unsigned count = 0;
    for (uint64_t number = 0; number < MEMORY_GRANULES && count < limit; number++)
        if (owners[number] == owner && granule_in_state(numbered_granule(number), GRANULE_INTERNAL))
            pa[count++] = numbered_granule(number);
    return count;
}

unsigned donated_to(uint64_t owner)
{
    uint64_t pa[MAX_DONATION];
    return find_donated(owner, pa, MAX_DONATION);
}

uint64_t first_donated_to(uint64_t owner)
{
    uint64_t pa = 0;
    find_donated(owner, &pa, 1);
    return pa;
}

static bool meets_need(struct address_set set, struct need need, uint64_t *count)
{
    uint64_t size = 0, pa;
    for (const uint64_t *descriptor = set.next; descriptor != set.end; descriptor++) {
        if (!(*descriptor & RANGE_UNDELEGATED) == need.undelegated) /* mem_state */
            return false;
        size += range_size(*descriptor);
    }
    *count = size / GRANULE_SIZE;
    if (*count > need.count - donated_to(need.owner)) /* mem_gt */
        return false;
    /* mem_contig, mem_align */
    return !need.contiguous || address_set_take(&set, need.count * GRANULE_SIZE, &pa);
}

uint64_t rmi_op_mem_donate(uint64_t handle, uint64_t list_pa, uint64_t entries, uint64_t *out)
{
    const struct operation *operation = operation_named(handle);
    if (!operation || operation_next_call(operation) != NEXT_DONATE) /* complete */
        return RMI_ERROR_INPUT;
    const struct need need = operation->need;
    struct address_set set;
    uint64_t count, pa[MAX_DONATION];
    if (!list_read(list_pa, entries, &set) || !meets_need(set, need, &count))
        return RMI_ERROR_INPUT;
    for (unsigned i = 0; i < count; i++) {
        address_set_take(&set, GRANULE_SIZE, &pa[i]);
        enum granule_state state = need.undelegated ? GRANULE_UNDELEGATED : GRANULE_DELEGATED;
        uint64_t status = mark_granule(pa[i], state); /* mem_state */
        if (status != RMI_SUCCESS)
            return status;
    }

    for (unsigned i = 0; i < count; i++) {
        if (need.undelegated && rmi_granule_delegate(pa[i]) != RMI_SUCCESS)
            return RMI_ERROR_INPUT;
        granule_at(pa[i])->state = GRANULE_INTERNAL;
        owners[granule_number(pa[i])] = need.owner;
        out[1]++;
    }
    return operation_report(operation, out);
}

/* What was UNDELEGATED is the RMM's for good, so all that comes back is DELEGATED. */
uint64_t rmi_op_mem_reclaim(uint64_t handle, uint64_t list_pa, uint64_t entries, uint64_t *out)
{
    const struct operation *operation = operation_named(handle);
    if (!operation || operation_next_call(operation) != NEXT_RECLAIM) /* complete */
        return RMI_ERROR_INPUT;
    if (!list_is_usable(list_pa))
        return RMI_ERROR_INPUT;

    uint64_t pa[RECLAIM_AT_ONCE], descriptors[RECLAIM_AT_ONCE];
    uint64_t limit = entries < RECLAIM_AT_ONCE ? entries : RECLAIM_AT_ONCE;
    if (limit > list_capacity(list_pa))
        limit = list_capacity(list_pa);
    unsigned count = find_donated(operation->need.owner, pa, limit);
    for (unsigned i = 0; i < count; i++)
        descriptors[i] = range_descriptor(pa[i], 1, RTT_PAGE_LEVEL);
    /* First, since the Secure world can take the page at any time, and the Host would never know. */
    if (!list_write(list_pa, descriptors, count))
        return RMI_ERROR_INPUT;

    for (unsigned i = 0; i < count; i++)
        granule_at(pa[i])->state = GRANULE_DELEGATED;
    out[1] = count;
    return operation_report(operation, out);
}
