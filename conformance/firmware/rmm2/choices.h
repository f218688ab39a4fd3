/* What the specification leaves to the firmware. -DLONG_FORM makes stateful all that may be so. */
#ifndef RMM2_CHOICES_H
#define RMM2_CHOICES_H

#include "rmm/rmm.h"

enum { HANDLES = 8, PRIVATE_MECS = 2, REC_DONATION = 3, SMMU_DONATION = 2, MAX_RANGE = 512 };

/* Donations and reclaims are counted in granules, and the budget as operation.h says. */
#ifdef LONG_FORM
enum { FIRST_BUDGET = 1, RMM_DONATION = 1, REALM_DONATION = 2, RECLAIM_AT_ONCE = 1 };
enum { DEVICE_DONATION = 1 };
#else
enum { FIRST_BUDGET = 1 << 20, RMM_DONATION = 0, REALM_DONATION = 0, RECLAIM_AT_ONCE = 3 };
enum { DEVICE_DONATION = 0 };
#endif

/* Register 0 is the lower half of 1.0's. */
#define FEATURE_REGISTER_0 (RMM_FEATURES & UINT32_MAX)
/* Devices, with more VDEVs to a PDEV than there are granules to hold them. */
#define FEATURE_REGISTER_2 (1 << 0 | 15 << 4)
/* 4 KiB granules, SHA-256, SHA-512, and 1 GiB for a GPT entry of level 0; no planes. */
#define FEATURE_REGISTERS_1_TO_4                                                                   \
    1 << 0 | 1 << 3 | 1 << 5 | MAX_RECS_ORDER << 6 | PROTECTED_SIZE_CODE << 14,                    \
        FEATURE_REGISTER_2, 0, PRIVATE_MECS

#endif
