/* The Realm Management Monitor as a platform sees it. Its zeroed state is its boot state. */
#ifndef RMM_RMM_H
#define RMM_RMM_H

#include "platform.h"

enum {
    MIN_IPA_BITS = 32,
    MAX_IPA_BITS = 48,
    MAX_BREAKPOINTS = 1, /* as the interface counts them: one fewer than there are */
    MAX_WATCHPOINTS = 1,
    MAX_PMU_COUNTERS = 31,
    MAX_RECS_ORDER = 3, /* small, so that a trace can reach the limit */
    REC_AUX_GRANULES = 16,
};

/* Feature register 0: a PMU and both hash algorithms; neither LPA2 nor SVE. */
#define RMM_FEATURES                                                                               \
    ((uint64_t)MAX_IPA_BITS | (uint64_t)MAX_BREAKPOINTS << 14 | (uint64_t)MAX_WATCHPOINTS << 20 |  \
     UINT64_C(1) << 26 | (uint64_t)MAX_PMU_COUNTERS << 27 | UINT64_C(3) << 32 |                    \
     (uint64_t)(GIC_LIST_REGISTERS - 1) << 34 | (uint64_t)MAX_RECS_ORDER << 38)

/* An SMC from the Host. The status and results replace x0..x4, and x5..x16 are cleared. */
void rmm_handle_call(uint64_t x[GENERAL_REGISTERS]);

#endif
