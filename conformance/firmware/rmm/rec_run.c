/* Runs a REC until it needs the Host. */
#include "rmm/abort.h"
#include "rmm/design.h"
#include "rmm/processor.h"
#include "rmm/rsi.h"
#include "rmm/syndrome.h"

bool rec_takes_entry(const struct rec *rec, const uint64_t *entry)
{
    if (!rec->runnable) /* rec_runnable */
        return false;
    if (entry[ENTRY_FLAGS] & ENTRY_FLAG_EMULATED_MMIO && !rec->abort.may_emulate) /* rec_mmio */
        return false;
    return rec->psci_request.function == 0; /* rec_psci */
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

void rec_run(struct rec *rec, const uint64_t *entry, uint64_t *exit)
{
    abort_complete(rec, entry);
    rsi_complete_call(rec, entry);
    processor_enter(&rec->context, entry);
    design_enter(rec);
    if (rsi_complete_host_call(rec, entry, exit) == TO_REALM)
        while (handle_trap(rec, platform_run_realm(&rec->context), exit) == TO_REALM)
            continue;
    processor_exit(&rec->context, exit);
}
