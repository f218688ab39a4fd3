#include "rmm/psci.h"

#include "rmm/realm.h"
#include "rmm/rsi.h"

static bool is_implemented(uint32_t function)
{
    switch (function) {
    case PSCI_VERSION:
    case PSCI_CPU_SUSPEND:
    case PSCI_CPU_SUSPEND | SMC_64:
    case PSCI_CPU_OFF:
    case PSCI_CPU_ON:
    case PSCI_CPU_ON | SMC_64:
    case PSCI_AFFINITY_INFO:
    case PSCI_AFFINITY_INFO | SMC_64:
    case PSCI_SYSTEM_OFF:
    case PSCI_SYSTEM_RESET:
    case PSCI_FEATURES:
        return true;
    default:
        return false;
    }
}

/* The Host learns which call it was, but no entry point, context or power state. */
static enum destination tell_host(uint32_t function, uint64_t *exit)
{
    exit[EXIT_REASON] = EXIT_PSCI;
    exit[EXIT_GPRS] = function;
    return TO_HOST;
}

/* Only the Host knows which granule holds the target, so the call waits for PSCI_COMPLETE. */
static enum destination ask_host(struct rec *rec, struct psci_request request, uint64_t *exit)
{
    rec->psci_request = request;
    exit[EXIT_GPRS + 1] = request.mpidr;
    return tell_host(request.function, exit);
}

/* Destroyed RECs count too. An active Realm gains no REC, so this needs no RD lock. */
static bool names_rec(const struct rec *caller, uint64_t mpidr)
{
    uint64_t index = mpidr >> 8 << 4 | (mpidr & 0xf);
    return mpidr_of(index) == mpidr && index < realm_of(caller->rd)->next_rec_index;
}

static enum destination psci_cpu_on(struct rec *rec, uint32_t function, uint64_t *exit)
{
    const uint64_t *x = rec->context.x;
    const struct psci_request request = {
        .function = function,
        .mpidr = x[1],
        .entry_point = x[2],
        .context_id = x[3],
    };
    if (!rtt_is_protected(&rec->tree, request.entry_point)) /* entry */
        return answer_plainly(rec, PSCI_INVALID_ADDRESS);
    if (!names_rec(rec, request.mpidr)) /* mpidr */
        return answer_plainly(rec, PSCI_INVALID_PARAMS);
    if (request.mpidr == rec->mpidr) /* runnable */
        return answer_plainly(rec, PSCI_ALREADY_ON);
    return ask_host(rec, request, exit);
}

static enum destination psci_affinity_info(struct rec *rec, uint32_t function, uint64_t *exit)
{
    uint64_t mpidr = rec->context.x[1], lowest_level = rec->context.x[2];
    if (lowest_level != 0 || !names_rec(rec, mpidr)) /* target_bound, target_match */
        return answer_plainly(rec, PSCI_INVALID_PARAMS);
    if (mpidr == rec->mpidr)
        return answer_plainly(rec, PSCI_AFFINITY_ON);
    return ask_host(rec, (struct psci_request){.function = function, .mpidr = mpidr}, exit);
}

enum destination psci_handle_call(struct rec *rec, uint64_t *exit)
{
    uint32_t function = FUNCTION_ID(rec->context.x[0]);
    if (!is_implemented(function))
        return answer_plainly(rec, SMC_UNKNOWN);

    switch (function & ~SMC_64) {
    case PSCI_VERSION:
        return answer_plainly(rec, PSCI_VERSION_NUMBER);
    case PSCI_FEATURES:
        if (!is_implemented((uint32_t)rec->context.x[1]))
            return answer_plainly(rec, PSCI_NOT_SUPPORTED);
        return answer_plainly(rec, PSCI_SUCCESS);
    case PSCI_CPU_ON:
        return psci_cpu_on(rec, function, exit);
    case PSCI_AFFINITY_INFO:
        return psci_affinity_info(rec, function, exit);
    case PSCI_CPU_SUSPEND:
        answer_plainly(rec, PSCI_SUCCESS); /* The next entry is the wake-up. */
        return tell_host(function, exit);
    case PSCI_CPU_OFF:
        rec->runnable = false;
        answer_plainly(rec, PSCI_SUCCESS);
        return tell_host(function, exit);
    default: /* SYSTEM_OFF and SYSTEM_RESET. RECs that are running go on until their next exit. */
        realm_lock(rec->rd)->state = REALM_SYSTEM_OFF;
        granule_unlock(rec->rd);
        return tell_host(function, exit);
    }
}
