/* Commands that add, remove, fold and inspect translation tables. */
#include "rmm/realm.h"
#include "rmm/rmi.h"
#include "rmm/version.h"

/* level_bound, ipa_align, ipa_bound */
static bool names_entry(const struct rtt_tree *tree, uint64_t ipa, int64_t level)
{
    return level >= tree->root_level && level <= RTT_PAGE_LEVEL &&
           ipa % rtt_entry_size((int)level) == 0 && ipa < rtt_ipa_size(tree);
}

/* The same for a table at `level`, which is named by the entry above it. */
static bool names_table(const struct rtt_tree *tree, uint64_t ipa, int64_t level)
{
    return level > tree->root_level && level <= RTT_PAGE_LEVEL && names_entry(tree, ipa, level - 1);
}

static uint64_t link_table(const struct rtt_cursor *parent, struct granule *table, int level)
{
    struct rtt_entry entry = rtt_read(parent);
    if (parent->level != level - 1 || entry.hipas == HIPAS_TABLE) /* rtt_walk, rtte_state */
        return rmi_error_rtt(parent->level);
    uint64_t status = version_admit(parent, 1);
    if (status != RMI_SUCCESS)
        return status;

    rtt_fill_child(table, level, entry);
    table->state = GRANULE_RTT;
    rtt_write(parent, (struct rtt_entry){.hipas = HIPAS_TABLE, .pa = granule_address(table)});
    return RMI_SUCCESS;
}

uint64_t rmi_rtt_create(uint64_t rd_pa, uint64_t rtt_pa, uint64_t ipa, int64_t level)
{
    struct claim claims[] = {{.pa = rd_pa, .state = GRANULE_RD},
                             {.pa = rtt_pa, .state = GRANULE_DELEGATED}};
    if (!granule_claim_all(claims, 2))
        return RMI_ERROR_INPUT;
    struct granule *rd = claims[0].granule, *table = claims[1].granule;
    if (!names_table(&realm_of(rd)->tree, ipa, level)) {
        granule_unlock_all(claims, 2);
        return RMI_ERROR_INPUT;
    }

    struct rtt_cursor parent = realm_unlock_and_walk(rd, ipa, (int)level - 1);
    uint64_t status = link_table(&parent, table, (int)level);
    granule_unlock(parent.table);
    granule_unlock(table);
    return status;
}

static uint64_t unlink_table(const struct rtt_cursor *parent, int level, bool protected,
                             uint64_t *rtt_pa)
{
    struct rtt_entry entry = rtt_read(parent);
    if (parent->level != level - 1 || entry.hipas != HIPAS_TABLE) /* rtt_walk, rtte_state */
        return rmi_error_rtt(parent->level);

    struct granule *table = granule_lock(entry.pa, GRANULE_RTT);
    bool is_live = table->references != 0; /* rtt_live */
    uint64_t status = is_live ? rmi_error_rtt(level) : version_admit(parent, 1);
    if (status != RMI_SUCCESS) {
        granule_unlock(table);
        return status;
    }

    /* The table's RIPAS values are lost, and the Realm must be able to tell. */
    const struct rtt_entry destroyed = {.hipas = HIPAS_UNASSIGNED, .ripas = RIPAS_DESTROYED};
    const struct rtt_entry unmapped = {.hipas = HIPAS_UNASSIGNED_NS};
    rtt_write(parent, protected ? destroyed : unmapped);
    granule_retire(table);
    *rtt_pa = entry.pa;
    return RMI_SUCCESS;
}

uint64_t rmi_rtt_destroy(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t *rtt_pa,
                         uint64_t *top)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    const struct rtt_tree tree = realm_of(rd)->tree;
    if (!names_table(&tree, ipa, level)) {
        granule_unlock(rd);
        return RMI_ERROR_INPUT;
    }

    struct rtt_cursor parent = realm_unlock_and_walk(rd, ipa, (int)level - 1);
    uint64_t status = unlink_table(&parent, (int)level, rtt_is_protected(&tree, ipa), rtt_pa);
    *top = rtt_next_live(parent, ipa);
    granule_unlock(parent.table);
    return status;
}

static uint64_t fold_table(const struct rtt_cursor *parent, int level, uint64_t *rtt_pa)
{
    struct rtt_entry link = rtt_read(parent);
    if (parent->level != level - 1 || link.hipas != HIPAS_TABLE) /* rtt_walk, rtte_state */
        return rmi_error_rtt(parent->level);

    struct granule *child = granule_lock(link.pa, GRANULE_RTT);
    struct rtt_entry leaf;
    bool is_homogeneous = rtt_summarize(child, level, &leaf); /* rtte_homo */
    uint64_t status = is_homogeneous ? version_admit(parent, 1) : rmi_error_rtt(level);
    if (status != RMI_SUCCESS) {
        granule_unlock(child);
        return status;
    }

    rtt_write(parent, leaf);
    child->references = 0; /* Its data granules now belong to the block. */
    granule_retire(child);
    *rtt_pa = link.pa;
    return RMI_SUCCESS;
}

uint64_t rmi_rtt_fold(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t *rtt_pa)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    if (!names_table(&realm_of(rd)->tree, ipa, level)) {
        granule_unlock(rd);
        return RMI_ERROR_INPUT;
    }

    struct rtt_cursor parent = realm_unlock_and_walk(rd, ipa, (int)level - 1);
    uint64_t status = fold_table(&parent, (int)level, rtt_pa);
    granule_unlock(parent.table);
    return status;
}

uint64_t rmi_rtt_read_entry(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t results[4])
{
    static const uint64_t states[] = {
        [HIPAS_UNASSIGNED] = RMI_UNASSIGNED,
        [HIPAS_ASSIGNED] = RMI_ASSIGNED,
        [HIPAS_UNASSIGNED_NS] = RMI_UNASSIGNED,
        [HIPAS_TABLE] = RMI_TABLE,
        [HIPAS_ASSIGNED_NS] = RMI_ASSIGNED,
        [HIPAS_ASSIGNED_DEV] = RMI_ASSIGNED_DEV,
    };
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    if (!names_entry(&realm_of(rd)->tree, ipa, level)) {
        granule_unlock(rd);
        return RMI_ERROR_INPUT;
    }

    struct rtt_cursor cursor = realm_unlock_and_walk(rd, ipa, (int)level);
    struct rtt_entry entry = rtt_read(&cursor);
    granule_unlock(cursor.table);
    results[0] = (uint64_t)cursor.level;
    results[1] = states[entry.hipas];
    results[2] = entry.pa | entry.attributes;
    results[3] = entry.ripas;
    return RMI_SUCCESS;
}
