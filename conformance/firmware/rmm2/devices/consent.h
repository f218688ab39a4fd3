/*
 * A Realm's calls on its devices. Each exits so that the Host can name the VDEV, and goes on at the
 * next entry, under `host_lock`. Until it ends, its arguments stay in the REC's registers.
 */
#ifndef DEVICES_CONSENT_H
#define DEVICES_CONSENT_H

#include "rmm/rec.h"

enum device_call_stage { CALL_NONE, CALL_AWAITS_VDEV, CALL_HAS_VDEV, CALL_AWAITS_VALIDATION };

/* What the Host has yet to validate. All zero at any other stage. */
struct validation {
    uint64_t next, top, pa, flags;
    uint64_t lock_nonce;
};

struct device_call {
    enum device_call_stage stage;
    uint64_t vdev_pa; /* It holds no reference, so anything may be there by now. */
    struct validation validation;
};

/* The contents of a REC granule in RMM 2.0. */
struct rec2 {
    struct rec common;
    struct device_call device_call;
};

_Static_assert(sizeof(struct rec2) <= GRANULE_SIZE, "a REC fits its granule");

static inline struct device_call *device_call_of(struct rec *rec)
{
    return &((struct rec2 *)rec)->device_call;
}

/* For a running REC that has made one of the four calls. */
enum destination device_call_begin(struct rec *rec, uint64_t *exit);

/* Goes on with the call behind the last exit, if there was one. That can cause another exit. */
enum destination device_call_resume(struct rec *rec, const uint64_t *entry, uint64_t *exit);

#endif
