/* The Realm's calls in RMM 1.0. */
#include "rmm/rsi.h"

static enum destination rsi_version(struct rec *rec)
{
    uint64_t status = rec->context.x[1] == INTERFACE_VERSION ? RSI_SUCCESS : RSI_ERROR_INPUT;
    return answer(rec, status, INTERFACE_VERSION, INTERFACE_VERSION);
}

enum destination rsi_handle_call(struct rec *rec, uint64_t *exit)
{
    if (FUNCTION_ID(rec->context.x[0]) == RSI_VERSION)
        return rsi_version(rec);
    return rsi_handle_common_call(rec, exit);
}
