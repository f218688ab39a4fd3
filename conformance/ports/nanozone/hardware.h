/* NanoZone's machine. The Sail model decides each access; this adds memory, TLBs and traps. */
#ifndef NANOZONE_HARDWARE_H
#define NANOZONE_HARDWARE_H

#include "nanozone/machine.h"
#include "port.h"
#include "sail_walk.h"

/* The process runs on cores 1 and 2. The spare one serves the OS's driver and the other worlds. */
enum { UNIT_SMMU = 0, SPARE_CORE = 3 };

enum level { EL0 = 0, EL1 = 1, EL3 = 3 };

/* The SMMU is a unit too, with only the registers of its check. */
extern struct core {
    enum level level;
    uint64_t pc;
    uint64_t registers[REGISTER_COUNT];
} cores[CORE_LIMIT], *core;

/* memory.c */

enum { BANK_COUNT = 5 };
/* Where there is memory. The last is Root memory. */
extern const struct port_range banks[BANK_COUNT];

void *physical(uint64_t pa, size_t size);
/* Where a physical address is within a view of VIEW_SIZE bytes. */
bool offset_in_view(uint64_t pa, uint64_t *offset);

/* mmu.c */

bool passes_gpc(enum zState state, enum kit_pas pas, uint64_t pa);
/* The bytes that the running unit reaches; NULL on a fault. */
void *reach_physical(enum zState state, enum kit_pas pas, uint64_t pa, size_t size);
void *reach_virtual(enum zAccess access, uint64_t va, size_t size);

/* core.c */

bool fetch(uint64_t va, uint32_t *instruction);
/* Takes the core from EL0 to the kernel, through the Monitor if the vectors lead there. */
void take_interrupt(void);

#endif
