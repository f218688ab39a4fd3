/* The life of a PDEV: a root port, or an off-chip endpoint that speaks SPDM. */
#include "rmm2/devices/commands.h"
#include "rmm2/devices/machine.h"

/* params_valid. The machine has one segment, so an id alone names a device. */
static bool names_free_device(const uint64_t *params, bool is_root_port)
{
    const uint64_t id = params[PDEV_PARAMS_ID];
    if (!platform_is_host_bridge(params[PDEV_PARAMS_HOST_BRIDGE]) ||
        params[PDEV_PARAMS_ROUTING_ID] != 0 || id > UINT16_MAX ||
        platform_is_root_port(id) != is_root_port)
        return false;
    const struct pdev *other;
    for (uint64_t number = 0; (other = next_pdev(&number));)
        if (other->id == id)
            return false;
    return true;
}

uint64_t rmi_pdev_create(uint64_t pdev_pa, uint64_t params_pa)
{
    uint64_t status = mark_granule(pdev_pa, GRANULE_DELEGATED);
    if (status != RMI_SUCCESS)
        return status;
    const uint64_t *params = operation_input(params_pa);
    if (!params)
        return RMI_ERROR_INPUT;
    const uint64_t flags = params[PDEV_PARAMS_FLAGS];
    const bool is_root_port = flags == (PDEV_ROOT_PORT | PDEV_FLAG_SPDM);
    if (!is_root_port && flags != (PDEV_OFF_CHIP_ENDPOINT | PDEV_FLAG_SPDM)) /* flags_supp */
        return RMI_ERROR_INPUT;
    if ((uint8_t)params[PDEV_PARAMS_HASH] > HASH_SHA_384 || !names_free_device(params, is_root_port))
        return RMI_ERROR_INPUT;
    const uint32_t first = (uint32_t)params[PDEV_PARAMS_RID_BASE], top = (uint32_t)params[PDEV_PARAMS_RID_TOP];
    if (!is_root_port && first >= top)
        return RMI_ERROR_INPUT;
    if (operation_transfers((struct need){.owner = pdev_pa, .count = DEVICE_DONATION}))
        return RMI_INCOMPLETE;

    granule_at(pdev_pa)->state = GRANULE_PDEV;
    *pdev_at(pdev_pa) = (struct pdev){
        .is_root_port = is_root_port,
        .id = params[PDEV_PARAMS_ID],
        .identity_index = params[PDEV_PARAMS_IDENTITY_INDEX],
        .hash = (uint8_t)params[PDEV_PARAMS_HASH],
        .requesters = {first, top},
        .state = PDEV_NEW,
        .channel = CHANNEL_PENDING,
    };
    return RMI_SUCCESS;
}

static void finish_task(struct pdev *pdev)
{
    if (pdev->task == TASK_STOP)
        pdev->state = PDEV_STOPPED;
    else if (pdev->state == PDEV_NEW)
        pdev->state = pdev->is_root_port ? PDEV_READY : PDEV_NEEDS_KEY;
    else if (pdev->state == PDEV_HAS_KEY)
        pdev->state = PDEV_READY;
    pdev->task = pdev->task == TASK_STREAM ? TASK_STREAM_DONE : TASK_NONE;
}

uint64_t rmi_pdev_communicate(uint64_t pdev_pa, uint64_t data_pa)
{
    struct pdev *pdev = pdev_at(pdev_pa);
    struct delivery delivery;
    if (!pdev || !delivery_read(data_pa, &delivery))
        return RMI_ERROR_INPUT;
    if (pdev->channel == CHANNEL_IDLE || pdev->channel == CHANNEL_ERROR) /* comm_state */
        return RMI_ERROR_DEVICE;

    const struct message message = {
        .kind = pdev->is_root_port ? MESSAGE_NONE : MESSAGE_PDEV,
        .is_in_session = pdev->state == PDEV_READY,
        .may_go_unanswered = pdev->task == TASK_STOP, /* or a dead device could never be let go */
        .must_wait = device_is_busy(pdev_pa),
    };
    uint64_t status = channel_advance(&pdev->channel, message, &delivery);
    if (pdev->channel == CHANNEL_ERROR)
        pdev->state = PDEV_ERROR;
    if (pdev->channel == CHANNEL_IDLE)
        finish_task(pdev);
    return status;
}

