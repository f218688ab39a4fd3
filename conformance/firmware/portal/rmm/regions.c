/* PORTAL regions (4.1), and the calls that make one of a Realm's memory and take it back (4.5). */
#include <string.h>

#include "el3/monitor.h"
#include "portal/rmm/portal_rmm.h"
#include "safeguards.h"

enum { MAX_REGIONS = 256 };
_Static_assert((int)MAX_REGIONS < (int)RTT_ENTRIES, "regions never fill a table, which could fold");

static struct region regions[MAX_REGIONS];

struct region *region_within(uint64_t pa, uint64_t size)
{
    for (struct region *region = regions; region < regions + MAX_REGIONS; region++)
        if (region->pa && region->pa - pa < size)
            return region;
    return NULL;
}

bool regions_have_room(size_t count)
{
    size_t unused = 0;
    for (size_t i = 0; i < MAX_REGIONS; i++)
        unused += !regions[i].pa;
    return unused >= count;
}

/* A mapping that the GPT has kept harmless would come to life. */
bool may_become_region(uint64_t pa)
{
    if (region_within(pa, GRANULE_SIZE))
        return false;
    if (SAFEGUARD(no_region_while_shared) && stage2_is_shared(pa))
        return false;
    return !(SAFEGUARD(reverse_map) && SAFEGUARD(check_overlap_first) &&
             is_mapped_for_dma(mailbox(), pa, NO_VMID));
}

static bool call_monitor(uint32_t function, const struct region *region)
{
    uint64_t origin = region->kind == REGION_MEMORY ? 0 : OF_THE_HOST;
    return region->pa % GRANULE_SIZE == 0 &&
           platform_call_monitor(function, region->pa | origin) == MONITOR_SUCCESS;
}

bool region_make(struct region region)
{
    if (!regions_have_room(1) || !call_monitor(SMC_SET_PORTAL, &region))
        return false;
    struct region *record = regions;
    while (record->pa)
        record++;
    *record = region;
    return true;
}

void region_unmake(struct region *region)
{
    if (!call_monitor(SMC_CLEAR_PORTAL, region))
        platform_panic("the monitor refused to take back a region");
    *region = (struct region){0};
}

bool rsi_set_portal(const struct tenant *tenant, uint64_t ipa, uint64_t device_base, uint64_t *pa)
{
    struct rtt_entry entry = stage2_entry(tenant, ipa);
    if (entry.hipas != HIPAS_ASSIGNED || entry.ripas != RIPAS_RAM || is_channel(entry.pa))
        return false;
    if (!can_request_mapping(tenant, device_base) || !regions_have_room(1) ||
        !may_become_region(entry.pa))
        return false;

    /* The granule stays DATA, which keeps every stock command off it. */
    *pa = entry.pa;
    stage2_unmap(tenant, ipa);
    if (!region_make((struct region){*pa, REGION_MEMORY, tenant->tree.vmid, ipa}))
        platform_panic("the monitor refused to make a region of a Realm's granule");
    memset(platform_map(PAS_NS, *pa), 0, GRANULE_SIZE);
    stage2_map_region(tenant, ipa, *pa, true);
    return request_mapping(tenant, device_base, *pa);
}

static bool is_releasable(const struct region *region)
{
    if (!region || region->kind == REGION_DEVICE || region->kind == REGION_SMMU)
        return false;
    if (region->kind == REGION_TABLES && SAFEGUARD(keep_smmu_tables))
        return false;
    return !(SAFEGUARD(unmap_before_release) && is_mapped_for_dma(mailbox(), region->pa, NO_VMID));
}

bool region_release(const struct tenant *tenant, struct region *region)
{
    if (!is_releasable(region))
        return false;
    const struct region released = *region;
    stage2_unmap_region(tenant, released.ipa, true, true);
    region_unmake(region);
    if (released.kind != REGION_MEMORY)
        return true;

    /* It is in the Realm address space again, and the Host undelegates it as any other. */
    struct granule *granule = granule_lock(released.pa, GRANULE_DATA);
    if (SAFEGUARD(scrub_released_region))
        memset(granule_contents(granule), 0, GRANULE_SIZE);
    granule->state = GRANULE_DELEGATED;
    granule_unlock(granule);
    return true;
}
