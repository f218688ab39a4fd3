/* What 2.0 adds to 1.0's commands on tables, and what mapping and unmapping have in common. */
#include "rmm/rmi.h"
#include "rmm/version.h"
#include "rmm2/commands.h"

struct ripas_change version_initial_change(struct realm *realm)
{
    (void)realm;
    return (struct ripas_change){
        .ripas = RIPAS_RAM,
        .may_change_assigned = true,
        .may_change_destroyed = true,
    };
}

uint64_t rmi2_rtt_create(uint64_t rd_pa, uint64_t rtt_pa, uint64_t ipa, int64_t level)
{
    uint64_t status = mark_granule(rtt_pa, GRANULE_DELEGATED);
    return status != RMI_SUCCESS ? status : rmi_rtt_create(rd_pa, rtt_pa, ipa, level);
}

uint64_t rmi2_rtt_set_ripas(uint64_t rd_pa, uint64_t rec_pa, uint64_t base, uint64_t top,
                            uint64_t *reached)
{
    uint64_t status = mark_granule(rec_pa, GRANULE_REC);
    return status != RMI_SUCCESS ? status : rmi_rtt_set_ripas(rd_pa, rec_pa, base, top, reached);
}

uint64_t rmi_rtt_data_map_init(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa, uint64_t source_pa,
                               uint64_t flags)
{
    uint64_t status = mark_granule(data_pa, GRANULE_DELEGATED);
    if (status != RMI_SUCCESS)
        return status;
    const uint64_t *contents = operation_input(source_pa);
    if (!contents || flags > RMI_MEASURE_CONTENT)
        return RMI_ERROR_INPUT;
    return rmi_data_add(rd_pa, data_pa, ipa, contents, flags);
}

bool range_walk(struct range_call *call, struct rtt_cursor *first)
{
    const struct granule *rd = granule_in_state(call->rd_pa, GRANULE_RD);
    if (!rd || call->base % GRANULE_SIZE != 0 || call->top % GRANULE_SIZE != 0)
        return false;
    const struct rtt_tree *tree = &realm_of(rd)->tree;
    if (call->top > rtt_ipa_size(tree))
        call->top = rtt_ipa_size(tree);
    if (call->top <= call->base) /* size_valid */
        return false;
    if (call->protected ? call->top > rtt_protected_size(tree) : rtt_is_protected(tree, call->base))
        return false; /* ipa_bound */
    *first = rtt_walk(tree, call->base, RTT_PAGE_LEVEL);
    return true;
}

bool range_covers(const struct range_call *call, const struct rtt_cursor *cursor)
{
    return cursor->ipa >= call->base && cursor->ipa + rtt_entry_size(cursor->level) <= call->top;
}
