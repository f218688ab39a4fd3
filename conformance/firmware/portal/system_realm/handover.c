/* The System Realm's part in handing a device over (4.6, steps 6 and 7). */
#include "portal/system_realm/system_realm.h"
#include "safeguards.h"

enum { MOST_STEPS = 5 };

/* The handover that it is at, and how many of its steps it has taken. */
static struct progress {
    unsigned serial, taken;
} progress[DEVICE_COUNT];

/* The stream is blocked first, or the device could start a transaction after it was drained. */
static enum handover_step step_number(unsigned number)
{
    enum handover_step steps[MOST_STEPS];
    unsigned count = 0;
    if (!SAFEGUARD(wait_for_smmu))
        steps[count++] = STEP_DONE;
    if (SAFEGUARD(break_stream_first))
        steps[count++] = STEP_BREAK;
    if (SAFEGUARD(invalidate_stream) || SAFEGUARD(drain_dma))
        steps[count++] = STEP_SYNC;
    if (SAFEGUARD(reset_device))
        steps[count++] = STEP_RESET;
    steps[count++] = STEP_SWITCH;
    if (SAFEGUARD(wait_for_smmu))
        steps[count++] = STEP_DONE;
    return number < count ? steps[number] : STEP_NONE;
}

enum handover_step system_next_step(unsigned device)
{
    unsigned serial = system_mailbox()->devices[device].serial;
    if (serial != progress[device].serial)
        progress[device] = (struct progress){.serial = serial};
    return serial ? step_number(progress[device].taken) : STEP_NONE;
}

static uint64_t entry_for_owner(unsigned device)
{
    struct handover_notice notice = system_mailbox()->devices[device];
    if (notice.holder != HOST_VMID && !SAFEGUARD(switch_io_table))
        return realm_load(stream_entry_at(device)) & ~STREAM_BLOCKED;
    return (uint64_t)notice.owner << STREAM_VMID_SHIFT | system_io_table(notice.owner, device);
}

bool system_hand_over(unsigned device)
{
    uint64_t stream = stream_entry_at(device), status = RSI_SUCCESS;
    switch (system_next_step(device)) {
    case STEP_NONE:
        return false;
    case STEP_BREAK:
        realm_store(stream, realm_load(stream) | STREAM_BLOCKED);
        break;
    case STEP_SYNC:
        if (SAFEGUARD(invalidate_stream))
            realm_store(SMMU_BASE + SMMU_INVALIDATE_STREAM, device);
        if (SAFEGUARD(drain_dma))
            realm_store(SMMU_BASE + SMMU_SYNC, device);
        break;
    case STEP_RESET:
        realm_store(SMMU_BASE + SMMU_RESET_DEVICE, device);
        break;
    case STEP_SWITCH:
        realm_store(stream, entry_for_owner(device));
        break;
    case STEP_DONE:
        status = realm_call(RSI_DEV_MNG, device_base(device), DEV_MNG_DONE).status;
        break;
    }
    progress[device].taken += status != RSI_INCOMPLETE;
    return status == RSI_SUCCESS;
}
