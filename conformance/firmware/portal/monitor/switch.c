/* Which GPT a core has (4.3): the P-GPT while a Realm may run on it, and otherwise the N-GPT. */
#include "portal/monitor/gpts.h"
#include "portal/monitor/portal_monitor.h"
#include "portal/rmm/portal_rmm.h"
#include "safeguards.h"

static void switch_to(uint64_t table)
{
    gpt_load(table);
    /* Cached entries are not tagged with the table that they came from. */
    if (SAFEGUARD(invalidate_on_switch))
        platform_invalidate_local_gpt();
}

void monitor_boot_core(void)
{
    gpt_load(NORMAL_GPT);
    platform_invalidate_local_gpt();
}

void monitor_forward_call(uint64_t x[GENERAL_REGISTERS])
{
    /* The RMM resets the SMMU as it attaches it. Other calls must fault on a buffer in a region. */
    bool enters = (uint32_t)x[0] == RMI_REC_ENTER, attaches = (uint32_t)x[0] == RMI_ATTACH_DEV;
    if (enters || attaches)
        switch_to(PORTAL_GPT);
    portal_handle_call(x);
    if (attaches || (enters && SAFEGUARD(normal_gpt_on_exit)))
        switch_to(NORMAL_GPT);
}

void monitor_enter_secure_world(void)
{
    if (SAFEGUARD(normal_gpt_for_secure_world))
        switch_to(NORMAL_GPT);
}

void monitor_resume_realm(void)
{
    switch_to(PORTAL_GPT);
}
