#include "rmm/rsi.h"

/* A call may change x0..x3, and preserves the rest. */
static enum destination answer(struct rec *rec, uint64_t status, uint64_t x1, uint64_t x2)
{
    rec->context.x[0] = status;
    rec->context.x[1] = x1;
    rec->context.x[2] = x2;
    rec->context.x[3] = 0;
    rec->context.pc += INSTRUCTION_SIZE;
    return TO_REALM;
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

enum destination rsi_handle_call(struct rec *rec, uint64_t *exit)
{
    switch ((uint32_t)rec->context.x[0]) {
    case RSI_IPA_STATE_SET:
        return rsi_ipa_state_set(rec, exit);
    default:
        return answer(rec, SMC_UNKNOWN, 0, 0);
    }
}

void rsi_complete_call(struct rec *rec, const uint64_t *entry)
{
    if (rec->ripas_request.top != 0)
        complete_ipa_state_set(rec, entry[ENTRY_FLAGS] & ENTRY_FLAG_REJECT_RIPAS);
}
