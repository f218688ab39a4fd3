/* The SMMU's Realm stream table, and what it has cached of that. */
#ifndef KIT_SMMU_STREAMS_H
#define KIT_SMMU_STREAMS_H

#include "kit.h"

/* Finds the 8 aligned bytes that a device means by `address`; NULL for any abort. */
uint64_t *streams_access(uint64_t stream, uint64_t address, bool write);

void streams_prefetch(uint64_t stream);
/* Drops the entries of all that differ from `stream` in at most so many low bits. */
void streams_forget(uint64_t stream, unsigned bits);

#endif
