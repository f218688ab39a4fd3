/* TF-RMM's physical memory and its mapping slots, behind the kit's granule protection check. */
#include "glue.h"

#include <buffer.h>
#include <host_harness.h>
#include <platform_api.h>
#include <string.h>

#undef GRANULE_SIZE /* The monitor has the same. */
#include "el3/monitor.h"

_Static_assert(RMM_MAX_GRANULES >= MEMORY_SIZE / GRANULE_SIZE, "RMM_MAX_GRANULES is too small");

enum { AUX_SLOTS = MAX_REC_AUX_GRANULES };

static _Alignas(GRANULE_SIZE) char memory[MEMORY_SIZE];
static _Alignas(GRANULE_SIZE) char root_memory[ROOT_MEMORY_SIZE];

/*
 * A REC's auxiliary granules may lie anywhere, but the firmware expects to see them side by side,
 * at the same address on every CPU. They are copied into this window while their CPU runs.
 */
static _Alignas(GRANULE_SIZE) char window[AUX_SLOTS][GRANULE_SIZE];

static struct slot {
    char *granule;
    char *mapped; /* NULL while the slot is free */
} slots[KIT_CPUS][NR_CPU_SLOTS];

void *glue_physical(uint64_t pa, size_t size)
{
    if (port_range_holds(MEMORY_BASE, MEMORY_SIZE, pa, size))
        return memory + (pa - MEMORY_BASE);
    if (port_range_holds(ROOT_MEMORY_BASE, ROOT_MEMORY_SIZE, pa, size))
        return root_memory + (pa - ROOT_MEMORY_BASE);
    return NULL;
}

unsigned long plat_granule_addr_to_idx(unsigned long pa)
{
    return is_delegable_granule(pa) ? (pa - MEMORY_BASE) / GRANULE_SIZE : UINT64_MAX;
}

unsigned long plat_granule_idx_to_addr(unsigned long index)
{
    return MEMORY_BASE + index * GRANULE_SIZE;
}

static void copy_in(const struct slot *slot)
{
    if (slot->mapped && slot->mapped != slot->granule)
        memcpy(slot->mapped, slot->granule, GRANULE_SIZE);
}

static void copy_out(const struct slot *slot)
{
    if (slot->mapped && slot->mapped != slot->granule)
        memcpy(slot->granule, slot->mapped, GRANULE_SIZE);
}

void glue_switch_cpu(unsigned from, unsigned to)
{
    for (unsigned i = SLOT_REC_AUX0; i < SLOT_REC_AUX0 + AUX_SLOTS; i++) {
        copy_out(&slots[from][i]);
        copy_in(&slots[to][i]);
    }
}

void *host_buffer_arch_map(unsigned int number, unsigned long pa)
{
    struct slot *slot = &slots[glue_cpu()][number];
    /* The Host may take its memory away at any time, so that is checked at each copy instead. */
    slot->granule = number == SLOT_NS ? glue_physical(pa, GRANULE_SIZE)
                                      : kit_access(KIT_PAS_REALM, pa, GRANULE_SIZE);
    if (!slot->granule)
        kit_panic("the firmware faulted on a granule that it takes for its own");

    unsigned aux = number - SLOT_REC_AUX0;
    slot->mapped = aux < AUX_SLOTS ? window[aux] : slot->granule;
    copy_in(slot);
    return slot->mapped;
}

unsigned int host_buffer_arch_va_to_slot(void *address)
{
    for (unsigned number = 0; number < NR_CPU_SLOTS; number++) {
        const char *mapped = slots[glue_cpu()][number].mapped;
        if (mapped && (uintptr_t)address - (uintptr_t)mapped < GRANULE_SIZE)
            return number;
    }
    kit_panic("the firmware unmapped an address that it had not mapped");
}

void host_buffer_arch_unmap(void *address)
{
    struct slot *slot = &slots[glue_cpu()][host_buffer_arch_va_to_slot(address)];
    copy_out(slot);
    slot->mapped = NULL;
}

static bool copy_with_host(void *to, const void *from, const char *hosts, size_t size)
{
    if (!kit_access(KIT_PAS_NS, MEMORY_BASE + (uint64_t)(hosts - memory), size))
        return false;
    memcpy(to, from, size);
    return true;
}

bool host_memcpy_ns_read(void *to, const void *from, unsigned long size)
{
    return copy_with_host(to, from, from, size);
}

bool host_memcpy_ns_write(void *to, const void *from, unsigned long size)
{
    return copy_with_host(to, from, to, size);
}

unsigned long host_gtsi_delegate(unsigned long pa)
{
    return platform_call_monitor(MONITOR_DELEGATE, pa);
}

unsigned long host_gtsi_undelegate(unsigned long pa)
{
    return platform_call_monitor(MONITOR_UNDELEGATE, pa);
}
