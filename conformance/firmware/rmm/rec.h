/*
 * A Realm execution context: the contents of a REC granule. While the REC runs they belong to the
 * CPU that runs it, which holds a reference and no lock; otherwise the granule's lock guards them.
 */
#ifndef RMM_REC_H
#define RMM_REC_H

#include "rmm/rmm.h"
#include "rmm/rtt.h"
#include "rmm/token.h"

/* An IPA_STATE_SET that the Host has yet to answer; all zero if there is none. */
struct ripas_request {
    uint64_t next, top;
    enum ripas ripas;
    bool may_change_destroyed;
};

/* A CPU_ON or AFFINITY_INFO that awaits PSCI_COMPLETE; all zero if there is none. */
struct psci_request {
    uint32_t function;
    uint64_t mpidr, entry_point, context_id;
};

struct host_call {
    bool pending;
    uint64_t ipa; /* of the block that takes the reply */
};

/* What the Host may do about the abort that caused the last exit. */
struct pending_abort {
    bool may_inject;
    bool may_emulate;
    struct trap trap;
};

struct rec {
    struct granule *rd;
    struct rtt_tree tree;
    uint64_t aux_pa[REC_AUX_GRANULES]; /* 1.0 */
    uint64_t mpidr;
    bool runnable;
    struct realm_context context;
    struct ripas_request ripas_request;
    struct pending_abort abort;
    struct psci_request psci_request;
    struct host_call host_call;
    struct token token;
};

_Static_assert(sizeof(struct rec) <= GRANULE_SIZE, "a REC fits its granule");

enum { INSTRUCTION_SIZE = 4 };

/* Where a trap leads. A handler that chooses the Host fills in the exit record first. */
enum destination { TO_REALM, TO_HOST };

/* rec.c */
uint64_t rec_check_creation(const struct granule *rd, const uint64_t *params);
void rec_initialize(struct granule *rd, struct granule *granule, const uint64_t *params);

/* rec_run.c. The exit must start as zeros, which every field that it does not define keeps. */
bool rec_takes_entry(const struct rec *rec, const uint64_t *entry);
void rec_run(struct rec *rec, const uint64_t *entry, uint64_t *exit);

/* The lowest affinity field has four bits, and is followed by four reserved ones. */
static inline uint64_t mpidr_of(uint64_t index)
{
    return index >> 4 << 8 | (index & 0xf);
}

static inline struct rec *rec_of(const struct granule *granule)
{
    return granule_contents(granule);
}

static inline bool rec_is_running(const struct granule *granule)
{
    return granule->references != 0;
}

#endif
