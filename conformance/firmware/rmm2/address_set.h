/* Physical ranges, as the Host and the RMM pass them: in one descriptor, or in a list. */
#ifndef RMM2_ADDRESS_SET_H
#define RMM2_ADDRESS_SET_H

#include "rmm2/operation.h"

#define RANGE_UNDELEGATED (UINT64_C(1) << 63)

/* Descriptors from the Host, and a run of memory that has been decoded but not taken. */
struct address_set {
    const uint64_t *next, *end;
    uint64_t pa, size;
};

uint64_t range_descriptor(uint64_t pa, unsigned count, int level);
uint64_t range_size(uint64_t descriptor);

/* How many descriptors fit. A list ends with its page. */
uint64_t list_capacity(uint64_t list_pa);

/* list_align, list_pas */
bool list_is_usable(uint64_t list_pa);
bool list_read(uint64_t list_pa, uint64_t count, struct address_set *set);
bool list_write(uint64_t list_pa, const uint64_t *descriptors, uint64_t count);

/* Takes the next `size` bytes. False unless they are there, contiguous and aligned to that size. */
bool address_set_take(struct address_set *set, uint64_t size, uint64_t *pa);

#endif
