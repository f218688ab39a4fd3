/* Commands that give a function to a Realm as a VDEV, and take it away. */
#include "rmm2/devices/commands.h"
#include "rmm2/devices/device_memory.h"
#include "rmm2/realms.h"

/* pdev_state, pdev_category, pdev_streams. A root port has no stream of its own. */
static bool takes_vdevs(const struct pdev *pdev)
{
    if (pdev->task == TASK_STOP) /* PDEV_STOP has already found it without VDEVs. */
        return false;
    return pdev->state == PDEV_READY &&
           (pdev->stream.state == STREAM_CONNECTED || pdev->stream.state == STREAM_CHANGING_KEYS);
}

/* tdi_id_bound, and A9.4.2 on ranges. */
static bool belongs_to(const struct vdev *vdev, const struct pdev *pdev)
{
    for (unsigned i = 0; i < vdev->ranges.count; i++)
        if (!ranges_cover(&pdev->stream.ranges, vdev->ranges.each[i]))
            return false;
    return vdev->function >= pdev->requesters.base && vdev->function < pdev->requesters.top;
}

/* vdev_id_free, tdi_id_free, and A9.4.2 on ranges. */
static bool clashes(const struct vdev *vdev)
{
    const struct vdev *other;
    for (uint64_t number = 0; (other = next_vdev(&number));)
        if ((other->rd_pa == vdev->rd_pa && other->id == vdev->id) ||
            other->function == vdev->function || ranges_overlap(&other->ranges, &vdev->ranges))
            return true;
    return false;
}

/* params_valid, addr_range_valid, vsmmu_state */
static bool parse(struct vdev_call call, const uint64_t *params, struct vdev *vdev)
{
    *vdev = (struct vdev){
        .rd_pa = call.rd_pa,
        .pdev_pa = call.pdev_pa,
        .id = params[VDEV_PARAMS_ID],
        .function = params[VDEV_PARAMS_TDI_ID],
        .state = VDEV_NEW,
        .channel = CHANNEL_PENDING,
    };
    return !(params[VDEV_PARAMS_FLAGS] & VDEV_FLAG_VSMMU) &&
           ranges_parse(&params[VDEV_PARAMS_RANGES], params[VDEV_PARAMS_RANGE_COUNT],
                        MAX_VDEV_RANGES, &vdev->ranges) &&
           ranges_are_sorted(&vdev->ranges);
}

uint64_t rmi_vdev_create(struct vdev_call call, uint64_t params_pa)
{
    uint64_t status = mark_granule(call.vdev_pa, GRANULE_DELEGATED);
    if (status != RMI_SUCCESS)
        return status;
    const struct granule *rd = granule_in_state(call.rd_pa, GRANULE_RD);
    struct pdev *pdev = pdev_at(call.pdev_pa);
    const uint64_t *params = operation_input(params_pa);
    struct vdev vdev;
    if (!rd || !pdev || !params || !parse(call, params, &vdev))
        return RMI_ERROR_INPUT;
    if (owner_is_in_transfer(call.rd_pa)) /* Its destruction has begun since the first call. */
        return RMI_ERROR_INPUT;
    if (!realm2_of(rd)->allows_devices) /* da_en */
        return RMI_ERROR_REALM;
    if (!takes_vdevs(pdev))
        return RMI_ERROR_DEVICE;
    if (!belongs_to(&vdev, pdev) || clashes(&vdev))
        return RMI_ERROR_INPUT;
    status = psmmu_check_entry(vdev.function); /* psmmu_st_l2 */
    if (status != RMI_SUCCESS)
        return status;
    if (operation_transfers((struct need){.owner = call.vdev_pa, .count = DEVICE_DONATION}))
        return RMI_INCOMPLETE;

    granule_at(call.vdev_pa)->state = GRANULE_VDEV;
    *vdev_at(call.vdev_pa) = vdev;
    realm2_of(rd)->vdevs++;
    pdev->vdevs++;
    return RMI_SUCCESS;
}

uint64_t rmi_vdev_destroy(struct vdev_call call)
{
    uint64_t status = mark_granule(call.vdev_pa, GRANULE_VDEV);
    if (status != RMI_SUCCESS)
        return status;
    const struct granule *rd = granule_in_state(call.rd_pa, GRANULE_RD);
    struct pdev *pdev = pdev_at(call.pdev_pa);
    if (!rd || !pdev)
        return RMI_ERROR_INPUT;
    const struct vdev *vdev = vdev_at(call.vdev_pa);
    if (vdev->rd_pa != call.rd_pa || vdev->pdev_pa != call.pdev_pa) /* vdev_realm, vdev_pdev */
        return RMI_ERROR_DEVICE;
    /* vdev_state. No other state has DMA. */
    if (vdev->state == VDEV_LOCKED || vdev->state == VDEV_STARTED)
        return RMI_ERROR_DEVICE;
    /* Beyond the draft: a Realm that kept a mapping would share the function with its next owner. */
    uint64_t mapped_pa;
    status = device_memory_check_unmapped(&vdev->ranges, &mapped_pa);
    if (status != RMI_SUCCESS)
        return status == RMI_ERROR_GRANULE ? RMI_ERROR_DEVICE : status;
    if (operation_transfers((struct need){.owner = call.vdev_pa}))
        return RMI_INCOMPLETE;

    granule_at(call.vdev_pa)->state = GRANULE_DELEGATED;
    realm2_of(rd)->vdevs--;
    pdev->vdevs--;
    return RMI_SUCCESS;
}

uint64_t rmi_vdev_get_state(uint64_t vdev_pa, uint64_t *state)
{
    const struct vdev *vdev = vdev_at(vdev_pa);
    if (!vdev)
        return RMI_ERROR_INPUT;
    *state = vdev->state;
    return RMI_SUCCESS;
}
