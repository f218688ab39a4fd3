/* The reference firmware's devices, on the kit's mock device and SMMU. */
#include "rmm2/devices/machine.h"

#include "device_layout.h"

_Static_assert(DEVICE_MEMORY_BASE == LAYOUT_DEVICE_MEMORY &&
                   DEVICE_MEMORY_SIZE == LAYOUT_DEVICE_MEMORY_SIZE &&
                   0 + SMMU_STREAM_BITS == LAYOUT_STREAM_BITS,
               "the firmware is built for the kit's layout");

bool platform_is_host_bridge(uint64_t pa)
{
    return pa == device_layout.host_bridge;
}

bool platform_is_root_port(uint64_t id)
{
    for (size_t i = 0; i < device_layout.root_port_count; i++)
        if (device_layout.root_ports[i] == id)
            return true;
    return false;
}

bool platform_is_smmu(uint64_t pa)
{
    return pa == device_layout.smmu;
}

bool platform_function_has(uint64_t function, uint64_t pa, uint64_t size)
{
    for (size_t i = 0; i < device_layout.function_count; i++) {
        const struct port_function *known = &device_layout.functions[i];
        if (known->id == function)
            return port_range_holds(known->base, known->size, pa, size);
    }
    return false;
}

uint64_t platform_smmu_read(uint64_t offset)
{
    return kit_smmu_read(offset);
}

void platform_smmu_write(uint64_t offset, uint64_t value)
{
    kit_smmu_write(offset, value);
}
