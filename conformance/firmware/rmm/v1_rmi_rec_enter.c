/* The command that runs a REC. */
#include "rmm/design.h"
#include "rmm/gic.h"
#include "rmm/realm.h"
#include "rmm/rmi.h"

static uint64_t check_entry(const struct rec *rec, const uint64_t *entry)
{
    if (realm_of(rec->rd)->state == REALM_NEW) /* realm_new */
        return RMI_ERROR_REALM;
    if (realm_of(rec->rd)->state == REALM_SYSTEM_OFF) /* system_off */
        return RMI_ERROR_REALM_OFF;
    if (!rec_takes_entry(rec, entry))
        return RMI_ERROR_REC;
    if (!gic_entry_is_valid(entry)) /* rec_gicv3 */
        return RMI_ERROR_REC;
    return RMI_SUCCESS;
}

static uint64_t run(struct rec *rec, const uint64_t *entry, uint64_t run_pa)
{
    uint64_t exit[EXIT_WORDS] = {0};
    gic_enter(&rec->context, entry);
    rec_run(rec, entry, exit);
    gic_exit(&rec->context, exit);

    /* The run page may have left the Non-secure address space meanwhile. */
    return design_write_exit(run_pa, exit) ? RMI_SUCCESS : RMI_ERROR_INPUT;
}

uint64_t rmi_rec_enter(uint64_t rec_pa, uint64_t run_pa)
{
    uint64_t entry[ENTRY_WORDS];
    if (!design_read_entry(run_pa, entry))
        return RMI_ERROR_INPUT;
    struct granule *granule = granule_claim(rec_pa, GRANULE_REC);
    if (!granule)
        return RMI_ERROR_INPUT;

    /* Checked under the lock, so that a refused entry never makes the REC look as if it ran. */
    struct rec *rec = rec_of(granule);
    uint64_t status = rec_is_running(granule) ? RMI_ERROR_REC : check_entry(rec, entry);
    if (status != RMI_SUCCESS) {
        granule_unlock(granule);
        return status;
    }

    granule->references++;
    granule_unlock(granule);
    status = run(rec, entry, run_pa);
    granule->references--;
    return status;
}
