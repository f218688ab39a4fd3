/* The contents of PDEV and VDEV granules. `host_lock` guards them, also for a Realm's calls. */
#ifndef DEVICES_OBJECTS_H
#define DEVICES_OBJECTS_H

#include "rmm2/devices/channel.h"
#include "rmm2/devices/ranges.h"
#include "rmm2/operation.h"

enum stream_state {
    STREAM_DISCONNECTED,
    STREAM_CONNECTING,
    STREAM_CONNECTED,
    STREAM_DISCONNECTING,
    STREAM_CHANGING_KEYS, /* a refresh or a purge */
};

/* All zero while it is disconnected. */
struct stream {
    enum stream_state state;
    uint64_t handle, root_port_pa, ide_id;
    struct ranges ranges;
};

enum pdev_task { TASK_NONE, TASK_STOP, TASK_STREAM, TASK_STREAM_DONE };

struct pdev {
    bool is_root_port;
    uint64_t id, identity_index;
    uint8_t hash;
    struct range requesters;
    enum pdev_state state;
    enum pdev_task task;
    enum channel_state channel;
    unsigned vdevs;
    struct stream stream; /* an endpoint's only one */
};

/* Each is zero at first, and later a value that no other has had. */
struct nonces {
    uint64_t lock, measurement, report;
};

struct vdev {
    uint64_t rd_pa, pdev_pa;
    uint64_t id;       /* as its Realm knows it */
    uint64_t function; /* its TDI id, which is also its stream id */
    struct ranges ranges;
    enum vdev_state state;
    enum message_kind task;
    enum channel_state channel;
    struct nonces nonces;
    bool has_dma;
};

_Static_assert(sizeof(struct pdev) <= GRANULE_SIZE && sizeof(struct vdev) <= GRANULE_SIZE,
               "a PDEV and a VDEV fit their granules");

/* NULL unless there is one. */
struct pdev *pdev_at(uint64_t pa);
struct vdev *vdev_at(uint64_t pa);

/* Each in turn, and then NULL. `number` starts as zero. */
struct pdev *next_pdev(uint64_t *number);
struct vdev *next_vdev(uint64_t *number);

/* Whether the device owes a response, to its PDEV or to one of its VDEVs. */
bool device_is_busy(uint64_t pdev_pa);

/* Whether the function is locked, and nobody has asked it to leave that lock. */
bool vdev_keeps_its_lock(const struct vdev *vdev);

/* Lets the function reach what its Realm does, or nothing. */
void vdev_set_dma(struct vdev *vdev, bool has_dma);

#endif
