/* The EL3 monitor: moves granules between the Non-secure world and the Realm or Secure world. */
#ifndef EL3_MONITOR_H
#define EL3_MONITOR_H

#include "platform.h"

#define MONITOR_DELEGATE 0xc40001b0u
#define MONITOR_UNDELEGATE 0xc40001b1u

#define MONITOR_SUCCESS UINT64_C(0)
#define MONITOR_UNKNOWN ((uint64_t)-1)
#define MONITOR_BAD_ADDRESS ((uint64_t)-2)
#define MONITOR_BAD_PAS ((uint64_t)-3)

void monitor_boot(void);
/* Next, on a machine with devices. The range must lie in Root memory's gigabyte. */
void monitor_add_device_memory(uint64_t base, uint64_t size);

/* An SMC from `world`, which is PAS_REALM or PAS_SECURE; returns x0. */
uint64_t monitor_handle_call(enum pas world, uint32_t function, uint64_t pa);

#endif
