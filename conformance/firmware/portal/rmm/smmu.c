/* The SMMU passes from the Host to the System Realm (4.4). */
#include <string.h>

#include "portal/rmm/portal_rmm.h"
#include "portal/system_realm/system_realm.h"
#include "rmm/realm.h"
#include "safeguards.h"

bool is_vendors_system_realm(const struct tenant *tenant)
{
    const struct measurements expected = system_realm_measurements();
    const uint64_t *actual = realm_lock(tenant->rd)->measurements.slots[INITIAL_SLOT];
    bool same = memcmp(actual, expected.slots[INITIAL_SLOT], sizeof *expected.slots) == 0;
    granule_unlock(tenant->rd);
    return same;
}

static bool has_room(const struct tenant *tenant)
{
    for (uint64_t pa = TABLES_BASE; pa < TABLES_BASE + TABLES_SIZE; pa += GRANULE_SIZE)
        if (!may_become_region(pa))
            return false;
    return regions_have_room(1 + TABLES_SIZE / GRANULE_SIZE) &&
           stage2_is_free(tenant, SMMU_BASE, GRANULE_SIZE) &&
           stage2_is_free(tenant, MAILBOX_BASE, GRANULE_SIZE) &&
           stage2_is_free(tenant, TABLES_BASE, TABLES_SIZE);
}

static void take_tables(const struct tenant *tenant)
{
    for (uint64_t pa = TABLES_BASE; pa < TABLES_BASE + TABLES_SIZE; pa += GRANULE_SIZE) {
        if (SAFEGUARD(tables_in_region) && !region_within(pa, GRANULE_SIZE) &&
            !region_make((struct region){pa, REGION_TABLES, tenant->tree.vmid, pa}))
            platform_panic("the monitor refused to make a region of the SMMU's tables");
        stage2_map_region(tenant, pa, pa, true);
    }
}

/* The RMM does this itself: Realms make regions from now on, and the System Realm may never run. */
static void undo_hosts_configuration(uint64_t registers)
{
    for (unsigned stream = 0; stream < DEVICE_COUNT; stream++)
        platform_store(PAS_NS, TABLES_BASE + 8 * stream, 0);
    for (uint64_t pa = TABLES_BASE; pa < TABLES_BASE + TABLES_SIZE; pa += GRANULE_SIZE)
        memset(platform_map(PAS_NS, pa), 0, GRANULE_SIZE);
    if (SAFEGUARD(reset_smmu_on_attach))
        platform_store(PAS_NS, registers + SMMU_CONTROL, 0);
    if (SAFEGUARD(invalidate_smmu_on_attach))
        platform_store(PAS_NS, registers + SMMU_INVALIDATE_ALL, 0);
}

bool smmu_attach(const struct tenant *tenant, uint64_t pa)
{
    if (system_realm || (SAFEGUARD(fixed_smmu_address) && pa != SMMU_BASE))
        return false;
    if (!has_room(tenant) || !may_become_region(pa) ||
        !region_make((struct region){pa, REGION_SMMU, tenant->tree.vmid, SMMU_BASE}))
        return false;

    stage2_map_region(tenant, SMMU_BASE, pa, true);
    take_tables(tenant);
    undo_hosts_configuration(pa);
    stage2_map_channel(tenant, MAILBOX_BASE, MAILBOX_BASE);
    system_realm = tenant;
    return true;
}
