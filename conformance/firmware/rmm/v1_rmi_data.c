/* Commands that give a Realm a page of memory, and take it back. */
#include "rmm/realm.h"
#include "rmm/rmi.h"

uint64_t rmi_data_create(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa, uint64_t source_pa,
                         uint64_t flags)
{
    uint8_t contents[GRANULE_SIZE];
    if (flags > RMI_MEASURE_CONTENT || !read_host_buffer(source_pa, contents, sizeof contents))
        return RMI_ERROR_INPUT;
    return rmi_data_add(rd_pa, data_pa, ipa, contents, flags);
}

uint64_t rmi_data_create_unknown(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa)
{
    return rmi_data_add(rd_pa, data_pa, ipa, NULL, 0);
}

static uint64_t unassign_page(const struct rtt_cursor *leaf, uint64_t *data_pa)
{
    struct rtt_entry entry = rtt_read(leaf);
    if (leaf->level != RTT_PAGE_LEVEL || entry.hipas != HIPAS_ASSIGNED) /* rtt_walk, rtte_state */
        return rmi_error_rtt(leaf->level);

    /* Unmap before wiping, or a running Realm could write to the granule afterwards. */
    enum ripas ripas = entry.ripas == RIPAS_EMPTY ? RIPAS_EMPTY : RIPAS_DESTROYED;
    rtt_write(leaf, (struct rtt_entry){.hipas = HIPAS_UNASSIGNED, .ripas = ripas});
    granule_retire(granule_lock(entry.pa, GRANULE_DATA));
    *data_pa = entry.pa;
    return RMI_SUCCESS;
}

uint64_t rmi_data_destroy(uint64_t rd_pa, uint64_t ipa, uint64_t *data_pa, uint64_t *top)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    if (!rtt_is_protected_page(&realm_of(rd)->tree, ipa)) { /* ipa_align, ipa_bound */
        granule_unlock(rd);
        return RMI_ERROR_INPUT;
    }

    struct rtt_cursor leaf = realm_unlock_and_walk(rd, ipa, RTT_PAGE_LEVEL);
    uint64_t status = unassign_page(&leaf, data_pa);
    *top = rtt_next_live(leaf, ipa);
    granule_unlock(leaf.table);
    return status;
}
