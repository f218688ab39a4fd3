/* The driver of the SMMU's Realm interface. All of it runs under `host_lock`. */
#ifndef DEVICES_SMMU_H
#define DEVICES_SMMU_H

#include "rmm/rtt.h"
#include "rmm2/devices/machine.h"

/* The stream table has two levels. A level-2 table fills one granule. */
enum { SMMU_SPLIT = 6, SMMU_TABLE_ENTRIES = 1 << SMMU_SPLIT };
enum { SMMU_TABLES = 1 << (SMMU_STREAM_BITS - SMMU_SPLIT) };

/* Takes SMMU_DONATION granules, aligned to their size, until it is disabled. */
void smmu_enable(uint64_t memory_pa);
void smmu_disable(void);

/* A level-2 table is empty when it comes, and must be so when it goes. */
void smmu_link_table(uint64_t table, uint64_t pa);
void smmu_unlink_table(uint64_t table);

/* Translates a stream through a Realm's tables, or stops. Each is complete when it returns. */
void smmu_attach(uint64_t stream_id, const struct rtt_tree *tree);
void smmu_detach(uint64_t stream_id, const struct rtt_tree *tree);

#endif
