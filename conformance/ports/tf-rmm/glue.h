/* What the port's files share. Each includes this first, so that its hooks are not weak. */
#ifndef PORT_GLUE_H
#define PORT_GLUE_H

#define PORT_DEFINES_HOOKS
#include "include/port_hooks.h"

#include "../../kit/port.h"

#include <smc-rmi.h>

#ifndef SMC_RMI_DATA_CREATE_UNKNOWN
#error "This TF-RMM has no RMI 1.0, the only version that is modelled. Use v0.8.0 or earlier."
#endif

/* The CPU whose registers and mappings the firmware uses. */
unsigned glue_cpu(void);

uint64_t *glue_system_register(enum kit_register which);
void *glue_physical(uint64_t pa, size_t size);
bool glue_granule_of_lock(const volatile uint8_t *lock, uint64_t *pa);
void glue_switch_cpu(unsigned from, unsigned to);
void glue_require_free_slots(void);

#endif
