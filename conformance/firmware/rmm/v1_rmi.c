/* Turns the Host's registers into a command of RMM 1.0. */
#include "rmm/rmi.h"
#include "rmm/rmm.h"

static uint64_t rmi_version(uint64_t wanted, uint64_t *lowest, uint64_t *highest)
{
    *lowest = *highest = INTERFACE_VERSION;
    return wanted == INTERFACE_VERSION ? RMI_SUCCESS : RMI_ERROR_INPUT;
}

static uint64_t rmi_features(uint64_t index, uint64_t *value)
{
    *value = index == 0 ? RMM_FEATURES : 0;
    return RMI_SUCCESS;
}

uint64_t rmi_dispatch(const uint64_t *x, uint64_t *out)
{
    switch (FUNCTION_ID(x[0])) {
    case RMI_VERSION:
        return rmi_version(x[1], &out[1], &out[2]);
    case RMI_FEATURES:
        return rmi_features(x[1], &out[1]);
    case RMI_GRANULE_DELEGATE:
        return rmi_granule_delegate(x[1]);
    case RMI_GRANULE_UNDELEGATE:
        return rmi_granule_undelegate(x[1]);
    case RMI_REALM_CREATE:
        return rmi_realm_create(x[1], x[2]);
    case RMI_REALM_ACTIVATE:
        return rmi_realm_activate(x[1]);
    case RMI_REALM_DESTROY:
        return rmi_realm_destroy(x[1]);
    case RMI_REC_AUX_COUNT:
        return rmi_rec_aux_count(x[1], &out[1]);
    case RMI_REC_CREATE:
        return rmi_rec_create(x[1], x[2], x[3]);
    case RMI_REC_DESTROY:
        return rmi_rec_destroy(x[1]);
    case RMI_REC_ENTER:
        return rmi_rec_enter(x[1], x[2]);
    case RMI_PSCI_COMPLETE:
        return rmi_psci_complete(x[1], x[2], x[3]);
    case RMI_RTT_CREATE:
        return rmi_rtt_create(x[1], x[2], x[3], (int64_t)x[4]);
    case RMI_RTT_DESTROY:
        return rmi_rtt_destroy(x[1], x[2], (int64_t)x[3], &out[1], &out[2]);
    case RMI_RTT_FOLD:
        return rmi_rtt_fold(x[1], x[2], (int64_t)x[3], &out[1]);
    case RMI_RTT_READ_ENTRY:
        return rmi_rtt_read_entry(x[1], x[2], (int64_t)x[3], &out[1]);
    case RMI_RTT_MAP_UNPROTECTED:
        return rmi_rtt_map_unprotected(x[1], x[2], (int64_t)x[3], x[4]);
    case RMI_RTT_UNMAP_UNPROTECTED:
        return rmi_rtt_unmap_unprotected(x[1], x[2], (int64_t)x[3], &out[1]);
    case RMI_RTT_INIT_RIPAS:
        return rmi_rtt_init_ripas(x[1], x[2], x[3], &out[1]);
    case RMI_RTT_SET_RIPAS:
        return rmi_rtt_set_ripas(x[1], x[2], x[3], x[4], &out[1]);
    case RMI_DATA_CREATE:
        return rmi_data_create(x[1], x[2], x[3], x[4], x[5]);
    case RMI_DATA_CREATE_UNKNOWN:
        return rmi_data_create_unknown(x[1], x[2], x[3]);
    case RMI_DATA_DESTROY:
        return rmi_data_destroy(x[1], x[2], &out[1], &out[2]);
    default:
        return SMC_UNKNOWN;
    }
}
