/* Whose each device is: attachment (4.4), reassignment and the device log (4.6). */
#include "portal/rmm/portal_rmm.h"
#include "rmm/realm.h"
#include "safeguards.h"

enum device_state { DEVICE_FREE, DEVICE_OCCUPIED, DEVICE_TRANSITION, DEVICE_DETACHED };

/* `owner` is the VMID that it is going to, and `holder` the one that has it until then. */
static struct device {
    enum device_state state;
    unsigned holder, owner;
    uint64_t registers;
} devices[DEVICE_COUNT];

/* The System Realm works from its own copy, which it reads as late as it can. */
static void update(unsigned number, struct device device)
{
    struct handover_notice *notice = &mailbox()->devices[number];
    notice->holder = device.holder;
    notice->owner = device.owner;
    notice->serial += device.state == DEVICE_DETACHED && devices[number].state != DEVICE_DETACHED;
    devices[number] = device;
}

static void log_change(const struct tenant *tenant, unsigned number, enum device_state state)
{
    const uint64_t entry[] = {device_base(number), state};
    measure_extension(&realm_lock(tenant->rd)->measurements, DEVICE_LOG_SLOT, entry, sizeof entry);
    granule_unlock(tenant->rd);
}

static bool has_registers(const struct tenant *tenant, unsigned number)
{
    struct rtt_entry entry = stage2_entry(tenant, device_base(number));
    return entry.hipas == HIPAS_ASSIGNED_NS && entry.pa == devices[number].registers;
}

bool rsi_attach_dev(struct tenant *tenant, uint64_t base)
{
    unsigned number;
    if (base == SMMU_BASE) {
        if (system_realm || tenant->tree.vmid == HOST_VMID ||
            (SAFEGUARD(measure_system_realm) && !is_vendors_system_realm(tenant)))
            return false;
    } else if (!device_at(base, &number) || devices[number].state != DEVICE_FREE ||
               !tenant->has_queue) {
        return false;
    }
    tenant->wanted = base;
    return true;
}

/* The Realm gets it as it would from another Realm, once the System Realm has done its part. */
static bool take_from_host(const struct tenant *tenant, unsigned number, uint64_t pa)
{
    if (devices[number].state != DEVICE_FREE ||
        (SAFEGUARD(fixed_device_address) && pa != device_base(number)))
        return false;
    if (!may_become_region(pa) || !region_make((struct region){pa, REGION_DEVICE, NO_VMID, 0}))
        return false;
    update(number, (struct device){DEVICE_DETACHED, HOST_VMID, tenant->tree.vmid, pa});
    return true;
}

bool rmi_attach_dev(uint64_t rd_pa, uint64_t pa)
{
    struct tenant *tenant = tenant_at(rd_pa);
    if (!tenant || !tenant->wanted)
        return false;
    unsigned number;
    bool attached = device_at(tenant->wanted, &number) ? take_from_host(tenant, number, pa)
                                                       : smmu_attach(tenant, pa);
    if (attached)
        tenant->wanted = 0;
    return attached;
}

/* Steps 1 and 2 of the paper's Figure 10. */
static bool request(const struct tenant *tenant, unsigned number)
{
    struct device device = devices[number];
    if (!tenant->has_queue || device.state == DEVICE_FREE || device.holder == tenant->tree.vmid)
        return false;
    if (device.state == DEVICE_OCCUPIED)
        device.state = DEVICE_TRANSITION;
    else if (SAFEGUARD(one_transfer_at_a_time))
        return false;
    device.owner = tenant->tree.vmid;
    update(number, device);
    return true;
}

/* Steps 5 and 6. `tenant` is NULL if the Realm is gone. */
static bool take_from(const struct tenant *tenant, unsigned number, unsigned next_owner)
{
    struct device device = devices[number];
    if (device.state != DEVICE_OCCUPIED && device.state != DEVICE_TRANSITION)
        return false;
    if (tenant && has_registers(tenant, number)) {
        if (SAFEGUARD(unmap_previous_owner))
            stage2_unmap_region(tenant, device_base(number), SAFEGUARD(devices_keep_realm_live),
                                SAFEGUARD(invalidate_mmio_mapping));
        log_change(tenant, number, DEVICE_DETACHED);
    }
    device.state = DEVICE_DETACHED;
    device.owner = next_owner;
    update(number, device);
    return true;
}

/* Step 4. If nobody has asked for the device, the Host is next. */
static bool let_go(const struct tenant *tenant, unsigned number)
{
    const struct device *device = &devices[number];
    if (SAFEGUARD(only_holder_detaches) && tenant->tree.vmid != device->holder)
        return false;
    unsigned next_owner = device->state == DEVICE_TRANSITION ? device->owner : HOST_VMID;
    return take_from(tenant, number, next_owner);
}

bool rmi_detach_dev(uint64_t base)
{
    unsigned number;
    return device_at(base, &number) &&
           take_from(tenant_with(devices[number].holder), number, HOST_VMID);
}

/* Steps 7 and 8. */
static uint64_t complete(const struct tenant *caller, unsigned number)
{
    struct device device = devices[number];
    if (device.state != DEVICE_DETACHED ||
        (SAFEGUARD(only_system_realm_completes) && caller != system_realm))
        return RSI_ERROR_INPUT;
    if (device.owner == HOST_VMID) {
        region_unmake(region_within(device.registers, GRANULE_SIZE));
        update(number, (struct device){.state = DEVICE_FREE});
        return RSI_SUCCESS;
    }

    const struct tenant *owner = tenant_with(device.owner);
    if (owner && !has_registers(owner, number)) {
        if (!stage2_is_free(owner, device_base(number), GRANULE_SIZE))
            return RSI_INCOMPLETE; /* The Host has yet to provide a table. */
        stage2_map_region(owner, device_base(number), device.registers,
                          SAFEGUARD(devices_keep_realm_live));
    }
    if (owner && SAFEGUARD(log_owner_changes))
        log_change(owner, number, DEVICE_OCCUPIED);
    device.state = DEVICE_OCCUPIED;
    device.holder = device.owner;
    update(number, device);
    return RSI_SUCCESS;
}

uint64_t rsi_dev_mng(const struct tenant *tenant, uint64_t base, uint64_t command)
{
    unsigned number;
    if (!device_at(base, &number))
        return RSI_ERROR_INPUT;
    if (command == DEV_MNG_DONE)
        return complete(tenant, number);
    bool done = command == DEV_MNG_ATTACH ? request(tenant, number)
                                          : command == DEV_MNG_DETACH && let_go(tenant, number);
    return done ? RSI_SUCCESS : RSI_ERROR_INPUT;
}

/* Step 3. */
uint64_t devices_wanted_from(const struct tenant *tenant)
{
    uint64_t wanted = 0;
    for (unsigned i = 0; i < DEVICE_COUNT; i++)
        if (devices[i].state == DEVICE_TRANSITION && devices[i].holder == tenant->tree.vmid)
            wanted |= UINT64_C(1) << i;
    return wanted;
}

bool devices_name(const struct tenant *tenant)
{
    unsigned vmid = tenant->tree.vmid;
    for (unsigned i = 0; i < DEVICE_COUNT; i++)
        if (vmid != HOST_VMID && (devices[i].holder == vmid || devices[i].owner == vmid))
            return true;
    return false;
}
