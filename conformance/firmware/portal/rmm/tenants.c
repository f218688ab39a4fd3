/* The Realms by VMID, and their command queues to the System Realm (4.4). */
#include <string.h>

#include "portal/rmm/portal_rmm.h"
#include "rmm/realm.h"
#include "safeguards.h"

static struct tenant tenants[VMID_COUNT];

const struct tenant *system_realm;

struct tenant *tenant_with(unsigned vmid)
{
    return tenants[vmid].rd ? &tenants[vmid] : NULL;
}

struct tenant *tenant_at(uint64_t rd_pa)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return NULL;
    unsigned vmid = realm_of(rd)->tree.vmid;
    granule_unlock(rd);
    return tenant_with(vmid);
}

void tenant_add(uint64_t rd_pa)
{
    struct granule *rd = granule_lock(rd_pa, GRANULE_RD);
    struct tenant *tenant = &tenants[realm_of(rd)->tree.vmid];
    *tenant = (struct tenant){.rd = rd, .tree = realm_of(rd)->tree, .queue_pa = tenant->queue_pa};
    granule_unlock(rd);
}

struct mailbox *mailbox(void)
{
    return platform_map(PAS_REALM, MAILBOX_BASE);
}

bool is_channel(uint64_t pa)
{
    for (unsigned vmid = 0; vmid < VMID_COUNT; vmid++)
        if (tenants[vmid].queue_pa == pa)
            return true;
    return pa == MAILBOX_BASE;
}

static struct queue *queue_of(const struct tenant *tenant)
{
    return tenant ? platform_map(PAS_REALM, tenant->queue_pa) : &mailbox()->host_queue;
}

static uint64_t queue_ipa(const struct tenant *tenant)
{
    return QUEUES_IPA + tenant->tree.vmid * GRANULE_SIZE;
}

static void free_queue(struct tenant *tenant)
{
    if (system_realm && stage2_entry(system_realm, queue_ipa(tenant)).pa == tenant->queue_pa)
        stage2_unmap(system_realm, queue_ipa(tenant));
    granule_retire(granule_lock(tenant->queue_pa, GRANULE_DATA));
    tenant->queue_pa = 0;
}

void tenant_remove(struct tenant *tenant)
{
    if (tenant->queue_pa && queue_of(tenant)->head == queue_of(tenant)->tail)
        free_queue(tenant);
    tenant->rd = NULL;
}

bool rmi_create_q(uint64_t rd_pa, uint64_t queue_pa)
{
    struct tenant *tenant = tenant_at(rd_pa);
    if (!tenant || tenant->has_queue || tenant->tree.vmid == HOST_VMID)
        return false;
    if (SAFEGUARD(smmu_before_queues) && !system_realm)
        return false;
    if (system_realm && !tenant->queue_pa &&
        !stage2_is_free(system_realm, queue_ipa(tenant), GRANULE_SIZE))
        return false;
    struct granule *granule = granule_claim(queue_pa, GRANULE_DELEGATED);
    if (!granule)
        return false;
    granule->state = GRANULE_DATA;
    granule_unlock(granule);

    if (tenant->queue_pa) {
        memcpy(granule_contents(granule), queue_of(tenant), sizeof(struct queue));
        free_queue(tenant);
    }
    tenant->queue_pa = queue_pa;
    tenant->has_queue = true;

    if (system_realm)
        stage2_map_channel(system_realm, queue_ipa(tenant), queue_pa);
    if (!SAFEGUARD(private_queue) && stage2_is_free(tenant, OWN_QUEUE_IPA, GRANULE_SIZE))
        stage2_map_channel(tenant, OWN_QUEUE_IPA, queue_pa);
    return true;
}

bool can_request_mapping(const struct tenant *tenant, uint64_t base)
{
    unsigned device;
    if (!device_at(base, &device) || !(tenant ? tenant->has_queue : system_realm != NULL))
        return false;
    return queue_of(tenant)->tail - queue_of(tenant)->head < QUEUE_LENGTH;
}

bool request_mapping(const struct tenant *tenant, uint64_t base, uint64_t page)
{
    unsigned device;
    if (!can_request_mapping(tenant, base) || !device_at(base, &device))
        return false;
    struct queue *queue = queue_of(tenant);
    queue->requests[queue->tail % QUEUE_LENGTH] = (struct map_request){page, device};
    queue->tail++;
    return true;
}
