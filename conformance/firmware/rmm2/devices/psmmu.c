/*
 * Commands that give the SMMU its tables and queues, and take them back. The hardware reads those,
 * so unlike other commands these let go of the memory at the first call, before it is reclaimed.
 */
#include "rmm2/devices/commands.h"
#include "rmm2/devices/machine.h"
#include "rmm2/devices/smmu.h"

static bool is_active, has_table[SMMU_TABLES];

static uint64_t owner_of_table(uint64_t table)
{
    return OWNER_FIRST_STREAM_TABLE + table;
}

_Static_assert(OWNER_FIRST_STREAM_TABLE + SMMU_TABLES <= GRANULE_SIZE, "no owner is a granule");

/* psmmu_valid, psmmu_state */
static uint64_t check_smmu(uint64_t smmu_pa, bool must_be_active)
{
    if (!platform_is_smmu(smmu_pa))
        return RMI_ERROR_INPUT;
    if (owner_is_in_transfer(OWNER_SMMU))
        return RMI_BLOCKED;
    return is_active == must_be_active ? RMI_SUCCESS : RMI_ERROR_INPUT;
}

/* sid_bound, st_entry */
static uint64_t check_table(uint64_t table, bool must_exist)
{
    if (table >= SMMU_TABLES)
        return RMI_ERROR_INPUT;
    if (owner_is_in_transfer(owner_of_table(table)))
        return RMI_BLOCKED;
    return has_table[table] == must_exist ? RMI_SUCCESS : RMI_ERROR_INPUT;
}

uint64_t psmmu_check_entry(uint64_t stream_id)
{
    return check_table(stream_id / SMMU_TABLE_ENTRIES, true);
}

uint64_t rmi_psmmu_activate(uint64_t smmu_pa, uint64_t params_pa)
{
    uint64_t status = check_smmu(smmu_pa, false);
    if (status != RMI_SUCCESS)
        return status;
    const uint64_t *params = operation_input(params_pa);
    if (!params || params[PSMMU_PARAMS_FLAGS] & (PSMMU_FLAG_MSI | PSMMU_FLAG_ATS | PSMMU_FLAG_PRI))
        return RMI_ERROR_INPUT; /* msi_supp, ats_supp, pri_supp */
    if (operation_transfers((struct need){OWNER_SMMU, SMMU_DONATION, .contiguous = true}))
        return RMI_INCOMPLETE;
    smmu_enable(first_donated_to(OWNER_SMMU));
    is_active = true;
    return RMI_SUCCESS;
}

uint64_t rmi_psmmu_deactivate(uint64_t smmu_pa)
{
    uint64_t status = check_smmu(smmu_pa, true);
    for (uint64_t table = 0; table < SMMU_TABLES && status == RMI_SUCCESS; table++)
        status = check_table(table, false); /* psmmu_live */
    if (status != RMI_SUCCESS)
        return status;
    if (operation_transfers((struct need){.owner = OWNER_SMMU})) {
        if (operation_can_wait())
            smmu_disable();
        return RMI_INCOMPLETE;
    }
    is_active = false;
    return RMI_SUCCESS;
}

static uint64_t check_table_call(uint64_t smmu_pa, uint64_t stream_id, bool must_exist)
{
    if (stream_id % SMMU_TABLE_ENTRIES != 0) /* sid_align */
        return RMI_ERROR_INPUT;
    uint64_t status = check_smmu(smmu_pa, true);
    return status != RMI_SUCCESS ? status : check_table(stream_id / SMMU_TABLE_ENTRIES, must_exist);
}

uint64_t rmi_psmmu_st_l2_create(uint64_t smmu_pa, uint64_t stream_id)
{
    uint64_t status = check_table_call(smmu_pa, stream_id, false);
    if (status != RMI_SUCCESS)
        return status;
    const uint64_t table = stream_id / SMMU_TABLE_ENTRIES;
    if (operation_transfers((struct need){.owner = owner_of_table(table), .count = 1}))
        return RMI_INCOMPLETE;
    smmu_link_table(table, first_donated_to(owner_of_table(table)));
    has_table[table] = true;
    return RMI_SUCCESS;
}

static bool table_is_live(uint64_t table)
{
    const struct vdev *vdev;
    for (uint64_t number = 0; (vdev = next_vdev(&number));)
        if (vdev->function / SMMU_TABLE_ENTRIES == table)
            return true;
    return false;
}

uint64_t rmi_psmmu_st_l2_destroy(uint64_t smmu_pa, uint64_t stream_id)
{
    uint64_t status = check_table_call(smmu_pa, stream_id, true);
    if (status != RMI_SUCCESS)
        return status;
    const uint64_t table = stream_id / SMMU_TABLE_ENTRIES;
    if (table_is_live(table)) /* l2st_live */
        return RMI_ERROR_INPUT;
    if (operation_transfers((struct need){.owner = owner_of_table(table)})) {
        if (operation_can_wait())
            smmu_unlink_table(table);
        return RMI_INCOMPLETE;
    }
    has_table[table] = false;
    return RMI_SUCCESS;
}
