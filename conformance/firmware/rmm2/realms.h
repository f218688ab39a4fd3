/* The contents of an RD granule in RMM 2.0. */
#ifndef RMM2_REALMS_H
#define RMM2_REALMS_H

#include "rmm/realm.h"

struct realm2 {
    struct realm common;
    bool has_private_mec, allows_devices;
    unsigned vdevs;
    uint64_t instance; /* No other Realm has had this number. */
};

_Static_assert(sizeof(struct realm2) <= GRANULE_SIZE, "a Realm descriptor fits its granule");

static inline struct realm2 *realm2_of(const struct granule *rd)
{
    return granule_contents(rd);
}

#endif
