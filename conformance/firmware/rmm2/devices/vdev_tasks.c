/* Commands that ask something of a VDEV's function, and carry that through or give it up. */
#include "rmm2/devices/commands.h"
#include "rmm2/devices/device_memory.h"

/* Sets of states. */
enum {
    IF_UNLOCKED = 1 << VDEV_UNLOCKED,
    IF_LOCKED = 1 << VDEV_LOCKED,
    IF_STARTED = 1 << VDEV_STARTED,
    IF_IN_ERROR = 1 << VDEV_ERROR,
};

static uint64_t check_objects(struct vdev_call call)
{
    const struct vdev *vdev = vdev_at(call.vdev_pa);
    /* vdev_realm covers rd_state, since a VDEV keeps its Realm alive. */
    if (!pdev_at(call.pdev_pa) || !vdev || vdev->rd_pa != call.rd_pa)
        return RMI_ERROR_INPUT;
    return vdev->pdev_pa == call.pdev_pa ? RMI_SUCCESS : RMI_ERROR_DEVICE; /* vdev_pdev */
}

static uint64_t check_idle(struct vdev_call call, unsigned states)
{
    uint64_t status = check_objects(call);
    if (status != RMI_SUCCESS)
        return status;
    const struct vdev *vdev = vdev_at(call.vdev_pa);
    if (!(states & 1u << vdev->state) || vdev->channel != CHANNEL_IDLE) /* vdev_state, comm_state */
        return RMI_ERROR_DEVICE;
    return RMI_SUCCESS;
}

static void begin(struct vdev *vdev, enum message_kind task)
{
    vdev->task = task;
    vdev->channel = CHANNEL_PENDING;
}

static uint64_t begin_if_idle(struct vdev_call call, unsigned states, enum message_kind task)
{
    uint64_t status = check_idle(call, states);
    if (status == RMI_SUCCESS)
        begin(vdev_at(call.vdev_pa), task);
    return status;
}

uint64_t rmi_vdev_lock(struct vdev_call call)
{
    return begin_if_idle(call, IF_UNLOCKED, MESSAGE_LOCK);
}

uint64_t rmi_vdev_start(struct vdev_call call)
{
    return begin_if_idle(call, IF_LOCKED, MESSAGE_START);
}

uint64_t rmi_vdev_get_interface_report(struct vdev_call call)
{
    return begin_if_idle(call, IF_LOCKED | IF_STARTED, MESSAGE_REPORT);
}

uint64_t rmi_vdev_get_measurements(struct vdev_call call, uint64_t params_pa)
{
    if (!operation_input(params_pa))
        return RMI_ERROR_INPUT;
    return begin_if_idle(call, IF_UNLOCKED | IF_LOCKED | IF_STARTED | IF_IN_ERROR, MESSAGE_MEASUREMENTS);
}

uint64_t rmi_vdev_unlock(struct vdev_call call, uint64_t *mapped_pa)
{
    uint64_t status = check_idle(call, IF_LOCKED | IF_STARTED | IF_IN_ERROR);
    if (status != RMI_SUCCESS)
        return status;
    struct vdev *vdev = vdev_at(call.vdev_pa);
    status = device_memory_check_unmapped(&vdev->ranges, mapped_pa); /* gran_mapped */
    if (status != RMI_SUCCESS)
        return status;
    vdev_set_dma(vdev, false);
    begin(vdev, MESSAGE_STOP);
    return RMI_SUCCESS;
}

/* Unique but not random, so that a replay gives the same log. An odd factor loses nothing. */
static uint64_t fresh_nonce(void)
{
    static uint64_t nonces_given;
    return ++nonces_given * UINT64_C(0x9e3779b97f4a7c15);
}

static void finish_task(struct vdev *vdev)
{
    switch (vdev->task) {
    case MESSAGE_LOCK:
        vdev->state = VDEV_LOCKED;
        vdev->nonces.lock = fresh_nonce();
        break;
    case MESSAGE_START:
        vdev->state = VDEV_STARTED;
        break;
    case MESSAGE_REPORT:
        vdev->nonces.report = fresh_nonce();
        break;
    case MESSAGE_MEASUREMENTS:
        vdev->nonces.measurement = fresh_nonce();
        break;
    default: /* A new VDEV's function may in fact be locked still. It will then refuse a LOCK. */
        vdev->state = VDEV_UNLOCKED;
    }
    vdev->task = MESSAGE_NONE;
}

static void fail_task(struct vdev *vdev)
{
    /* Beyond the draft: the function may no longer be in the lock that its Realm accepted. */
    vdev_set_dma(vdev, false);
    vdev->state = VDEV_ERROR;
}

uint64_t rmi_vdev_communicate(struct vdev_call call, uint64_t data_pa)
{
    struct delivery delivery;
    if (!delivery_read(data_pa, &delivery))
        return RMI_ERROR_INPUT;
    uint64_t status = check_objects(call);
    if (status != RMI_SUCCESS)
        return status;
    struct vdev *vdev = vdev_at(call.vdev_pa);
    if (vdev->channel == CHANNEL_IDLE) /* comm_state */
        return RMI_ERROR_DEVICE;

    const struct message message = {
        .kind = vdev->task,
        .function = vdev->function,
        .is_in_session = true,
        .must_wait = device_is_busy(call.pdev_pa),
    };
    status = channel_advance(&vdev->channel, message, &delivery);
    if (vdev->channel == CHANNEL_ERROR)
        fail_task(vdev);
    if (vdev->channel == CHANNEL_IDLE)
        finish_task(vdev);
    return status;
}

uint64_t rmi_vdev_abort(struct vdev_call call)
{
    uint64_t status = check_objects(call);
    if (status != RMI_SUCCESS)
        return status;
    struct vdev *vdev = vdev_at(call.vdev_pa);
    if (vdev->channel == CHANNEL_IDLE) /* comm_state */
        return RMI_ERROR_DEVICE;
    fail_task(vdev);
    vdev->channel = CHANNEL_IDLE;
    return RMI_SUCCESS;
}
