/* The command that finishes a Realm's CPU_ON or AFFINITY_INFO by naming the target's granule. */
#include "rmm/processor.h"
#include "rmm/rmi.h"
#include "rmm/rsi.h"

/* A running REC's flags belong to its CPU, and must not be read. */
static bool is_on(const struct granule *granule)
{
    return rec_is_running(granule) || rec_of(granule)->runnable;
}

/* The Host may decline to start a CPU, but may not pass off one that is on as declined. */
static bool status_is_permitted(uint64_t status, bool cpu_on, bool target_is_on)
{
    return status == PSCI_SUCCESS || (status == PSCI_DENIED && cpu_on && !target_is_on);
}

static uint64_t start_rec(struct rec *target, const struct psci_request *request)
{
    processor_reset(target, request->entry_point);
    target->context.x[0] = request->context_id;
    target->runnable = true;
    return PSCI_SUCCESS;
}

static uint64_t complete_request(const struct granule *calling_granule,
                                 const struct granule *target_granule, uint64_t status)
{
    struct rec *caller = rec_of(calling_granule), *target = rec_of(target_granule);
    const struct psci_request *request = &caller->psci_request;
    if (rec_is_running(calling_granule) || request->function == 0) /* pending */
        return RMI_ERROR_INPUT;
    if (target->rd != caller->rd) /* owner */
        return RMI_ERROR_INPUT;
    if (target->mpidr != request->mpidr) /* target */
        return RMI_ERROR_INPUT;
    bool cpu_on = (request->function & ~SMC_64) == PSCI_CPU_ON;
    bool target_is_on = is_on(target_granule);
    if (!status_is_permitted(status, cpu_on, target_is_on)) /* status */
        return RMI_ERROR_INPUT;

    uint64_t result;
    if (!cpu_on)
        result = target_is_on ? PSCI_AFFINITY_ON : PSCI_AFFINITY_OFF;
    else if (target_is_on)
        result = PSCI_ALREADY_ON;
    else
        result = status == PSCI_DENIED ? PSCI_DENIED : start_rec(target, request);
    answer_plainly(caller, result);
    caller->psci_request = (struct psci_request){0};
    return RMI_SUCCESS;
}

uint64_t rmi_psci_complete(uint64_t calling_pa, uint64_t target_pa, uint64_t psci_status)
{
    struct claim claims[] = {{.pa = calling_pa, .state = GRANULE_REC},
                             {.pa = target_pa, .state = GRANULE_REC}};
    if (!granule_claim_all(claims, 2)) /* alias, calling_*, target_* */
        return RMI_ERROR_INPUT;
    uint64_t status = complete_request(claims[0].granule, claims[1].granule, psci_status);
    granule_unlock_all(claims, 2);
    return status;
}
