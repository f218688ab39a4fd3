/* Commands that give a Realm a page of memory, and take it back. */
#include <string.h>

#include "rmm/realm.h"
#include "rmm/rmi.h"

/* ipa_align, ipa_bound */
static bool is_protected_page(const struct rtt_tree *tree, uint64_t ipa)
{
    return ipa % GRANULE_SIZE == 0 && rtt_is_protected(tree, ipa);
}

static uint64_t assign_page(const struct rtt_cursor *leaf, struct granule *data,
                            const void *contents)
{
    struct rtt_entry entry = rtt_read(leaf);
    if (leaf->level != RTT_PAGE_LEVEL || entry.hipas != HIPAS_UNASSIGNED) /* rtt_walk, rtte_state */
        return rmi_error_rtt(leaf->level);

    /* Without contents the RIPAS stays, or the Host could pass off a blank page as the old one. */
    if (contents) {
        memcpy(granule_contents(data), contents, GRANULE_SIZE);
        platform_barrier();
        entry.ripas = RIPAS_RAM;
    }
    data->state = GRANULE_DATA;
    entry.hipas = HIPAS_ASSIGNED;
    entry.pa = granule_address(data);
    rtt_write(leaf, entry);
    return RMI_SUCCESS;
}

/* `contents` is NULL for DATA_CREATE_UNKNOWN. The RD stays locked, which holds off activation. */
static uint64_t create_data(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa, const void *contents,
                            uint64_t flags)
{
    struct claim claims[] = {{.pa = rd_pa, .state = GRANULE_RD},
                             {.pa = data_pa, .state = GRANULE_DELEGATED}};
    if (!granule_claim_all(claims, 2))
        return RMI_ERROR_INPUT;

    struct realm *realm = realm_of(claims[0].granule);
    uint64_t status;
    if (contents && realm->state != REALM_NEW) { /* realm_state */
        status = RMI_ERROR_REALM;
    } else if (!is_protected_page(&realm->tree, ipa)) {
        status = RMI_ERROR_INPUT;
    } else {
        struct rtt_cursor leaf = rtt_walk(&realm->tree, ipa, RTT_PAGE_LEVEL);
        status = assign_page(&leaf, claims[1].granule, contents);
        if (contents && status == RMI_SUCCESS)
            measure_data(&realm->measurements, ipa, flags, contents);
        granule_unlock(leaf.table);
    }
    granule_unlock_all(claims, 2);
    return status;
}

uint64_t rmi_data_create(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa, uint64_t source_pa,
                         uint64_t flags)
{
    uint8_t contents[GRANULE_SIZE];
    if (flags > RMI_MEASURE_CONTENT || !read_host_buffer(source_pa, contents, sizeof contents))
        return RMI_ERROR_INPUT;
    return create_data(rd_pa, data_pa, ipa, contents, flags);
}

uint64_t rmi_data_create_unknown(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa)
{
    return create_data(rd_pa, data_pa, ipa, NULL, 0);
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
    if (!is_protected_page(&realm_of(rd)->tree, ipa)) {
        granule_unlock(rd);
        return RMI_ERROR_INPUT;
    }

    struct rtt_cursor leaf = realm_unlock_and_walk(rd, ipa, RTT_PAGE_LEVEL);
    uint64_t status = unassign_page(&leaf, data_pa);
    *top = rtt_next_live(leaf, ipa);
    granule_unlock(leaf.table);
    return status;
}
