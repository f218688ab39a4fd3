/* The command queues, the reverse map and the I/O page tables. A device uses physical addresses. */
#include "portal/system_realm/system_realm.h"
#include "safeguards.h"

static uint64_t roots[VMID_COUNT][DEVICE_COUNT];
/* The stream table has the first granule. Tables are never freed. */
static uint64_t next_table = TABLES_BASE + GRANULE_SIZE;

static bool has_checked;
static unsigned checked_vmid;

uint64_t system_io_table(unsigned vmid, unsigned device)
{
    return roots[vmid][device];
}

static struct queue *queue_of(unsigned vmid)
{
    return vmid == HOST_VMID ? &system_mailbox()->host_queue
                             : realm_memory(QUEUES_IPA + vmid * GRANULE_SIZE);
}

static struct map_request oldest(const struct queue *queue)
{
    return queue->requests[queue->head % QUEUE_LENGTH];
}

static bool is_well_formed(struct map_request request)
{
    return request.device < DEVICE_COUNT && request.page % GRANULE_SIZE == 0 &&
           io_table_covers(request.page);
}

static bool is_allowed(unsigned vmid, uint64_t page)
{
    bool is_owner = realm_call(RSI_REGION_OWNER, page, 0).value == vmid;
    if (!is_owner &&
        (vmid == HOST_VMID ? SAFEGUARD(check_host_mappings) : SAFEGUARD(check_region_owner)))
        return false;
    return !(SAFEGUARD(reverse_map) && is_mapped_for_dma(system_mailbox(), page, vmid));
}

static void dequeue(struct queue *queue)
{
    queue->head++;
    has_checked = false;
    system_mailbox()->reserved = (struct dma_page){0};
}

bool system_check_request(unsigned vmid)
{
    struct queue *queue = queue_of(vmid);
    if (has_checked || !queue || queue->head == queue->tail)
        return false;

    /* Reserved before the RMM is asked, so that its answer stays true. */
    struct map_request request = oldest(queue);
    if (SAFEGUARD(reserve_at_check))
        system_mailbox()->reserved = (struct dma_page){.page = request.page, .vmid = vmid};
    if (!is_well_formed(request) || !is_allowed(vmid, request.page)) {
        dequeue(queue);
        return false;
    }
    has_checked = true;
    checked_vmid = vmid;
    return true;
}

static uint64_t new_table(void)
{
    next_table += GRANULE_SIZE;
    return next_table - GRANULE_SIZE;
}

static uint64_t root_for(unsigned vmid, unsigned device)
{
    if (!roots[vmid][device]) {
        roots[vmid][device] = new_table();
        uint64_t stream = realm_load(stream_entry_at(device));
        if (stream >> STREAM_VMID_SHIFT == vmid)
            realm_store(stream_entry_at(device), stream | roots[vmid][device]);
    }
    return roots[vmid][device];
}

/* The address of a page's entry. Makes the tables on the way, of which there are at most two. */
static uint64_t leaf_entry_for(unsigned vmid, unsigned device, uint64_t page)
{
    uint64_t link = io_entry_at(root_for(vmid, device), page, IO_ROOT_SHIFT);
    if (!realm_load(link))
        realm_store(link, new_table() | IO_VALID);
    return io_entry_at(realm_load(link), page, IO_LEAF_SHIFT);
}

/* The page's record for this VMID, or else an unused one, or else NULL. */
static struct dma_page *record_for(unsigned vmid, uint64_t page)
{
    struct dma_page *records = system_mailbox()->reverse_map, *unused = NULL;
    for (unsigned i = 0; i < REVERSE_MAP_LENGTH; i++) {
        if (records[i].page == page && records[i].vmid == vmid)
            return &records[i];
        if (!records[i].page)
            unused = &records[i];
    }
    return unused;
}

static bool map(unsigned vmid, struct map_request request)
{
    struct dma_page *record = record_for(vmid, request.page);
    if (!record || next_table + 2 * GRANULE_SIZE > TABLES_BASE + TABLES_SIZE)
        return false;
    unsigned device = (unsigned)request.device;
    *record = (struct dma_page){request.page, vmid, record->devices | 1u << device};
    realm_store(leaf_entry_for(vmid, device, request.page), request.page | IO_VALID);
    return true;
}

bool system_map_request(unsigned vmid)
{
    if (!has_checked || checked_vmid != vmid)
        return false;
    struct queue *queue = queue_of(vmid);
    struct map_request request = oldest(queue);
    bool mapped = is_well_formed(request) && map(vmid, request);
    dequeue(queue);
    return mapped;
}

/* The Host may have any page unmapped: denial of service is out of scope (3.3). */
bool system_unmap(uint64_t page)
{
    bool found = false;
    for (unsigned i = 0; i < REVERSE_MAP_LENGTH; i++) {
        struct dma_page *record = &system_mailbox()->reverse_map[i];
        if (!record->page || record->page != page)
            continue;
        for (unsigned device = 0; device < DEVICE_COUNT; device++)
            if (record->devices >> device & 1)
                realm_store(leaf_entry_for(record->vmid, device, page), 0);
        /* The record goes last: without it, the RMM takes it that no device reaches the page. */
        if (SAFEGUARD(invalidate_dma_on_unmap))
            realm_store(SMMU_BASE + SMMU_INVALIDATE_PAGE, page);
        *record = (struct dma_page){0};
        found = true;
    }
    return found;
}

bool system_bypass(unsigned device)
{
    const struct handover_notice *notice = &system_mailbox()->devices[device];
    if (SAFEGUARD(no_bypass_streams) || notice->holder != HOST_VMID || notice->owner != HOST_VMID)
        return false;
    realm_store(stream_entry_at(device), STREAM_BYPASS);
    return true;
}
