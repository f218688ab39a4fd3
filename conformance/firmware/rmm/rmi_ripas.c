/* Commands that change the RIPAS of a range. */
#include "rmm/realm.h"
#include "rmm/rec.h"
#include "rmm/rmi.h"
#include "rmm/version.h"

static bool may_change(struct rtt_entry entry, struct ripas_change change)
{
    if (entry.ripas == RIPAS_DESTROYED && !change.may_change_destroyed)
        return false;
    if (entry.hipas == HIPAS_ASSIGNED_DEV) /* ram_invalid */
        return change.ripas == RIPAS_EMPTY;
    return entry.hipas == HIPAS_UNASSIGNED ||
           (entry.hipas == HIPAS_ASSIGNED && change.may_change_assigned);
}

/* The whole entries of one table, up to the first that must be left alone. */
static unsigned count_changes(struct rtt_cursor cursor, uint64_t top, struct ripas_change change)
{
    unsigned count = 0;
    while (cursor.ipa + rtt_entry_size(cursor.level) <= top &&
           may_change(rtt_read(&cursor), change)) {
        count++;
        if (!rtt_advance(&cursor) || !version_has_room(&cursor, count))
            break;
    }
    return count;
}

static void change_entries(struct rtt_cursor *cursor, unsigned count, struct ripas_change change)
{
    for (unsigned i = 0; i < count; i++) {
        struct rtt_entry entry = rtt_read(cursor);
        entry.ripas = change.ripas;
        rtt_write(cursor, entry);
        if (change.measurements)
            measure_ripas(change.measurements, cursor->ipa, rtt_entry_size(cursor->level));
        rtt_advance(cursor);
    }
}

static uint64_t change_range(const struct rtt_tree *tree, uint64_t base, uint64_t top,
                             struct ripas_change change, uint64_t *reached)
{
    struct rtt_cursor cursor = rtt_walk(tree, base, RTT_PAGE_LEVEL);
    /* For a Realm's request, part of an entry is done if the entry has that RIPAS already. */
    bool is_done = change.is_requested && rtt_read(&cursor).ripas == change.ripas;
    unsigned count = cursor.ipa == base || is_done ? count_changes(cursor, top, change) : 0;
    uint64_t status = count == 0 && !is_done /* base_align, rtte_state, no_progress */
                          ? rmi_error_rtt(cursor.level)
                          : version_admit(&cursor, count);
    if (status == RMI_SUCCESS) {
        change_entries(&cursor, count, change);
        *reached = cursor.ipa <= base ? top : cursor.ipa;
    }
    granule_unlock(cursor.table);
    return status;
}

static uint64_t init_ripas(struct realm *realm, uint64_t base, uint64_t top, uint64_t *reached)
{
    /* size_valid, top_bound, top_gran_align */
    if (top <= base || top > rtt_protected_size(&realm->tree) || top % GRANULE_SIZE != 0)
        return RMI_ERROR_INPUT;
    if (realm->state != REALM_NEW) /* realm_state */
        return RMI_ERROR_REALM;
    return change_range(&realm->tree, base, top, version_initial_change(realm), reached);
}

uint64_t rmi_rtt_init_ripas(uint64_t rd_pa, uint64_t base, uint64_t top, uint64_t *reached)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    uint64_t status = init_ripas(realm_of(rd), base, top, reached);
    granule_unlock(rd);
    return status;
}

static uint64_t set_ripas(const struct granule *rd, const struct granule *rec_granule,
                          uint64_t base, uint64_t top, uint64_t *reached)
{
    if (rec_is_running(rec_granule))
        return RMI_ERROR_REC;
    struct rec *rec = rec_of(rec_granule);
    if (rec->rd != rd) /* rec_owner */
        return RMI_ERROR_REC;

    struct ripas_request *request = &rec->ripas_request;
    if (top <= base) /* size_valid */
        return RMI_ERROR_INPUT;
    if (base != request->next || top > request->top) /* base_bound, top_bound */
        return RMI_ERROR_INPUT;
    if (top % GRANULE_SIZE != 0) /* top_gran_align */
        return RMI_ERROR_INPUT;

    const struct ripas_change change = {
        .ripas = request->ripas,
        .is_requested = true,
        .may_change_assigned = true,
        .may_change_destroyed = request->may_change_destroyed,
    };
    uint64_t status = change_range(&realm_of(rd)->tree, base, top, change, reached);
    if (status == RMI_SUCCESS)
        request->next = *reached;
    return status;
}

uint64_t rmi_rtt_set_ripas(uint64_t rd_pa, uint64_t rec_pa, uint64_t base, uint64_t top,
                           uint64_t *reached)
{
    struct claim claims[] = {{.pa = rd_pa, .state = GRANULE_RD},
                             {.pa = rec_pa, .state = GRANULE_REC}};
    if (!granule_claim_all(claims, 2))
        return RMI_ERROR_INPUT;
    uint64_t status = set_ripas(claims[0].granule, claims[1].granule, base, top, reached);
    granule_unlock_all(claims, 2);
    return status;
}
