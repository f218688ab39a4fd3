/* L2 and L3 switches, which the trampoline asks for by reading RNDR (4.1 and 4.3). */
#include "nanozone/monitor/gpts.h"
#include "nanozone/monitor/state.h"
#include "safeguards.h"

/* A nibble of PIRE0_EL1. Overlays apply to the first of each pair, and not to the second. */
static uint64_t open_base(void)
{
    if (SAFEGUARD(no_writable_code))
        return SAFEGUARD(overlay_applies) ? 0x5 : 0xc;
    return SAFEGUARD(overlay_applies) ? 0x7 : 0xe;
}

static void switch_base(unsigned index)
{
    uint64_t old = machine_read(PIRE0_EL1);
    uint64_t new = (SAFEGUARD(close_old_base) ? FIXED_BASES : old) | open_base() << 4 * index;
    machine_write(PIRE0_EL1, new);
    /* Unlike overlays, base permissions are cached with a translation. */
    if (new != old && SAFEGUARD(invalidate_on_l2_switch))
        machine_invalidate_stage1(THIS_CORE);
}

static void switch_window(uint64_t window)
{
    if (window == current_window())
        return;
    load_window(window);
    if (SAFEGUARD(invalidate_on_l3_switch))
        machine_invalidate_gpt(THIS_CORE);
}

bool monitor_switch(void)
{
    const struct domain *domain = domain_numbered(machine_read(X0));
    if (!domain || (SAFEGUARD(check_gpt_base_on_trap) && !table_is_loaded(PROC_GPT)))
        return false;
    switch_base(base_index_of(domain->slot));
    switch_window(window_over(process.zones[domain->zone].memory.base));
    return true;
}
