/* The SMMU's registers and its way to memory, for its other parts. kit.h describes it. */
#ifndef KIT_SMMU_H
#define KIT_SMMU_H

#include "kit.h"

enum { SMMU_QUEUE_BITS = 8 };

struct smmu_registers {
    uint64_t control, errors, errors_seen;
    uint64_t stream_table, stream_format;
    uint64_t queue, producer, consumer;
};
extern struct smmu_registers smmu_registers;

/* For the SMMU's own tables and queue; NULL for a fault. */
void *smmu_memory(enum kit_pas pas, uint64_t pa, size_t size);

#endif
