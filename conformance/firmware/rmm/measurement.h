/* What a Realm was built from, and what it has recorded since. */
#ifndef RMM_MEASUREMENT_H
#define RMM_MEASUREMENT_H

#include "platform.h"
#include "rmm/interface.h"

/* Guarded by the RD's lock, but for the algorithm, which never changes. */
struct measurements {
    uint8_t algorithm;
    uint64_t slots[MEASUREMENT_SLOTS][MEASUREMENT_WORDS]; /* Short digests end in zeros. */
};

/* These make up the initial measurement, and so are only for a NEW Realm. */
void measure_realm(struct measurements *measurements, const uint64_t *params);
void measure_rec(struct measurements *measurements, const uint64_t *params);
void measure_data(struct measurements *measurements, uint64_t ipa, uint64_t flags,
                  const void *contents);
void measure_ripas(struct measurements *measurements, uint64_t base, uint64_t size);

/* The Realm's own contribution to one of the other slots: at most a digest's size. */
void measure_extension(struct measurements *measurements, unsigned slot, const void *value,
                       size_t size);

#endif
