/* Commands that share the Host's memory with a Realm, and stop sharing it. */
#include "rmm/realm.h"
#include "rmm/rmi.h"

/* level_bound, ipa_align, ipa_bound */
static bool names_unprotected_leaf(const struct rtt_tree *tree, uint64_t ipa, int64_t level)
{
    return level >= RTT_FIRST_BLOCK_LEVEL && level >= tree->root_level && level <= RTT_PAGE_LEVEL &&
           ipa % rtt_entry_size((int)level) == 0 && !rtt_is_protected(tree, ipa) &&
           ipa < rtt_ipa_size(tree);
}

/* Who owns the address does not matter here: every access to it meets the GPT check. */
static bool descriptor_is_valid(uint64_t descriptor, int level)
{
    if (descriptor & ~(UNPROTECTED_ADDRESS | UNPROTECTED_ATTRIBUTES)) /* attr_valid, addr_bound */
        return false;
    if ((descriptor & UNPROTECTED_MEMATTR) == UNPROTECTED_MEMATTR_RESERVED) /* attr_valid */
        return false;
    return (descriptor & UNPROTECTED_ADDRESS) % rtt_entry_size(level) == 0; /* addr_align */
}

static uint64_t replace_leaf(const struct rtt_cursor *leaf, int level, enum hipas expected,
                             struct rtt_entry entry)
{
    if (leaf->level != level || rtt_read(leaf).hipas != expected) /* rtt_walk, rtte_state */
        return rmi_error_rtt(leaf->level);
    rtt_write(leaf, entry);
    return RMI_SUCCESS;
}

uint64_t rmi_rtt_map_unprotected(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t descriptor)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    if (!names_unprotected_leaf(&realm_of(rd)->tree, ipa, level) ||
        !descriptor_is_valid(descriptor, (int)level)) {
        granule_unlock(rd);
        return RMI_ERROR_INPUT;
    }

    const struct rtt_entry mapped = {
        .hipas = HIPAS_ASSIGNED_NS,
        .pa = descriptor & UNPROTECTED_ADDRESS,
        .attributes = descriptor & UNPROTECTED_ATTRIBUTES,
    };
    struct rtt_cursor leaf = realm_unlock_and_walk(rd, ipa, (int)level);
    uint64_t status = replace_leaf(&leaf, (int)level, HIPAS_UNASSIGNED_NS, mapped);
    granule_unlock(leaf.table);
    return status;
}

uint64_t rmi_rtt_unmap_unprotected(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t *top)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    if (!names_unprotected_leaf(&realm_of(rd)->tree, ipa, level)) {
        granule_unlock(rd);
        return RMI_ERROR_INPUT;
    }

    const struct rtt_entry unmapped = {.hipas = HIPAS_UNASSIGNED_NS};
    struct rtt_cursor leaf = realm_unlock_and_walk(rd, ipa, (int)level);
    uint64_t status = replace_leaf(&leaf, (int)level, HIPAS_ASSIGNED_NS, unmapped);
    *top = rtt_next_live(leaf, ipa);
    granule_unlock(leaf.table);
    return status;
}
