/* Dispatches the Realm's calls that both versions have, and answers those about RIPAS. */
#include "rmm/rsi.h"

#include "rmm/psci.h"

/* Like the Host's range commands, this stays within one table. */
static enum destination rsi_ipa_state_get(struct rec *rec)
{
    uint64_t start = rec->context.x[1], end = rec->context.x[2];

    /* base_align, end_align, size_valid, rgn_bound */
    if (start % GRANULE_SIZE != 0 || end % GRANULE_SIZE != 0 || end <= start ||
        end > rtt_protected_size(&rec->tree))
        return answer(rec, RSI_ERROR_INPUT, 0, 0);

    struct rtt_cursor cursor = rtt_walk(&rec->tree, start, RTT_PAGE_LEVEL);
    enum ripas first = rtt_read(&cursor).ripas;
    while (rtt_advance(&cursor) && cursor.ipa < end) {
        struct rtt_entry entry = rtt_read(&cursor);
        if (entry.hipas == HIPAS_TABLE || entry.ripas != first)
            break;
    }
    granule_unlock(cursor.table);
    return answer(rec, RSI_SUCCESS, cursor.ipa < end ? cursor.ipa : end, first);
}

static enum destination rsi_ipa_state_set(struct rec *rec, uint64_t *exit)
{
    const uint64_t *x = rec->context.x;
    uint64_t base = x[1], top = x[2], ripas = x[3], flags = x[4];

    /* base_align, top_align, size_valid, rgn_bound, ripas_valid */
    if (base % GRANULE_SIZE != 0 || top % GRANULE_SIZE != 0 || top <= base ||
        top > rtt_protected_size(&rec->tree) || ripas > RIPAS_RAM)
        return answer(rec, RSI_ERROR_INPUT, 0, 0);

    rec->ripas_request = (struct ripas_request){
        .next = base,
        .top = top,
        .ripas = (enum ripas)ripas,
        .may_change_destroyed = flags & RSI_CHANGE_DESTROYED,
    };
    exit[EXIT_REASON] = EXIT_RIPAS_CHANGE;
    exit[EXIT_RIPAS_BASE] = base;
    exit[EXIT_RIPAS_TOP] = top;
    exit[EXIT_RIPAS_VALUE] = ripas;
    return TO_HOST;
}

static void complete_ipa_state_set(struct rec *rec, bool host_rejects)
{
    /* The Host may decline to provide memory, but not to take it back. */
    const struct ripas_request *request = &rec->ripas_request;
    bool rejected = host_rejects && request->ripas == RIPAS_RAM && request->next != request->top;
    answer(rec, RSI_SUCCESS, request->next, rejected ? RSI_REJECT : RSI_ACCEPT);
    rec->ripas_request = (struct ripas_request){0};
}

enum destination rsi_handle_common_call(struct rec *rec, uint64_t *exit)
{
    switch (FUNCTION_ID(rec->context.x[0])) {
    case RSI_FEATURES:
        return answer(rec, RSI_SUCCESS, 0, 0);
    case RSI_MEASUREMENT_READ:
        return rsi_measurement_read(rec);
    case RSI_MEASUREMENT_EXTEND:
        return rsi_measurement_extend(rec);
    case RSI_ATTESTATION_TOKEN_INIT:
        return rsi_token_init(rec);
    case RSI_ATTESTATION_TOKEN_CONTINUE:
        return rsi_token_continue(rec, exit);
    case RSI_REALM_CONFIG:
        return rsi_realm_config(rec, exit);
    case RSI_IPA_STATE_SET:
        return rsi_ipa_state_set(rec, exit);
    case RSI_IPA_STATE_GET:
        return rsi_ipa_state_get(rec);
    case RSI_HOST_CALL:
        return rsi_host_call(rec, exit);
    default:
        return psci_handle_call(rec, exit);
    }
}

void rsi_complete_call(struct rec *rec, const uint64_t *entry)
{
    if (rec->ripas_request.top != 0)
        complete_ipa_state_set(rec, entry[ENTRY_FLAGS] & ENTRY_FLAG_REJECT_RIPAS);
}
