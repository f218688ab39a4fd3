#include "rmm2/devices/objects.h"

#include "rmm/realm.h"
#include "rmm2/devices/smmu.h"

static void *object_at(uint64_t pa, enum granule_state state)
{
    const struct granule *granule = granule_in_state(pa, state);
    return granule ? granule_contents(granule) : NULL;
}

struct pdev *pdev_at(uint64_t pa)
{
    return object_at(pa, GRANULE_PDEV);
}

struct vdev *vdev_at(uint64_t pa)
{
    return object_at(pa, GRANULE_VDEV);
}

static void *next_object(uint64_t *number, enum granule_state state)
{
    void *object = NULL;
    while (!object && *number < MEMORY_GRANULES)
        object = object_at(numbered_granule((*number)++), state);
    return object;
}

struct pdev *next_pdev(uint64_t *number)
{
    return next_object(number, GRANULE_PDEV);
}

struct vdev *next_vdev(uint64_t *number)
{
    return next_object(number, GRANULE_VDEV);
}

bool device_is_busy(uint64_t pdev_pa)
{
    const struct vdev *vdev;
    for (uint64_t number = 0; (vdev = next_vdev(&number));)
        if (vdev->pdev_pa == pdev_pa && vdev->channel == CHANNEL_ACTIVE)
            return true;
    return pdev_at(pdev_pa)->channel == CHANNEL_ACTIVE;
}

bool vdev_keeps_its_lock(const struct vdev *vdev)
{
    return (vdev->state == VDEV_LOCKED || vdev->state == VDEV_STARTED) && vdev->task != MESSAGE_STOP;
}

void vdev_set_dma(struct vdev *vdev, bool has_dma)
{
    const struct rtt_tree *tree = &realm_of(granule_at(vdev->rd_pa))->tree;
    if (has_dma && !vdev->has_dma)
        smmu_attach(vdev->function, tree);
    if (!has_dma && vdev->has_dma)
        smmu_detach(vdev->function, tree);
    vdev->has_dma = has_dma;
}