/* key_len_oflow, metadata_len_oflow, key_invalid, metadata_invalid */
static bool key_is_valid(const uint64_t *params)
{
    /* A modulus, whose exponent is the metadata, or an uncompressed point. */
    static const uint64_t sizes[] = {
        [KEY_RSA_3072] = 3072 / 8,
        [KEY_ECDSA_P256] = 1 + 2 * 256 / 8,
        [KEY_ECDSA_P384] = 1 + 2 * 384 / 8,
    };
    const uint8_t algorithm = (uint8_t)params[KEY_PARAMS_ALGORITHM];
    return algorithm <= KEY_ECDSA_P384 && params[KEY_PARAMS_KEY_SIZE] == sizes[algorithm] &&
           params[KEY_PARAMS_METADATA_SIZE] <= (algorithm == KEY_RSA_3072 ? MAX_KEY_METADATA_SIZE : 0);
}

uint64_t rmi_pdev_set_pubkey(uint64_t pdev_pa, uint64_t params_pa)
{
    struct pdev *pdev = pdev_at(pdev_pa);
    const uint64_t *params = operation_input(params_pa);
    if (!pdev || !params || !key_is_valid(params))
        return RMI_ERROR_INPUT;
    if (pdev->state != PDEV_NEEDS_KEY) /* pdev_state */
        return RMI_ERROR_DEVICE;
    pdev->state = PDEV_HAS_KEY;
    pdev->channel = CHANNEL_PENDING;
    return RMI_SUCCESS;
}

uint64_t rmi_pdev_abort(uint64_t pdev_pa)
{
    struct pdev *pdev = pdev_at(pdev_pa);
    if (!pdev)
        return RMI_ERROR_INPUT;
    if (pdev->channel == CHANNEL_IDLE) /* comm_state */
        return RMI_ERROR_DEVICE;
    pdev->channel = CHANNEL_IDLE;
    return RMI_SUCCESS;
}

uint64_t rmi_pdev_stop(uint64_t pdev_pa)
{
    struct pdev *pdev = pdev_at(pdev_pa);
    if (!pdev)
        return RMI_ERROR_INPUT;
    if (pdev->channel != CHANNEL_IDLE || pdev->vdevs != 0) /* comm_state, num_vdevs */
        return RMI_ERROR_DEVICE;
    pdev->task = TASK_STOP;
    pdev->channel = CHANNEL_PENDING;
    return RMI_SUCCESS;
}

static bool has_stream(uint64_t pdev_pa)
{
    const struct pdev *endpoint;
    for (uint64_t number = 0; (endpoint = next_pdev(&number));)
        if (endpoint->stream.state != STREAM_DISCONNECTED &&
            (endpoint == pdev_at(pdev_pa) || endpoint->stream.root_port_pa == pdev_pa))
            return true;
    return false;
}

uint64_t rmi_pdev_destroy(uint64_t pdev_pa)
{
    uint64_t status = mark_granule(pdev_pa, GRANULE_PDEV);
    if (status != RMI_SUCCESS)
        return status;
    /* pdev_state, pdev_stream_live. Without a stream there is no VDEV. */
    if (pdev_at(pdev_pa)->state != PDEV_STOPPED || has_stream(pdev_pa))
        return RMI_ERROR_DEVICE;
    if (operation_transfers((struct need){.owner = pdev_pa}))
        return RMI_INCOMPLETE;
    granule_at(pdev_pa)->state = GRANULE_DELEGATED;
    return RMI_SUCCESS;
}

uint64_t rmi_pdev_get_state(uint64_t pdev_pa, uint64_t *state)
{
    const struct pdev *pdev = pdev_at(pdev_pa);
    if (!pdev)
        return RMI_ERROR_INPUT;
    *state = pdev->state;
    return RMI_SUCCESS;
}
