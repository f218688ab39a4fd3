/*
 * Where the versions of the RMM differ within code that they share. The files of this folder whose
 * names start with v1_ are 1.0's alone, and 2.0 links ../rmm2 in their place. Besides what is here,
 * each version defines rmi_dispatch, rsi_handle_call, granule_retire and token_make.
 */
#ifndef RMM_VERSION_H
#define RMM_VERSION_H

#include "rmm/realm.h"

struct ripas_change {
    enum ripas ripas;
    bool is_requested; /* by the Realm */
    bool may_change_assigned;
    bool may_change_destroyed;
    struct measurements *measurements; /* where to record each entry, or NULL */
};

/* What RTT_INIT_RIPAS does to an entry. */
struct ripas_change version_initial_change(struct realm *realm);

/* Whether a range command that has chosen `count` entries may add the next. */
bool version_has_room(const struct rtt_cursor *next, unsigned count);

/*
 * A command has passed its checks, and is about to change `count` entries. Unless this gives
 * RMI_SUCCESS, it changes nothing and returns that status.
 */
uint64_t version_admit(const struct rtt_cursor *first, unsigned count);

/* Drops what an SMMU has cached of an entry that has just been made invalid. */
void version_invalidate_dma(const struct rtt_cursor *cursor);

#endif
