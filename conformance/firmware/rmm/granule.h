/*
 * What each granule is used for. Its state changes only under its lock, and locks go in this order:
 *
 *  1. Granules that the Host named, lowest address first. Each is checked as soon as it is locked,
 *     and a wrong one released, so a false claim never holds a lock out of order while waiting.
 *  2. Tables, from root to leaf and hand over hand; adjacent roots by address.
 *  3. One data granule, or one auxiliary granule.
 *
 * In RMM 1.0, a DELEGATED granule holds only zeros. rmm2/operation.h says what 2.0 adds.
 */
#ifndef RMM_GRANULE_H
#define RMM_GRANULE_H

#include <stdatomic.h>

#include "platform.h"

enum granule_state {
    GRANULE_UNDELEGATED,
    GRANULE_DELEGATED,
    GRANULE_RD,
    GRANULE_REC,
    GRANULE_REC_AUX,
    GRANULE_DATA,
    GRANULE_RTT,
    GRANULE_INTERNAL, /* 2.0: donated by the Host */
    GRANULE_PDEV,     /* 2.0 */
    GRANULE_VDEV,     /* 2.0 */
    GRANULE_DEV,      /* 2.0: device memory that is mapped */
};

struct granule {
    struct lock lock;
    enum granule_state state;
    /* An RD's RECs, a table's TABLE and ASSIGNED entries, or 1 for a running REC. */
    atomic_uint references;
};

/* One of the granules that the Host named. */
struct claim {
    uint64_t pa;
    enum granule_state state;
    struct granule *granule; /* set when it is locked */
};

/* Takes no lock. NULL if unaligned or out of bounds. */
struct granule *granule_at(uint64_t pa);

/* Locks a granule that the Host named. NULL if unaligned, out of bounds or in another state. */
struct granule *granule_claim(uint64_t pa, enum granule_state state);

/* Locks all of them, or none. Naming a granule twice is a failure. */
bool granule_claim_all(struct claim *claims, size_t count);
void granule_unlock_all(const struct claim *claims, size_t count);

/* Locks a granule that the RMM's own records name. */
struct granule *granule_lock(uint64_t pa, enum granule_state state);
void granule_unlock(struct granule *granule);

uint64_t granule_address(const struct granule *granule);
void *granule_contents(const struct granule *granule);
void granule_wipe(const struct granule *granule);

/* Makes a locked granule DELEGATED and unlocks it. RMM 1.0 wipes it first. */
void granule_retire(struct granule *granule);

/* Copies the start of a Host buffer. False if it is unaligned, out of bounds or not Non-secure. */
bool read_host_buffer(uint64_t pa, void *copy, size_t size);

#endif
