/* Commands that create, destroy and run a REC. */
#include "rmm/design.h"
#include "rmm/processor.h"
#include "rmm/realm.h"
#include "rmm2/commands.h"
#include "rmm2/devices/consent.h"

uint64_t rmi2_rec_create(uint64_t rd_pa, uint64_t rec_pa, uint64_t params_pa)
{
    uint64_t status = mark_granule(rec_pa, GRANULE_DELEGATED);
    if (status != RMI_SUCCESS)
        return status;
    const uint64_t *params = operation_input(params_pa);
    struct granule *rd = granule_in_state(rd_pa, GRANULE_RD);
    if (!params || !rd)
        return RMI_ERROR_INPUT;
    status = rec_check_creation(rd, params);
    if (status != RMI_SUCCESS)
        return status;
    if (operation_transfers((struct need){.owner = rec_pa, .count = REC_DONATION}))
        return RMI_INCOMPLETE;
    rec_initialize(rd, granule_at(rec_pa), params);
    *device_call_of(rec_of(granule_at(rec_pa))) = (struct device_call){0};
    return RMI_SUCCESS;
}

uint64_t rmi2_rec_destroy(uint64_t rec_pa)
{
    uint64_t status = mark_granule(rec_pa, GRANULE_REC);
    if (status != RMI_SUCCESS)
        return status;
    struct granule *granule = granule_at(rec_pa);
    if (rec_is_running(granule)) /* rec_state */
        return RMI_ERROR_REC;
    if (operation_transfers((struct need){.owner = rec_pa}))
        return RMI_INCOMPLETE;
    rec_of(granule)->rd->references--;
    granule->state = GRANULE_DELEGATED;
    return RMI_SUCCESS;
}

uint64_t rmi2_rec_enter(uint64_t rec_pa, uint64_t run_pa)
{
    uint64_t entry[ENTRY_WORDS], exit[EXIT_WORDS] = {0};
    struct granule *granule = granule_in_state(rec_pa, GRANULE_REC);
    if (!granule || !design_read_entry(run_pa, entry))
        return RMI_ERROR_INPUT;
    struct rec *rec = rec_of(granule);
    if (realm_of(rec->rd)->state != REALM_ACTIVE) /* realm_state */
        return RMI_ERROR_REALM;
    if (rec_is_running(granule) || !rec_takes_entry(rec, entry))
        return RMI_ERROR_REC;

    if (device_call_resume(rec, entry, exit) == TO_HOST) {
        processor_exit(&rec->context, exit);
    } else {
        granule->references++;
        platform_unlock(&host_lock);
        rec_run(rec, entry, exit);
        platform_lock(&host_lock);
        granule->references--;
    }

    /* The run page may have left the Non-secure address space meanwhile. */
    return design_write_exit(run_pa, exit) ? RMI_SUCCESS : RMI_ERROR_INPUT;
}
