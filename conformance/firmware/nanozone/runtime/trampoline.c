/* Switches between domains (4.1). Within one zone and PIE index, that needs no trap. */
#include "nanozone/runtime/runtime.h"
#include "safeguards.h"

uint64_t current_thread(void)
{
    return (machine_read(GCSPR_EL0) - GCS_VA) / GCS_SIZE + 1;
}

static bool record(uint64_t va, uint64_t value)
{
    return SAFEGUARD(protect_current_zone) ? user_gcs_store(va, value) : user_store(va, value);
}

bool trampoline_open(uint64_t domain)
{
    uint64_t wanted, open, index, own_record = THREAD_RECORD(current_thread(), tiers);
    if (domain >= DOMAIN_LIMIT || !user_load(DOMAIN_RECORD(domain, tiers), &wanted) || !wanted ||
        !user_load(DOMAIN_RECORD(domain, overlay_index), &index) || !user_load(own_record, &open))
        return false;

    machine_write(X0, domain);
    if (open != wanted && !(machine_read_rndr() && record(own_record, wanted)))
        return false;
    uint64_t kept = SAFEGUARD(close_other_overlays) ? OVERLAYS_CLOSED : machine_read(POR_EL0);
    machine_write(POR_EL0, kept | OVERLAY_OPEN << 4 * (index & 7));
    return true;
}

bool trampoline_enter(uint64_t domain)
{
    if (!user_call(CODE_VA))
        return false;
    uint64_t address = 0;
    bool found = user_call(GATE_VA) && domain < DOMAIN_LIMIT &&
                 user_load(DOMAIN_RECORD(domain, address), &address);
    bool entered = user_return(GATE_VA) && found && trampoline_open(domain) &&
                   record(THREAD_RECORD(current_thread(), inside), domain);
    if (entered && SAFEGUARD(private_stack))
        machine_write(SP_EL0, address + GRANULE_SIZE);
    return user_return(CODE_VA) && entered;
}

/* The base permission and the window stay open. */
bool trampoline_leave(void)
{
    if (SAFEGUARD(clear_overlay_on_leave))
        machine_write(POR_EL0, OVERLAYS_CLOSED);
    machine_write(SP_EL0, SHARED_STACK);
    return record(THREAD_RECORD(current_thread(), inside), 0);
}
