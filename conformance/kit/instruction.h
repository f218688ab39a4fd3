/* A Realm's waits, HVCs and accesses to system registers, under the firmware's trap controls. */
#ifndef KIT_INSTRUCTION_H
#define KIT_INSTRUCTION_H

#include "kit.h"

/* Takes the syndrome that it would trap with. If it does not, it has been executed. */
bool instruction_traps(uint64_t esr, uint64_t x[KIT_REGISTERS]);

#endif
