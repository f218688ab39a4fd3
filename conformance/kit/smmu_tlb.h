/* What the SMMU has cached of Realms' tables. It never evicts, and no CPU's TLBI reaches it. */
#ifndef KIT_SMMU_TLB_H
#define KIT_SMMU_TLB_H

#include "stage2.h"

extern const struct stage2_cache smmu_tlb;

void smmu_tlb_invalidate(const struct invalidation *what);

#endif
