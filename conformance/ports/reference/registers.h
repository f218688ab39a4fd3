/* The reference platform keeps a running Realm's system registers in its context. */
#ifndef REFERENCE_REGISTERS_H
#define REFERENCE_REGISTERS_H

#include "kit.h"

uint64_t *reference_system_register(enum kit_register which);

#endif
