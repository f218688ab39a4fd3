/* The non-coherent stream between an endpoint and a root port. */
#include "rmm2/devices/commands.h"

static uint64_t streams_connected;

/* pdev_*_state, pdev_*_op, pdev_*_comm_state */
static bool is_at_rest(const struct pdev *pdev)
{
    return pdev->state == PDEV_READY && pdev->task == TASK_NONE && pdev->channel == CHANNEL_IDLE;
}

static uint64_t begin(struct pdev *endpoint, struct pdev *root_port, enum stream_state state)
{
    endpoint->stream.state = state;
    endpoint->task = root_port->task = TASK_STREAM;
    endpoint->channel = root_port->channel = CHANNEL_PENDING;
    return RMI_SUCCESS;
}

/* The invariants of A9.3.2: no two streams share memory, requesters, or an id at a root port. */
static bool clashes(const struct pdev *endpoint, const struct stream *stream)
{
    const struct pdev *other;
    for (uint64_t number = 0; (other = next_pdev(&number));) {
        if (other->stream.state == STREAM_DISCONNECTED)
            continue;
        if (ranges_overlap(&other->stream.ranges, &stream->ranges) ||
            range_overlaps(other->requesters, endpoint->requesters) ||
            (other->stream.root_port_pa == stream->root_port_pa &&
             other->stream.ide_id == stream->ide_id))
            return true;
    }
    return false;
}

uint64_t rmi_pdev_stream_connect(uint64_t params_pa, uint64_t *handle)
{
    const uint64_t *params = operation_input(params_pa);
    if (!params)
        return RMI_ERROR_INPUT;
    const uint8_t type = (uint8_t)params[STREAM_PARAMS_TYPE];
    if (type == STREAM_TYPE_NON_TEE) /* feat_non_tee_stream */
        return RMI_ERROR_NOT_SUPPORTED;
    struct stream stream = {
        .root_port_pa = params[STREAM_PARAMS_ROOT_PORT],
        .ide_id = params[STREAM_PARAMS_IDE_ID],
    };
    if (type != STREAM_TYPE_NON_COHERENT || stream.ide_id > UINT8_MAX ||
        !ranges_parse(&params[STREAM_PARAMS_RANGES], params[STREAM_PARAMS_RANGE_COUNT],
                      MAX_STREAM_RANGES, &stream.ranges)) /* params_valid */
        return RMI_ERROR_INPUT;
    if (granule_is_marked(params[STREAM_PARAMS_ENDPOINT]) || granule_is_marked(stream.root_port_pa))
        return RMI_BLOCKED;

    struct pdev *endpoint = pdev_at(params[STREAM_PARAMS_ENDPOINT]);
    struct pdev *root_port = pdev_at(stream.root_port_pa);
    if (!endpoint || !root_port || endpoint->is_root_port || !root_port->is_root_port)
        return RMI_ERROR_INPUT; /* pdev_*_gran_state, pdev_*_category */
    if (!is_at_rest(endpoint) || !is_at_rest(root_port))
        return RMI_ERROR_INPUT;
    if (endpoint->stream.state != STREAM_DISCONNECTED || clashes(endpoint, &stream))
        return RMI_ERROR_INPUT; /* stream_type_exists, params_valid */
    *handle = stream.handle = ++streams_connected;
    endpoint->stream = stream;
    return begin(endpoint, root_port, STREAM_CONNECTING);
}

/* pdev_*_gran_state, stream_valid */
static bool find_ends(struct stream_call call, struct pdev **endpoint, struct pdev **root_port)
{
    *endpoint = pdev_at(call.endpoint_pa);
    *root_port = pdev_at(call.root_port_pa);
    return *endpoint && *root_port && (*endpoint)->stream.state != STREAM_DISCONNECTED &&
           (*endpoint)->stream.handle == call.handle &&
           (*endpoint)->stream.root_port_pa == call.root_port_pa;
}

/* pdev_*_state, pdev_*_comm_state */
static bool may_disconnect(const struct pdev *pdev)
{
    return (pdev->state == PDEV_READY || pdev->state == PDEV_ERROR) && pdev->channel == CHANNEL_IDLE;
}

uint64_t rmi_pdev_stream_disconnect(struct stream_call call)
{
    struct pdev *endpoint, *root_port;
    if (!find_ends(call, &endpoint, &root_port) || !may_disconnect(endpoint) ||
        !may_disconnect(root_port))
        return RMI_ERROR_INPUT;
    /* pdev_1_num_vdevs, stream_state */
    if (endpoint->vdevs != 0 || endpoint->stream.state != STREAM_CONNECTED)
        return RMI_ERROR_DEVICE;
    return begin(endpoint, root_port, STREAM_DISCONNECTING);
}

uint64_t rmi_pdev_stream_change_keys(struct stream_call call)
{
    struct pdev *endpoint, *root_port;
    if (!find_ends(call, &endpoint, &root_port) || !is_at_rest(endpoint) || !is_at_rest(root_port))
        return RMI_ERROR_INPUT;
    if (endpoint->stream.state != STREAM_CONNECTED) /* stream_state */
        return RMI_ERROR_DEVICE;
    return begin(endpoint, root_port, STREAM_CHANGING_KEYS);
}

/* pdev_*_state, pdev_*_comm_state */
static bool may_complete(const struct pdev *pdev)
{
    return pdev->state == PDEV_READY && pdev->channel == CHANNEL_IDLE;
}

uint64_t rmi_pdev_stream_complete(struct stream_call call)
{
    struct pdev *endpoint, *root_port;
    if (!find_ends(call, &endpoint, &root_port) || !may_complete(endpoint) || !may_complete(root_port))
        return RMI_ERROR_INPUT;
    /* stream_state, complete. An endpoint has that task only while its stream is changing. */
    if (endpoint->task != TASK_STREAM_DONE || root_port->task != TASK_STREAM_DONE)
        return RMI_ERROR_DEVICE;

    if (endpoint->stream.state == STREAM_DISCONNECTING)
        endpoint->stream = (struct stream){0};
    else
        endpoint->stream.state = STREAM_CONNECTED;
    endpoint->task = root_port->task = TASK_NONE;
    return RMI_SUCCESS;
}
