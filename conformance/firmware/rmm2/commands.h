/*
 * The Host's commands that differ from 1.0's in rmm/rmi.h, and follow the same conventions. Those
 * with a name of 1.0's have a 2 in it. `out` is the registers that the Host will see.
 */
#ifndef RMM2_COMMANDS_H
#define RMM2_COMMANDS_H

#include "rmm2/devices/ranges.h"
#include "rmm2/operation.h"

/* dispatch.c: the command that x[0] names, for the first time or again. */
uint64_t run_command(const uint64_t *x, uint64_t *out);

/* absent.c: SMC_UNKNOWN unless it is a command for a feature that is not offered. */
uint64_t absent_rmi_status(uint32_t function);
uint64_t absent_rsi_status(uint32_t function);

/* system.c */
bool rmm_is_active(void);
bool platform_token_is_valid(void);
bool is_tracked(uint64_t pa);
uint64_t rmi2_version(uint64_t wanted, uint64_t *lowest, uint64_t *highest);
uint64_t rmi2_features(uint64_t index, uint64_t *value);
uint64_t rmi_rmm_config_get(uint64_t config_pa);
uint64_t rmi_rmm_config_set(uint64_t config_pa);
uint64_t rmi_rmm_activate(void);
uint64_t rmi_attest_plat_token_refresh(void);
uint64_t rmi_granule_tracking_get(uint64_t pa, uint64_t *category, uint64_t *state);

/* delegation.c */
uint64_t rmi_granule_range_delegate(uint64_t base, uint64_t top, uint64_t *reached);
uint64_t rmi_granule_range_undelegate(uint64_t base, uint64_t top, uint64_t *reached);

/* realms.c */
uint64_t rmi2_realm_create(uint64_t rd_pa, uint64_t params_pa);
uint64_t rmi_realm_terminate(uint64_t rd_pa);
uint64_t rmi2_realm_destroy(uint64_t rd_pa);

/* recs.c */
uint64_t rmi2_rec_create(uint64_t rd_pa, uint64_t rec_pa, uint64_t params_pa);
uint64_t rmi2_rec_destroy(uint64_t rec_pa);
uint64_t rmi2_rec_enter(uint64_t rec_pa, uint64_t run_pa);

/* tables.c */
uint64_t rmi2_rtt_create(uint64_t rd_pa, uint64_t rtt_pa, uint64_t ipa, int64_t level);
uint64_t rmi2_rtt_set_ripas(uint64_t rd_pa, uint64_t rec_pa, uint64_t base, uint64_t top,
                            uint64_t *reached);
uint64_t rmi_rtt_data_map_init(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa, uint64_t source_pa,
                               uint64_t flags);

/* The six commands that map and unmap a range have the same arguments. */
struct range_call {
    bool protected;
    uint64_t rd_pa, base, top, flags, addresses;
    bool is_device;
    const struct ranges *device_ranges; /* those of the VDEV that RTT_DEV_MAP names */
};

/* Checks the range, cuts it at the end of the IPA space, and locks the table for its base. */
bool range_walk(struct range_call *call, struct rtt_cursor *first);

/* Whether the entry lies wholly within the range. */
bool range_covers(const struct range_call *call, const struct rtt_cursor *cursor);

/* map.c, unmap.c */
uint64_t rmi_rtt_map(struct range_call call, uint64_t *reached);
uint64_t rmi_rtt_unmap(struct range_call call, uint64_t *out);

/* operation.c, donation.c */
uint64_t rmi_op_continue(uint64_t handle, uint64_t flags, uint64_t *out);
uint64_t rmi_op_cancel(uint64_t handle, uint64_t *out);
uint64_t rmi_op_mem_donate(uint64_t handle, uint64_t list_pa, uint64_t entries, uint64_t *out);
uint64_t rmi_op_mem_reclaim(uint64_t handle, uint64_t list_pa, uint64_t entries, uint64_t *out);

#endif
