/* The Realm descriptor: the contents of an RD granule. */
#ifndef RMM_REALM_H
#define RMM_REALM_H

#include "rmm/measurement.h"
#include "rmm/rtt.h"

enum realm_state { REALM_NEW, REALM_ACTIVE, REALM_SYSTEM_OFF, REALM_ZOMBIE /* 2.0 */ };

struct realm {
    /* Written under the RD's lock. A REC, which keeps the RD alive, reads it without. */
    _Atomic enum realm_state state;
    struct rtt_tree tree;
    uint64_t next_rec_index;
    uint64_t breakpoints, watchpoints;
    struct measurements measurements;
    uint64_t personalization[PERSONALIZATION_WORDS];
};

_Static_assert(sizeof(struct realm) <= GRANULE_SIZE, "a Realm descriptor fits its granule");

/* Whether the parameters that both versions have are valid. Leaves the VMID to the caller. */
bool realm_parse(const uint64_t *params, struct rtt_tree *tree);

/* Turns DELEGATED granules, which nobody else can take meanwhile, into an RD and its roots. */
void realm_initialize(struct granule *rd, const struct rtt_tree *tree, const uint64_t *params);

static inline struct realm *realm_of(const struct granule *rd)
{
    return granule_contents(rd);
}

/* For a running REC, which holds no lock and keeps its RD alive. */
static inline struct realm *realm_lock(const struct granule *rd)
{
    return realm_of(granule_lock(granule_address(rd), GRANULE_RD));
}

/* Trades a locked RD for the table where the walk ends. A locked table keeps its Realm alive. */
static inline struct rtt_cursor realm_unlock_and_walk(struct granule *rd, uint64_t ipa, int level)
{
    struct rtt_cursor cursor = rtt_lock_root(&realm_of(rd)->tree, ipa);
    granule_unlock(rd);
    rtt_descend(&cursor, ipa, level);
    return cursor;
}

#endif
