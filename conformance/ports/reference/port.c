/* The machine that the reference firmware runs on, as the kit sees it. */
#include "port.h"

#include "el3/monitor.h"
#include "reference.h"
#include "rmm/granule.h"

static uint64_t memory[MEMORY_GRANULES * GRANULE_SIZE / 8];
static uint64_t root_memory[ROOT_MEMORY_SIZE / 8];

static void *physical(uint64_t pa, size_t size)
{
    if (port_range_holds(MEMORY_BASE, MEMORY_SIZE, pa, size))
        return (char *)memory + (pa - MEMORY_BASE);
    if (port_range_holds(FAR_MEMORY_BASE, FAR_MEMORY_SIZE, pa, size))
        return (char *)memory + MEMORY_SIZE + (pa - FAR_MEMORY_BASE);
    if (port_range_holds(ROOT_MEMORY_BASE, ROOT_MEMORY_SIZE, pa, size))
        return (char *)root_memory + (pa - ROOT_MEMORY_BASE);
    return NULL;
}

static void boot(void)
{
    monitor_boot();
    if (port_devices())
        monitor_add_device_memory(port_devices()->memory_base, port_devices()->memory_size);
}

static uint64_t el3_call(enum kit_pas world, const uint64_t x[KIT_REGISTERS])
{
    return monitor_handle_call((enum pas)world, (uint32_t)x[0], x[1]);
}

static bool granule_of_lock(const volatile uint8_t *lock, uint64_t *pa)
{
    *pa = granule_address((const void *)((uintptr_t)lock - offsetof(struct granule, lock)));
    return is_delegable_granule(*pa);
}

static const struct port_range banks[] = {{MEMORY_BASE, MEMORY_SIZE, KIT_PAS_NS},
                                          {FAR_MEMORY_BASE, FAR_MEMORY_SIZE, KIT_PAS_NS}};

/* An extension defines this to add its agents. Without one, its address is NULL. */
extern const struct port_design added_design __attribute__((weak));

const struct port port = {
    .memory = banks,
    .memory_count = MEMORY_BANKS,
    .boot = boot,
    .physical = physical,
    .el3_call = el3_call,
    .rmm = &reference_rmm,
    .design = &added_design,
    .granule_of_lock = granule_of_lock,
};
