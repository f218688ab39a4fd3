/*
 * The Host's commands. Each returns its status; results that it leaves alone are zero.
 * Comments in their bodies name the failure conditions as the compliance suite does.
 */
#ifndef RMM_RMI_H
#define RMM_RMI_H

#include "rmm/interface.h"

/* The command that x[0] names. Each version has its own. */
uint64_t rmi_dispatch(const uint64_t *x, uint64_t *out);

/* rmi_granule.c */
uint64_t rmi_granule_delegate(uint64_t pa);
uint64_t rmi_granule_undelegate(uint64_t pa);

/* rmi_realm.c */
uint64_t rmi_realm_activate(uint64_t rd_pa);

/* v1_rmi_realm.c */
uint64_t rmi_realm_create(uint64_t rd_pa, uint64_t params_pa);
uint64_t rmi_realm_destroy(uint64_t rd_pa);

/* v1_rmi_rec.c */
uint64_t rmi_rec_aux_count(uint64_t rd_pa, uint64_t *count);
uint64_t rmi_rec_create(uint64_t rd_pa, uint64_t rec_pa, uint64_t params_pa);
uint64_t rmi_rec_destroy(uint64_t rec_pa);

/* v1_rmi_rec_enter.c */
uint64_t rmi_rec_enter(uint64_t rec_pa, uint64_t run_pa);

/* rmi_psci.c */
uint64_t rmi_psci_complete(uint64_t calling_pa, uint64_t target_pa, uint64_t psci_status);

/* rmi_rtt.c */
uint64_t rmi_rtt_create(uint64_t rd_pa, uint64_t rtt_pa, uint64_t ipa, int64_t level);
uint64_t rmi_rtt_destroy(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t *rtt_pa,
                         uint64_t *top);
uint64_t rmi_rtt_fold(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t *rtt_pa);
/* The results are the level reached, the state, the descriptor and the RIPAS. */
uint64_t rmi_rtt_read_entry(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t results[4]);

/* v1_rmi_unprotected.c */
uint64_t rmi_rtt_map_unprotected(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t descriptor);
uint64_t rmi_rtt_unmap_unprotected(uint64_t rd_pa, uint64_t ipa, int64_t level, uint64_t *top);

/* rmi_ripas.c */
uint64_t rmi_rtt_init_ripas(uint64_t rd_pa, uint64_t base, uint64_t top, uint64_t *reached);
uint64_t rmi_rtt_set_ripas(uint64_t rd_pa, uint64_t rec_pa, uint64_t base, uint64_t top,
                           uint64_t *reached);

/* rmi_data.c. Without `contents`, the granule is mapped as it is, and nothing is measured. */
uint64_t rmi_data_add(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa, const void *contents,
                      uint64_t flags);

/* v1_rmi_data.c */
uint64_t rmi_data_create(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa, uint64_t source_pa,
                         uint64_t flags);
uint64_t rmi_data_create_unknown(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa);
uint64_t rmi_data_destroy(uint64_t rd_pa, uint64_t ipa, uint64_t *data_pa, uint64_t *top);

#endif
