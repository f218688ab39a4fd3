/* A Realm's stage-2 MMU: 4 KiB granules, 48-bit addresses, and a TLB that never evicts. */
#ifndef KIT_STAGE2_H
#define KIT_STAGE2_H

#include "kit.h"

struct stage2_registers {
    uint64_t vttbr;
    uint64_t vtcr;
};

/* The CPU runs a Realm with these registers, which must last until it is told NULL. */
void stage2_set_running(unsigned cpu, const struct stage2_registers *registers);

/* Finds the 8 aligned bytes at `ipa`. Returns 0, or the fault status code of the abort. */
unsigned stage2_access(struct stage2_registers registers, uint64_t ipa, bool write,
                       uint64_t **word);

#endif
