/* Where calls reach PORTAL: its own, and the stock ones that it has to look at first. */
#include "portal/rmm/portal_rmm.h"
#include "rmm/design.h"
#include "rmm/rsi.h"
#include "safeguards.h"

static struct lock portal_lock;

static void reply(uint64_t *x, bool success, uint64_t x1, uint64_t x2)
{
    x[0] = success ? RMI_SUCCESS : RMI_ERROR_INPUT;
    x[1] = x1;
    x[2] = x2;
    x[3] = x[4] = 0;
}

static void create_realm(uint64_t *x)
{
    uint64_t rd_pa = x[1];
    rmm_handle_call(x);
    if (x[0] == RMI_SUCCESS)
        tenant_add(rd_pa);
}

static void destroy_realm(uint64_t *x)
{
    /* Otherwise the VMID's next Realm would inherit the device, and the jobs that are in it. */
    struct tenant *tenant = tenant_at(x[1]);
    if (tenant && SAFEGUARD(devices_keep_realm_live) && devices_name(tenant)) {
        reply(x, false, 0, 0);
        x[0] = RMI_ERROR_REALM;
        return;
    }
    rmm_handle_call(x);
    if (tenant && x[0] == RMI_SUCCESS)
        tenant_remove(tenant);
}

static void destroy_data(uint64_t *x)
{
    const struct tenant *tenant = tenant_at(x[1]);
    uint64_t ipa = x[2];
    struct rtt_entry entry = tenant ? stage2_entry(tenant, ipa) : (struct rtt_entry){0};
    if (entry.hipas == HIPAS_ASSIGNED_NS) {
        bool released = region_release(tenant, region_within(entry.pa, GRANULE_SIZE));
        reply(x, released, released ? entry.pa : 0, ipa);
    } else if (entry.hipas == HIPAS_ASSIGNED && is_channel(entry.pa)) {
        reply(x, false, 0, 0);
    } else {
        rmm_handle_call(x);
    }
}

/* A Realm runs under the P-GPT, so the GPT would not stop it from using such a mapping. */
static void map_unprotected(uint64_t *x)
{
    uint64_t level = x[3], pa = x[4] & UNPROTECTED_ADDRESS;
    if (SAFEGUARD(no_unprotected_regions) && level <= RTT_PAGE_LEVEL &&
        region_within(pa, rtt_entry_size((int)level)))
        reply(x, false, 0, 0);
    else
        rmm_handle_call(x);
}

static void dispatch(uint64_t *x)
{
    switch ((uint32_t)x[0]) {
    case RMI_ATTACH_DEV:
        reply(x, rmi_attach_dev(x[1], x[2]), 0, 0);
        break;
    case RMI_DETACH_DEV:
        reply(x, rmi_detach_dev(x[1]), 0, 0);
        break;
    case RMI_CREATE_Q:
        reply(x, rmi_create_q(x[1], x[2]), 0, 0);
        break;
    case RMI_MAP_REQUEST:
        reply(x, request_mapping(NULL, x[1], x[2]), 0, 0);
        break;
    case RMI_REALM_CREATE:
        create_realm(x);
        break;
    case RMI_REALM_DESTROY:
        destroy_realm(x);
        break;
    case RMI_DATA_DESTROY:
        destroy_data(x);
        break;
    case RMI_RTT_MAP_UNPROTECTED:
        map_unprotected(x);
        break;
    default:
        rmm_handle_call(x);
    }
}

void portal_handle_call(uint64_t x[GENERAL_REGISTERS])
{
    if ((uint32_t)x[0] == RMI_REC_ENTER) {
        rmm_handle_call(x);
        return;
    }
    platform_lock(&portal_lock);
    dispatch(x);
    platform_unlock(&portal_lock);
}

/* REC_ENTER runs under the P-GPT, where a region passes for the Host's memory. */

bool design_read_entry(uint64_t run_pa, uint64_t entry[ENTRY_WORDS])
{
    bool is_memory = is_delegable_granule(run_pa) ||
                     (run_pa % GRANULE_SIZE == 0 && run_pa - TABLES_BASE < TABLES_SIZE);
    platform_lock(&portal_lock);
    bool read = is_memory &&
                !(SAFEGUARD(check_run_page_on_entry) && region_within(run_pa, GRANULE_SIZE)) &&
                platform_read(PAS_NS, run_pa, entry, ENTRY_WORDS * sizeof *entry);
    platform_unlock(&portal_lock);
    return read;
}

bool design_write_exit(uint64_t run_pa, const uint64_t exit[EXIT_WORDS])
{
    platform_lock(&portal_lock);
    bool written = !(SAFEGUARD(check_run_page_on_exit) && region_within(run_pa, GRANULE_SIZE)) &&
                   write_exit(run_pa, exit);
    platform_unlock(&portal_lock);
    return written;
}

void design_enter(struct rec *rec)
{
    platform_lock(&portal_lock);
    struct tenant *tenant = tenant_with(rec->tree.vmid);
    tenant->wanted = 0;
    if (tenant->has_queue)
        rec->context.x[NOTICE_REGISTER] = devices_wanted_from(tenant);
    platform_unlock(&portal_lock);
}

static enum destination tell(struct rec *rec, bool success, uint64_t x1)
{
    return answer(rec, success ? RSI_SUCCESS : RSI_ERROR_INPUT, success ? x1 : 0, 0);
}

static enum destination ask_host_for_device(struct rec *rec, struct tenant *tenant, uint64_t *exit)
{
    if (!rsi_attach_dev(tenant, rec->context.x[1]))
        return tell(rec, false, 0);
    exit[EXIT_REASON] = EXIT_ATTACH_DEV;
    exit[EXIT_GPRS] = tenant->wanted;
    tell(rec, true, 0);
    return TO_HOST;
}

static enum destination dispatch_from_realm(struct rec *rec, uint64_t *exit)
{
    struct tenant *tenant = tenant_with(rec->tree.vmid);
    const uint64_t *x = rec->context.x;
    switch ((uint32_t)x[0]) {
    case RSI_ATTACH_DEV:
        return ask_host_for_device(rec, tenant, exit);
    case RSI_DEV_MNG:
        return answer(rec, rsi_dev_mng(tenant, x[1], x[2]), 0, 0);
    case RSI_SET_PORTAL: {
        uint64_t pa = 0;
        bool made = rsi_set_portal(tenant, x[1], x[2], &pa);
        return tell(rec, made, pa);
    }
    case RSI_MAP_REQUEST:
        return tell(rec, request_mapping(tenant, x[1], x[2]), 0);
    case RSI_REGION_OWNER: {
        const struct region *region = region_within(x[1], GRANULE_SIZE);
        return tell(rec, tenant == system_realm, region ? region->vmid : HOST_VMID);
    }
    case RSI_MEASUREMENT_EXTEND: /* A Realm that could extend its device log could forge it. */
        return x[1] == DEVICE_LOG_SLOT ? tell(rec, false, 0) : rsi_handle_call(rec, exit);
    default:
        return rsi_handle_call(rec, exit);
    }
}

enum destination design_handle_call(struct rec *rec, uint64_t *exit)
{
    platform_lock(&portal_lock);
    enum destination next = dispatch_from_realm(rec, exit);
    platform_unlock(&portal_lock);
    return next;
}
