/* The command that runs a REC. */
#include "rmm/abort.h"
#include "rmm/design.h"
#include "rmm/gic.h"
#include "rmm/processor.h"
#include "rmm/realm.h"
#include "rmm/rmi.h"
#include "rmm/rsi.h"
#include "rmm/syndrome.h"

static uint64_t check_entry(const struct rec *rec, const uint64_t *entry)
{
    if (realm_of(rec->rd)->state == REALM_NEW) /* realm_new */
        return RMI_ERROR_REALM;
    if (realm_of(rec->rd)->state == REALM_SYSTEM_OFF) /* system_off */
        return RMI_ERROR_REALM_OFF;
    if (!rec->runnable) /* rec_runnable */
        return RMI_ERROR_REC;
    if (entry[ENTRY_FLAGS] & ENTRY_FLAG_EMULATED_MMIO && !rec->abort.may_emulate) /* rec_mmio */
        return RMI_ERROR_REC;
    if (rec->psci_request.function != 0) /* rec_psci */
        return RMI_ERROR_REC;
    if (!gic_entry_is_valid(entry)) /* rec_gicv3 */
        return RMI_ERROR_REC;
    return RMI_SUCCESS;
}

static enum destination handle_trap(struct rec *rec, struct trap trap, uint64_t *exit)
{
    if (trap.irq || trap.fiq) {
        exit[EXIT_REASON] = trap.irq ? EXIT_IRQ : EXIT_FIQ;
        return TO_HOST;
    }
    if (trap.serror)
        return processor_handle_error(trap.esr, exit);
    switch (esr_class(trap.esr)) {
    case ESR_CLASS_WAIT:
        return processor_handle_wait(rec, trap.esr, exit);
    case ESR_CLASS_HVC:
        return processor_handle_hvc(rec);
    case ESR_CLASS_SYSTEM_REGISTER:
        return processor_handle_register(rec, trap.esr, exit);
    case ESR_CLASS_SMC:
        return design_handle_call(rec, exit);
    case ESR_CLASS_INSTRUCTION_ABORT:
    case ESR_CLASS_DATA_ABORT:
        return abort_handle(rec, trap, exit);
    default:
        exit[EXIT_REASON] = EXIT_SYNC; /* The Host learns nothing of what it was. */
        return TO_HOST;
    }
}

static uint64_t run(struct rec *rec, const uint64_t *entry, uint64_t run_pa)
{
    abort_complete(rec, entry);
    rsi_complete_call(rec, entry);
    gic_enter(&rec->context, entry);
    processor_enter(&rec->context, entry);
    design_enter(rec);

    /* Every field that the exit does not define reads as zero. */
    uint64_t exit[EXIT_WORDS] = {0};
    if (rsi_complete_host_call(rec, entry, exit) == TO_REALM)
        while (handle_trap(rec, platform_run_realm(&rec->context), exit) == TO_REALM)
            continue;
    gic_exit(&rec->context, exit);
    processor_exit(&rec->context, exit);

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
