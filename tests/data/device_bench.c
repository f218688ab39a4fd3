/* In place of an RMM: each call is one act of a firmware on the machine with devices. */
#include "device_layout.h"
#include "platform.h"
#include "reference/reference.h"

enum { SMMU_READ, SMMU_WRITE, LOAD, STORE, RUN_REALM, BROADCAST_TLBI };

static void act(uint64_t x[KIT_REGISTERS])
{
    uint64_t realm[KIT_REGISTERS] = {0};
    if (x[0] == SMMU_READ)
        x[0] = kit_smmu_read(x[1]);
    else if (x[0] == SMMU_WRITE)
        kit_smmu_write(x[1], x[2]);
    else if (x[0] == LOAD)
        platform_read(PAS_REALM, x[1], &x[0], 8);
    else if (x[0] == STORE)
        platform_write(PAS_REALM, x[1], &x[2], 8);
    else if (x[0] == RUN_REALM)
        x[0] = kit_run_realm(realm, x[1], x[2]).esr;
    else if (x[0] == BROADCAST_TLBI)
        kit_stage2_invalidate((unsigned)x[1], 0, UINT64_MAX);
}

const struct port_rmm reference_rmm = {
    .version = "2.0",
    .edition = "bet1",
    .vmid_bits = 8,
    .host_call = act,
    .devices = &device_layout,
};
