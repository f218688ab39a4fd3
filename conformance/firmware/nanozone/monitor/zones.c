/* Gives memory to the process as zones, and to the other worlds, and takes zones back (4.3). */
#include "nanozone/monitor/gpts.h"
#include "nanozone/monitor/state.h"
#include "safeguards.h"

#define SLOTS_SIZE (ZONE_SLOTS * GRANULE_SIZE)

static bool is_well_formed(struct zone_request request)
{
    return request.base % GIGABYTE == 0 && gpts_cover(request.base) &&
           (request.size | request.address) % GRANULE_SIZE == 0 && request.size >= SLOTS_SIZE &&
           request.size <= GIGABYTE && request.address <= ADDRESS_SPACE_SIZE - SLOTS_SIZE &&
           request.slots < BIT(ZONE_SLOTS);
}

static bool is_in_use(struct zone_request request)
{
    struct view own = borrow_view(PROC_GPT, NO_WINDOW);
    bool mapped =
        is_mapped(request.base, request.size) || addresses_are_taken(request.address, SLOTS_SIZE);
    restore_view(own);
    return mapped || !gpts_give_to_os(request.base, request.size);
}

bool monitor_check_zone(uint64_t zone, struct zone_request request)
{
    if (process.stage != PROCESS_ALIVE || zone == 0 || zone >= ZONE_LIMIT ||
        !is_well_formed(request) || !gpts_try_lock())
        return false;
    /* The smallest window is a gigabyte, and it opens all of that. */
    if (process.zones[zone].state != ZONE_ABSENT ||
        (SAFEGUARD(zone_fills_window) && request.size != GIGABYTE) ||
        (SAFEGUARD(check_zone_overlap) && is_in_use(request))) {
        gpts_unlock();
        return false;
    }
    process.zones[zone] = (struct zone){ZONE_CLAIMED, machine_core(), request};
    return true;
}

void monitor_delegate_zone(void)
{
    for (struct zone *zone = process.zones; zone < process.zones + ZONE_LIMIT; zone++) {
        if (zone->state != ZONE_CLAIMED || zone->claiming_core != machine_core())
            continue;
        gpts_assign(zone->memory.base, zone->memory.size,
                    (struct gpis){SAFEGUARD(hide_zones) ? GPI_NONE : GPI_NS,
                                  SAFEGUARD(close_zones_in_proc_gpt) ? GPI_NONE : GPI_NS});
        gpts_invalidate();
        scrub(zone->memory.base, zone->memory.size);
        zone->state = ZONE_DELEGATED;
    }
    gpts_unlock();
}

static void give_back(struct zone_request memory)
{
    if (SAFEGUARD(scrub_on_exit))
        scrub(memory.base, memory.size);
    gpts_assign(memory.base, memory.size, (struct gpis){GPI_NS, GPI_NS});
}

bool monitor_end_process(void)
{
    for (unsigned core = 0; core < CORE_LIMIT; core++)
        if (process.running[core])
            return false;
    if (process.stage != PROCESS_ALIVE || !gpts_try_lock())
        return false;
    for (unsigned zone = 1; zone < ZONE_LIMIT; zone++)
        if (process.zones[zone].state == ZONE_DELEGATED)
            give_back(process.zones[zone].memory);
    gpts_invalidate();
    gpts_unlock();
    process = (struct process){.stage = PROCESS_ENDED};
    return true;
}

/* As in the model, the other worlds never give a granule back. */
uint64_t monitor_handle_call(enum pas world, uint32_t function, uint64_t pa)
{
    if (function != MONITOR_DELEGATE)
        return MONITOR_UNKNOWN;
    if (pa % GRANULE_SIZE != 0 || !gpts_cover(pa))
        return MONITOR_BAD_ADDRESS;
    if (!gpts_try_lock())
        return MONITOR_BAD_PAS;

    bool free = gpts_give_to_os(pa, GRANULE_SIZE);
    if (free) {
        enum gpi gpi = world == PAS_REALM ? GPI_REALM : GPI_SECURE;
        gpts_assign(pa, GRANULE_SIZE,
                    (struct gpis){gpi, SAFEGUARD(synchronise_proc_gpt) ? gpi : GPI_NS});
        gpts_invalidate();
    }
    gpts_unlock();
    return free ? MONITOR_SUCCESS : MONITOR_BAD_PAS;
}
