/* TF-RMM's physical memory and its mapping slots, behind the kit's granule protection check. */
#include "glue.h"

#include "../../kit/footprint.h"

#include <buffer.h>
#include <granule.h>
#include <host_harness.h>
#include <platform_api.h>
#include <string.h>
#if GLUE_RMI == 2
#include <dev.h>
#endif

#undef GRANULE_SIZE /* The monitor has the same. */
#include "el3/monitor.h"

#if GLUE_RMI == 1
_Static_assert(RMM_MAX_GRANULES >= MEMORY_GRANULES, "RMM_MAX_GRANULES is too small");
#endif

enum { AUX_SLOTS = MAX_REC_AUX_GRANULES };

static _Alignas(GRANULE_SIZE) char memory[MEMORY_GRANULES * GRANULE_SIZE];
static _Alignas(GRANULE_SIZE) char root_memory[ROOT_MEMORY_SIZE];
/* Where each granule is, if not in `memory`. */
static char *moved[MEMORY_GRANULES];

/*
 * A REC's auxiliary granules may lie anywhere, but the firmware expects to see them side by side,
 * at the same address on every CPU. They are copied into this window while their CPU runs.
 */
static _Alignas(GRANULE_SIZE) char window[AUX_SLOTS][GRANULE_SIZE];

static struct slot {
    uint64_t pa;
    char *granule;
    char *mapped; /* NULL while the slot is free */
} slots[KIT_CPUS][NR_CPU_SLOTS];
static unsigned last_unmapped;

void *glue_physical(uint64_t pa, size_t size)
{
    if (port_range_holds(MEMORY_BASE, MEMORY_SIZE, pa, size) ||
        port_range_holds(FAR_MEMORY_BASE, FAR_MEMORY_SIZE, pa, size)) {
        const uint64_t number = granule_number(pa);
        return (moved[number] ? moved[number] : memory + number * GRANULE_SIZE) + pa % GRANULE_SIZE;
    }
    if (port_range_holds(ROOT_MEMORY_BASE, ROOT_MEMORY_SIZE, pa, size))
        return root_memory + (pa - ROOT_MEMORY_BASE);
    return NULL;
}

void *glue_own_granule(uint64_t pa)
{
    void *contents = kit_access(KIT_PAS_REALM, pa, GRANULE_SIZE);
    if (!contents)
        kit_panic("the firmware faulted on a granule that it takes for its own");
    return contents;
}

void glue_move_granule(uint64_t pa, char *page)
{
    if (!is_delegable_granule(pa))
        kit_panic("the firmware mapped an address that is not memory");
    const void *before = glue_physical(pa, GRANULE_SIZE);
    moved[granule_number(pa)] = page;
    memmove(glue_physical(pa, GRANULE_SIZE), before, GRANULE_SIZE);
    /* A race knows a granule by where its bytes are. */
    footprint_forget(before);
}

unsigned long plat_granule_addr_to_idx(unsigned long pa)
{
    return is_delegable_granule(pa) ? granule_number(pa) : UINT64_MAX;
}

unsigned long plat_granule_idx_to_addr(unsigned long index)
{
    return numbered_granule(index);
}

#if GLUE_RMI == 2
unsigned long plat_get_num_granules(void)
{
    return MEMORY_GRANULES;
}

/* SPDM's measurements are the whole device's, so the app is not told whose they are. */
uint32_t glue_mapped_function(void)
{
    const struct vdev *vdev = (void *)slots[glue_cpu()][SLOT_VDEV].mapped;
    if (!vdev)
        kit_panic("the firmware asked for measurements without a VDEV");
    return (uint32_t)vdev->tdi_id;
}
#endif

bool glue_granule_of_lock(const volatile uint8_t *lock, uint64_t *pa)
{
#if GLUE_RMI == 2
    if (glue_device_granule_of_lock(lock, pa))
        return true;
#endif
    uintptr_t offset = (uintptr_t)lock - (uintptr_t)addr_to_granule(MEMORY_BASE);
    *pa = plat_granule_idx_to_addr(offset / sizeof(struct granule));
    return offset < MEMORY_GRANULES * sizeof(struct granule);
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
    if (slot->mapped) /* On a real machine, the mapping fails. */
        kit_panic("the firmware mapped a granule into a slot that is in use");
    /* The Host may take its memory away at any time, so that is checked at each copy instead. */
    slot->granule = number == SLOT_NS ? glue_physical(pa, GRANULE_SIZE) : glue_own_granule(pa);
    if (!slot->granule)
        kit_panic("the firmware mapped an address of the Host's that is not memory");
    slot->pa = pa;

    unsigned aux = number - SLOT_REC_AUX0;
    slot->mapped = aux < AUX_SLOTS ? window[aux] : slot->granule;
    copy_in(slot);
    return slot->mapped;
}

static unsigned slot_at(const void *address)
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
    last_unmapped = slot_at(address);
    struct slot *slot = &slots[glue_cpu()][last_unmapped];
    copy_out(slot);
    slot->mapped = NULL;
}

/*
 * From 2.0, a word of the RD has the Realm's state and counts its running RECs, without a lock.
 * Table entries are read in the same way, but under a lock, and too often to switch at each.
 */
void port_share_if_in_rd(const volatile uint64_t *word, bool changes)
{
    const char *rd = slots[glue_cpu()][SLOT_RD].mapped;
    if (GLUE_RMI == 2 && rd && (uintptr_t)word - (uintptr_t)rd < GRANULE_SIZE)
        kit_share(word, sizeof *word, changes);
}

/* TF-RMM asserts the same, but only in a Debug build. */
void glue_require_free_slots(void)
{
    for (unsigned number = 0; number < NR_CPU_SLOTS; number++)
        if (slots[glue_cpu()][number].mapped)
            kit_panic("the firmware returned with a granule still mapped");
}

/* The firmware asks this only of the address that it has just unmapped. */
unsigned int host_buffer_arch_va_to_slot(__attribute__((unused)) void *address)
{
    return last_unmapped;
}

void *host_mmio_arch_map(__attribute__((unused)) unsigned long pa,
                         __attribute__((unused)) uint64_t pas)
{
    kit_panic("the firmware mapped a root port's registers, and the kit has none");
}

void host_mmio_arch_unmap(__attribute__((unused)) void *address)
{
}

/* NULL for a fault. The granule may have moved since it was mapped. */
static void *hosts_bytes(const void *address, size_t size)
{
    const struct slot *slot = &slots[glue_cpu()][SLOT_NS];
    return kit_access(KIT_PAS_NS, slot->pa + ((uintptr_t)address - (uintptr_t)slot->mapped), size);
}

bool host_memcpy_ns_read(void *to, const void *from, unsigned long size)
{
    const void *source = hosts_bytes(from, size);
    return source && memcpy(to, source, size);
}

bool host_memcpy_ns_write(void *to, const void *from, unsigned long size)
{
    void *destination = hosts_bytes(to, size);
    return destination && memcpy(destination, from, size);
}
