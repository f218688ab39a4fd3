/* All that the firmware knows of the machine's devices. A platform defines these functions. */
#ifndef DEVICES_MACHINE_H
#define DEVICES_MACHINE_H

#include "platform.h"

/* Non-coherent device memory. It lies within one gigabyte, which has no other delegable memory. */
#define DEVICE_MEMORY_BASE UINT64_C(0x50000000)
#define DEVICE_MEMORY_SIZE UINT64_C(0x800000)
#define DEVICE_GRANULES (DEVICE_MEMORY_SIZE / GRANULE_SIZE)

/* One SMMU serves every function. */
enum { SMMU_STREAM_BITS = 10 };

static inline uint64_t device_granule_number(uint64_t pa)
{
    return (pa - DEVICE_MEMORY_BASE) / GRANULE_SIZE;
}

static inline bool is_device_granule(uint64_t pa)
{
    return pa % GRANULE_SIZE == 0 && device_granule_number(pa) < DEVICE_GRANULES;
}

bool platform_is_host_bridge(uint64_t pa);
bool platform_is_root_port(uint64_t id);
bool platform_is_smmu(uint64_t pa);

/* Whether all of the range is the function's own. A real device says so in its interface report. */
bool platform_function_has(uint64_t function, uint64_t pa, uint64_t size);

/* A register of the SMMU, by its offset from the base. */
uint64_t platform_smmu_read(uint64_t offset);
void platform_smmu_write(uint64_t offset, uint64_t value);

#endif
