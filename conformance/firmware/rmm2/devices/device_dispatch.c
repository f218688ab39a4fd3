/* Turns the Host's registers into a command for devices. */
#include "rmm2/devices/commands.h"

/* `range` is the base, the top, the flags and the addresses. */
static struct range_call range_call(uint64_t rd_pa, const uint64_t range[4])
{
    return (struct range_call){true, rd_pa, range[0], range[1], range[2], range[3], .is_device = true};
}

uint64_t run_device_command(const uint64_t *x, uint64_t *out)
{
    const struct stream_call stream = {x[1], x[2], x[3]};
    const struct vdev_call vdev = {x[1], x[2], x[3]};
    switch (FUNCTION_ID(x[0])) {
    case RMI_PDEV_CREATE:
        return rmi_pdev_create(x[1], x[2]);
    case RMI_PDEV_COMMUNICATE:
        return rmi_pdev_communicate(x[1], x[2]);
    case RMI_PDEV_SET_PUBKEY:
        return rmi_pdev_set_pubkey(x[1], x[2]);
    case RMI_PDEV_ABORT:
        return rmi_pdev_abort(x[1]);
    case RMI_PDEV_STOP:
        return rmi_pdev_stop(x[1]);
    case RMI_PDEV_DESTROY:
        return rmi_pdev_destroy(x[1]);
    case RMI_PDEV_GET_STATE:
        return rmi_pdev_get_state(x[1], &out[1]);
    case RMI_PDEV_STREAM_CONNECT:
        return rmi_pdev_stream_connect(x[1], &out[1]);
    case RMI_PDEV_STREAM_DISCONNECT:
        return rmi_pdev_stream_disconnect(stream);
    case RMI_PDEV_STREAM_KEY_REFRESH:
    case RMI_PDEV_STREAM_KEY_PURGE:
        return rmi_pdev_stream_change_keys(stream);
    case RMI_PDEV_STREAM_COMPLETE:
        return rmi_pdev_stream_complete(stream);
    case RMI_PSMMU_ACTIVATE:
        return rmi_psmmu_activate(x[1], x[2]);
    case RMI_PSMMU_DEACTIVATE:
        return rmi_psmmu_deactivate(x[1]);
    case RMI_PSMMU_ST_L2_CREATE:
        return rmi_psmmu_st_l2_create(x[1], x[2]);
    case RMI_PSMMU_ST_L2_DESTROY:
        return rmi_psmmu_st_l2_destroy(x[1], x[2]);
    case RMI_VDEV_CREATE:
        return rmi_vdev_create(vdev, x[4]);
    case RMI_VDEV_DESTROY:
        return rmi_vdev_destroy(vdev);
    case RMI_VDEV_GET_STATE:
        return rmi_vdev_get_state(x[1], &out[1]);
    case RMI_VDEV_LOCK:
        return rmi_vdev_lock(vdev);
    case RMI_VDEV_START:
        return rmi_vdev_start(vdev);
    case RMI_VDEV_UNLOCK:
        return rmi_vdev_unlock(vdev, &out[1]);
    case RMI_VDEV_GET_INTERFACE_REPORT:
        return rmi_vdev_get_interface_report(vdev);
    case RMI_VDEV_GET_MEASUREMENTS:
        return rmi_vdev_get_measurements(vdev, x[4]);
    case RMI_VDEV_COMMUNICATE:
        return rmi_vdev_communicate(vdev, x[4]);
    case RMI_VDEV_ABORT:
        return rmi_vdev_abort(vdev);
    case RMI_VDEV_COMPLETE:
        return rmi_vdev_complete(x[1], x[2]);
    case RMI_RTT_DEV_MAP:
        return rmi_rtt_dev_map(range_call(x[1], &x[3]), x[2], &out[1]);
    case RMI_RTT_DEV_UNMAP:
        return rmi_rtt_unmap(range_call(x[1], &x[2]), out);
    case RMI_RTT_DEV_VALIDATE:
        return rmi_rtt_dev_validate(x[1], x[2], x[3], x[4], &out[1]);
    default:
        return absent_rmi_status(FUNCTION_ID(x[0]));
    }
}
