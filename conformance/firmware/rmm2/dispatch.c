/* Turns the Host's registers into a command of RMM 2.0. */
#include <string.h>

#include "rmm/rmi.h"
#include "rmm2/devices/commands.h"

static struct range_call range_call(const uint64_t *x, bool protected)
{
    return (struct range_call){protected, x[1], x[2], x[3], x[4], x[5], .is_device = false};
}

uint64_t run_command(const uint64_t *x, uint64_t *out)
{
    switch (FUNCTION_ID(x[0])) {
    case RMI_VERSION:
        return rmi2_version(x[1], &out[1], &out[2]);
    case RMI_FEATURES:
        return rmi2_features(x[1], &out[1]);
    case RMI_RMM_CONFIG_GET:
        return rmi_rmm_config_get(x[1]);
    case RMI_RMM_CONFIG_SET:
        return rmi_rmm_config_set(x[1]);
    case RMI_RMM_ACTIVATE:
        return rmi_rmm_activate();
    case RMI_ATTEST_PLAT_TOKEN_REFRESH:
        return rmi_attest_plat_token_refresh();
    case RMI_GRANULE_TRACKING_GET:
        return rmi_granule_tracking_get(x[1], &out[1], &out[2]);
    case RMI_GRANULE_RANGE_DELEGATE:
        return rmi_granule_range_delegate(x[1], x[2], &out[1]);
    case RMI_GRANULE_RANGE_UNDELEGATE:
        return rmi_granule_range_undelegate(x[1], x[2], &out[1]);
    case RMI_REALM_CREATE:
        return rmi2_realm_create(x[1], x[2]);
    case RMI_REALM_ACTIVATE:
        return rmi_realm_activate(x[1]);
    case RMI_REALM_TERMINATE:
        return rmi_realm_terminate(x[1]);
    case RMI_REALM_DESTROY:
        return rmi2_realm_destroy(x[1]);
    case RMI_REC_CREATE:
        return rmi2_rec_create(x[1], x[2], x[3]);
    case RMI_REC_DESTROY:
        return rmi2_rec_destroy(x[1]);
    case RMI_REC_ENTER:
        return rmi2_rec_enter(x[1], x[2]);
    case RMI_PSCI_COMPLETE:
        return rmi_psci_complete(x[1], x[2], x[3]);
    case RMI_RTT_CREATE:
        return rmi2_rtt_create(x[1], x[2], x[3], (int64_t)x[4]);
    case RMI_RTT_DESTROY:
        return rmi_rtt_destroy(x[1], x[2], (int64_t)x[3], &out[1], &out[2]);
    case RMI_RTT_FOLD:
        return rmi_rtt_fold(x[1], x[2], (int64_t)x[3], &out[1]);
    case RMI_RTT_READ_ENTRY:
        return rmi_rtt_read_entry(x[1], x[2], (int64_t)x[3], &out[1]);
    case RMI_RTT_INIT_RIPAS:
        return rmi_rtt_init_ripas(x[1], x[2], x[3], &out[1]);
    case RMI_RTT_SET_RIPAS:
        return rmi2_rtt_set_ripas(x[1], x[2], x[3], x[4], &out[1]);
    case RMI_RTT_DATA_MAP_INIT:
        return rmi_rtt_data_map_init(x[1], x[2], x[3], x[4], x[5]);
    case RMI_RTT_DATA_MAP:
        return rmi_rtt_map(range_call(x, true), &out[1]);
    case RMI_RTT_DATA_UNMAP:
        return rmi_rtt_unmap(range_call(x, true), out);
    case RMI_RTT_UNPROT_MAP:
        return rmi_rtt_map(range_call(x, false), &out[1]);
    case RMI_RTT_UNPROT_UNMAP:
        return rmi_rtt_unmap(range_call(x, false), out);
    default:
        return run_device_command(x, out);
    }
}

static uint64_t handle_call(const uint64_t *x, uint64_t *out)
{
    switch (FUNCTION_ID(x[0])) {
    case RMI_OP_CONTINUE:
        return rmi_op_continue(x[1], x[2], out);
    case RMI_OP_CANCEL:
        return rmi_op_cancel(x[1], out);
    case RMI_OP_MEM_DONATE:
        return rmi_op_mem_donate(x[1], x[2], x[3], out);
    case RMI_OP_MEM_RECLAIM:
        return rmi_op_mem_reclaim(x[1], x[2], x[3], out);
    }
    uint64_t status = call_is_blocked(x) ? RMI_BLOCKED : run_command(x, out);
    return status == RMI_INCOMPLETE ? operation_suspend(out) : status;
}

uint64_t rmi_dispatch(const uint64_t *x, uint64_t *out)
{
    platform_lock(&host_lock);
    current = (struct operation){.budget = FIRST_BUDGET, .need.owner = NO_OWNER};
    memcpy(current.x, x, sizeof current.x);
    uint64_t status = handle_call(x, out);
    platform_unlock(&host_lock);
    return status;
}
