/* The Host's commands for devices. They follow the conventions of rmm2/commands.h. */
#ifndef DEVICES_COMMANDS_H
#define DEVICES_COMMANDS_H

#include "rmm2/commands.h"
#include "rmm2/devices/objects.h"

/* device_dispatch.c: as `run_command`, for all that are not its own. */
uint64_t run_device_command(const uint64_t *x, uint64_t *out);

/* pdevs.c */
uint64_t rmi_pdev_create(uint64_t pdev_pa, uint64_t params_pa);
uint64_t rmi_pdev_communicate(uint64_t pdev_pa, uint64_t data_pa);
uint64_t rmi_pdev_set_pubkey(uint64_t pdev_pa, uint64_t params_pa);
uint64_t rmi_pdev_abort(uint64_t pdev_pa);
uint64_t rmi_pdev_stop(uint64_t pdev_pa);
uint64_t rmi_pdev_destroy(uint64_t pdev_pa);
uint64_t rmi_pdev_get_state(uint64_t pdev_pa, uint64_t *state);

/* streams.c */
struct stream_call {
    uint64_t endpoint_pa, root_port_pa, handle;
};

uint64_t rmi_pdev_stream_connect(uint64_t params_pa, uint64_t *handle);
uint64_t rmi_pdev_stream_disconnect(struct stream_call call);
/* KEY_REFRESH and KEY_PURGE, which differ only in what a real device would be told. */
uint64_t rmi_pdev_stream_change_keys(struct stream_call call);
uint64_t rmi_pdev_stream_complete(struct stream_call call);

/* psmmu.c */
uint64_t rmi_psmmu_activate(uint64_t smmu_pa, uint64_t params_pa);
uint64_t rmi_psmmu_deactivate(uint64_t smmu_pa);
uint64_t rmi_psmmu_st_l2_create(uint64_t smmu_pa, uint64_t stream_id);
uint64_t rmi_psmmu_st_l2_destroy(uint64_t smmu_pa, uint64_t stream_id);
/* Succeeds if a level-2 table has an entry for that stream id. */
uint64_t psmmu_check_entry(uint64_t stream_id);

/* vdevs.c */
struct vdev_call {
    uint64_t rd_pa, pdev_pa, vdev_pa;
};

uint64_t rmi_vdev_create(struct vdev_call call, uint64_t params_pa);
uint64_t rmi_vdev_destroy(struct vdev_call call);
uint64_t rmi_vdev_get_state(uint64_t vdev_pa, uint64_t *state);

/* vdev_tasks.c */
uint64_t rmi_vdev_lock(struct vdev_call call);
uint64_t rmi_vdev_start(struct vdev_call call);
uint64_t rmi_vdev_unlock(struct vdev_call call, uint64_t *mapped_pa);
uint64_t rmi_vdev_get_interface_report(struct vdev_call call);
uint64_t rmi_vdev_get_measurements(struct vdev_call call, uint64_t params_pa);
uint64_t rmi_vdev_communicate(struct vdev_call call, uint64_t data_pa);
uint64_t rmi_vdev_abort(struct vdev_call call);

/* consent.c */
uint64_t rmi_vdev_complete(uint64_t rec_pa, uint64_t vdev_pa);

/* mappings.c */
uint64_t rmi_rtt_dev_map(struct range_call call, uint64_t vdev_pa, uint64_t *reached);
uint64_t rmi_rtt_dev_validate(uint64_t rd_pa, uint64_t rec_pa, uint64_t base, uint64_t top,
                              uint64_t *reached);

#endif
