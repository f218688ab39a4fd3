/* A Realm's stage-2 MMU, with 4 KiB granules. */
#ifndef KIT_STAGE2_H
#define KIT_STAGE2_H

#include "tlb.h"

#define VTCR_WIDE_VMID (UINT64_C(1) << 19)
#define VTCR_SETS_ACCESSED (UINT64_C(1) << 21)
#define VTCR_LPA2 (UINT64_C(1) << 32)
#define VTCR_FIVE_LEVELS (UINT64_C(1) << 33)

struct stage2_registers {
    uint64_t vttbr;
    uint64_t vtcr;
};

unsigned stage2_vmid(struct stage2_registers registers);
bool stage2_has_lpa2(struct stage2_registers registers);

/* The CPU runs a Realm with these registers, which must last until it is told NULL. */
void stage2_set_running(unsigned cpu, const struct stage2_registers *registers);
/* Those of some CPU that runs this VMID, or NULL. */
const struct stage2_registers *stage2_running(unsigned vmid);

/* What the tables have in place of a cached entry now. False if nothing that may be cached. */
bool stage2_refetch(struct stage2_registers registers, struct translation *entry);

/* Finds the 8 aligned bytes at `ipa`. Returns 0, or the fault status code of the abort. */
unsigned stage2_access(struct stage2_registers registers, uint64_t ipa, bool write,
                       uint64_t **word);

/* A TLB other than the CPUs'. Its functions are like tlb_find and tlb_add. */
struct stage2_cache {
    bool (*find)(unsigned vmid, uint64_t ipa, struct translation *found);
    void (*add)(struct translation entry);
};

unsigned stage2_access_through(const struct stage2_cache *cache, struct stage2_registers registers,
                               uint64_t ipa, bool write, uint64_t **word);

#endif
