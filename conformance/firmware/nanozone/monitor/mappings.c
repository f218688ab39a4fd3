/* The process's page table, which the OS changes only by asking (4.3). */
#include "nanozone/monitor/gpts.h"
#include "nanozone/monitor/state.h"
#include "safeguards.h"

uint64_t *descriptor_of(uint64_t va)
{
    uint64_t *table = platform_map(PAS_NS, PHYSICAL(TABLE_VA));
    return &table[va / GRANULE_SIZE];
}

bool is_mapped(uint64_t pa, uint64_t size)
{
    const uint64_t *table = descriptor_of(0);
    for (size_t index = 0; index < ADDRESS_SPACE_SIZE / GRANULE_SIZE; index++)
        if (table[index] & DESCRIPTOR_VALID &&
            ranges_meet(table[index] & DESCRIPTOR_ADDRESS, GRANULE_SIZE, pa, size))
            return true;
    return false;
}

bool addresses_are_taken(uint64_t va, uint64_t size)
{
    for (const struct zone *zone = process.zones; zone < process.zones + ZONE_LIMIT; zone++)
        if (zone->state == ZONE_DELEGATED &&
            ranges_meet(va, size, zone->memory.address, ZONE_SLOTS * GRANULE_SIZE))
            return true;
    for (uint64_t page = va; page < va + size; page += GRANULE_SIZE)
        if (*descriptor_of(page) & DESCRIPTOR_VALID)
            return true;
    return false;
}

static bool is_protected(uint64_t pa)
{
    for (const struct zone *zone = process.zones; zone < process.zones + ZONE_LIMIT; zone++)
        if (zone->state != ZONE_ABSENT &&
            ranges_meet(pa, GRANULE_SIZE, zone->memory.base, zone->memory.size))
            return true;
    return ranges_meet(pa, GRANULE_SIZE, PHYSICAL(CODE_VA), HEAP_VA - CODE_VA);
}

static bool can_be_changed(uint64_t va)
{
    return process.stage == PROCESS_ALIVE && va % GRANULE_SIZE == 0 && va < ADDRESS_SPACE_SIZE;
}

static void replace(uint64_t va, uint64_t descriptor)
{
    uint64_t old = *descriptor_of(va);
    *descriptor_of(va) = descriptor;
    if (old & DESCRIPTOR_VALID && old != descriptor)
        machine_invalidate_stage1(ALL_CORES);
}

bool monitor_map(uint64_t va, uint64_t pa, bool executable)
{
    if (!can_be_changed(va) || pa & ~DESCRIPTOR_ADDRESS ||
        (SAFEGUARD(new_pages_not_executable) && executable) ||
        (SAFEGUARD(check_mapped_address) && is_protected(pa)))
        return false;

    struct view own = borrow_view(PROC_GPT, NO_WINDOW);
    uint64_t wanted = page_descriptor(pa, executable ? PI_READ_WRITE_EXECUTE : PI_READ_WRITE, 0);
    /* Two cores may fault on one page, so a request can come twice. */
    bool allowed = *descriptor_of(va) == wanted || !SAFEGUARD(no_overlapping_mmap) ||
                   !addresses_are_taken(va, GRANULE_SIZE);
    if (allowed)
        replace(va, wanted);
    restore_view(own);
    return allowed;
}

bool monitor_make_ordinary(uint64_t va)
{
    if (!can_be_changed(va))
        return false;
    struct view own = borrow_view(PROC_GPT, NO_WINDOW);
    uint64_t old = *descriptor_of(va), pa = old & DESCRIPTOR_ADDRESS;
    bool allowed = old & DESCRIPTOR_VALID && !(SAFEGUARD(keep_secure_mappings) && is_protected(pa));
    if (allowed)
        replace(va, page_descriptor(pa, PI_READ_WRITE, 0));
    restore_view(own);
    return allowed;
}
