/* A region is a Non-secure entry at a protected IPA, which no stock command will touch. */
#include "portal/rmm/portal_rmm.h"

static struct rtt_cursor leaf_of(const struct tenant *tenant, uint64_t ipa)
{
    return rtt_walk(&tenant->tree, ipa, RTT_PAGE_LEVEL);
}

struct rtt_entry stage2_entry(const struct tenant *tenant, uint64_t ipa)
{
    struct rtt_entry entry = {.hipas = HIPAS_TABLE};
    if (ipa % GRANULE_SIZE != 0 || !rtt_is_protected(&tenant->tree, ipa))
        return entry;
    struct rtt_cursor leaf = leaf_of(tenant, ipa);
    if (leaf.level == RTT_PAGE_LEVEL)
        entry = rtt_read(&leaf);
    granule_unlock(leaf.table);
    return entry;
}

bool stage2_is_free(const struct tenant *tenant, uint64_t ipa, uint64_t size)
{
    for (uint64_t offset = 0; offset < size; offset += GRANULE_SIZE)
        if (stage2_entry(tenant, ipa + offset).hipas != HIPAS_UNASSIGNED)
            return false;
    return true;
}

static void replace(const struct tenant *tenant, uint64_t ipa, struct rtt_entry entry)
{
    struct rtt_cursor leaf = leaf_of(tenant, ipa);
    rtt_write(&leaf, entry);
    granule_unlock(leaf.table);
}

void stage2_map_channel(const struct tenant *tenant, uint64_t ipa, uint64_t pa)
{
    replace(tenant, ipa, (struct rtt_entry){.hipas = HIPAS_ASSIGNED, .ripas = RIPAS_RAM, .pa = pa});
}

void stage2_unmap(const struct tenant *tenant, uint64_t ipa)
{
    replace(tenant, ipa, (struct rtt_entry){.hipas = HIPAS_UNASSIGNED, .ripas = RIPAS_RAM});
}

void stage2_map_region(const struct tenant *tenant, uint64_t ipa, uint64_t pa, bool pins)
{
    const struct rtt_entry entry = {
        .hipas = HIPAS_ASSIGNED_NS, .pa = pa, .attributes = UNPROTECTED_ATTRIBUTES};
    struct rtt_cursor leaf = leaf_of(tenant, ipa);
    rtt_write(&leaf, entry);
    leaf.table->references += pins;
    granule_unlock(leaf.table);
}

void stage2_unmap_region(const struct tenant *tenant, uint64_t ipa, bool pinned, bool invalidates)
{
    struct rtt_cursor leaf = leaf_of(tenant, ipa);
    if (!invalidates) /* rtt_write then finds nothing that a TLB could hold. */
        ((uint64_t *)granule_contents(leaf.table))[ipa / GRANULE_SIZE % RTT_ENTRIES] = 0;
    rtt_write(&leaf, (struct rtt_entry){.hipas = HIPAS_UNASSIGNED, .ripas = RIPAS_DESTROYED});
    leaf.table->references -= pinned;
    granule_unlock(leaf.table);
}

/* The tables themselves are searched, since folding and destroying them would outdate a count. */
static bool shares(const struct tenant *tenant, uint64_t pa)
{
    bool found = false;
    for (uint64_t ipa = rtt_protected_size(&tenant->tree), end = 2 * ipa; !found && ipa < end;) {
        struct rtt_cursor cursor = leaf_of(tenant, ipa);
        do {
            struct rtt_entry entry = rtt_read(&cursor);
            if (entry.hipas == HIPAS_TABLE)
                break;
            if (entry.hipas == HIPAS_ASSIGNED_NS)
                found |= pa - entry.pa < rtt_entry_size(cursor.level);
        } while (rtt_advance(&cursor) && cursor.ipa < end);
        granule_unlock(cursor.table);
        ipa = cursor.ipa;
    }
    return found;
}

bool stage2_is_shared(uint64_t pa)
{
    for (unsigned vmid = 0; vmid < VMID_COUNT; vmid++)
        if (tenant_with(vmid) && shares(tenant_with(vmid), pa))
            return true;
    return false;
}
