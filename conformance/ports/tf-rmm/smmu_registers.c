/* The registers that TF-RMM's SMMU driver sees, which are those of the kit's SMMU. */
#include "glue.h"

#if GLUE_RMI == 2
#include "include/port_smmu.h"

#include <glob_data.h>
#include <string.h>

enum { MECID_REGISTER = KIT_SMMU_REALM_PAGES + 0x220, REALM_IDR3 = KIT_SMMU_REALM_PAGES + 0xc };
enum { SYNC_BY_MSI = KIT_SMMU_SYNC | 1 << 12, OPCODE_AND_SIGNAL = 0x30ff };

/* The driver insists on these to match the stock CPU. No translation depends on them. */
static uint64_t claimed(uint64_t offset)
{
    enum { VMID_WILDCARDS = 1 << 17, WIDE_DESCRIPTORS = 1 << 8, ENCRYPTION = 1 << 16, MECID_16_BITS = 15 };
    switch (offset) {
    case KIT_SMMU_IDR0:
        return VMID_WILDCARDS;
    case KIT_SMMU_IDR5:
        return WIDE_DESCRIPTORS;
    case REALM_IDR3:
        return ENCRYPTION;
    case MECID_REGISTER:
        return MECID_16_BITS;
    default:
        return 0;
    }
}

uint64_t port_smmu_read(uintptr_t pa)
{
    const uint64_t offset = pa - port_devices()->smmu;
    return kit_smmu_read(offset) | claimed(offset);
}

void port_smmu_write(uintptr_t pa, uint64_t value)
{
    kit_smmu_write(pa - port_devices()->smmu, value);
}

/* A stateful command's record lies outside the kit's memory, so an MSI to it is delivered here. */
void port_smmu_signal(uint64_t low, uint64_t high)
{
    size_t size;
    const uintptr_t records = glob_data_get_sro_ctx_va(&size);
    const uint32_t data = (uint32_t)(low >> 32);
    const bool has_run = kit_smmu_read(KIT_SMMU_R_CMDQ_CONS) == kit_smmu_read(KIT_SMMU_R_CMDQ_PROD);
    if ((low & OPCODE_AND_SIGNAL) == SYNC_BY_MSI && has_run && port_range_holds(records, size, high, sizeof data))
        memcpy((void *)high, &data, sizeof data);
}
#endif
