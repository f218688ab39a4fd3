/* zone_mmap and zone_munmap (5): a domain is a page of a zone, with that slot's pair of indexes. */
#include "nanozone/monitor/gpts.h"
#include "nanozone/monitor/state.h"
#include "safeguards.h"

struct domain *domain_numbered(uint64_t number)
{
    bool live = number < DOMAIN_LIMIT && process.domains[number].state == DOMAIN_LIVE;
    return live ? &process.domains[number] : NULL;
}

static struct records *records(void)
{
    return platform_map(PAS_NS, PHYSICAL(RECORDS_VA));
}

/* ZONE_SLOTS if there is none. */
static unsigned free_slot(unsigned zone)
{
    uint64_t slots = process.zones[zone].memory.slots;
    for (unsigned number = 1; number < DOMAIN_LIMIT; number++) {
        const struct domain *domain = domain_numbered(number);
        if (domain && domain->zone == zone && SAFEGUARD(fresh_domain_indexes))
            slots &= ~BIT(domain->slot);
    }
    unsigned slot = 0;
    while (slot < ZONE_SLOTS && !(slots & BIT(slot)))
        slot++;
    return slot;
}

bool monitor_zone_mmap(uint64_t domain, uint64_t zone, uint64_t *address)
{
    if (domain == 0 || domain >= DOMAIN_LIMIT || process.domains[domain].state != DOMAIN_UNUSED ||
        zone >= ZONE_LIMIT || process.zones[zone].state != ZONE_DELEGATED)
        return false;
    unsigned slot = free_slot((unsigned)zone);
    if (slot == ZONE_SLOTS)
        return false;

    const struct zone_request *memory = &process.zones[zone].memory;
    *address = memory->address + slot * GRANULE_SIZE;
    *descriptor_of(*address) = page_descriptor(memory->base + slot * GRANULE_SIZE,
                                               base_index_of(slot), overlay_index_of(slot));
    records()->domains[domain] =
        (struct domain_record){zone << 4 | base_index_of(slot), overlay_index_of(slot), *address};
    process.domains[domain] = (struct domain){DOMAIN_LIVE, (unsigned)zone, slot};
    return true;
}

bool monitor_zone_munmap(uint64_t number)
{
    struct domain *domain = domain_numbered(number);
    if (!domain)
        return false;
    for (unsigned thread = 1; thread < THREAD_LIMIT; thread++)
        if (records()->threads[thread].inside == number)
            return false;

    const struct zone_request *memory = &process.zones[domain->zone].memory;
    records()->domains[number] = (struct domain_record){0};
    *descriptor_of(memory->address + domain->slot * GRANULE_SIZE) = 0;
    machine_invalidate_stage1(ALL_CORES);
    if (SAFEGUARD(scrub_freed_domain))
        scrub(memory->base + domain->slot * GRANULE_SIZE, GRANULE_SIZE);
    domain->state = DOMAIN_FREED;
    return true;
}
