/*
 * The stock SMMU is plain memory that agrees to everything, and its tables lie in mappings that
 * forks share. This takes the place of that header, and gives the driver the kit's SMMU.
 */
#ifndef PORT_SMMUV3_ARCH_H
#define PORT_SMMUV3_ARCH_H

#include "port_smmu.h"

#include <errno.h>
#include <mmio.h>
#include <smmuv3_priv.h>
#include <string.h>
#include <xlat_low_va.h>

#define read32(address) ((uint32_t)port_smmu_read((uintptr_t)(address)))
#define write32(value, address) port_smmu_write((uintptr_t)(address), (uint32_t)(value))
#define write64(value, address) port_smmu_write((uintptr_t)(address), value)

/* Registers go by their physical address, and that of the RMM's own memory is a pointer already. */
static inline uintptr_t smmuv3_arch_map(size_t size, __attribute__((unused)) uint64_t attributes,
                                        uintptr_t pa, bool clear)
{
    if (clear)
        memset((void *)pa, 0, size);
    return pa;
}

#define smmuv3_arch_reserve port_window_reserve
#define smmuv3_arch_populate port_window_populate
#define smmuv3_arch_commit_clear port_window_commit_cleared
#define smmuv3_arch_decommit port_window_decommit
#define smmuv3_arch_depopulate port_window_depopulate

/* The kit's SMMU has done its work when a write returns, so there is nothing to wait for. */
#define smmuv3_arch_wait_for_ack(base, offset, bits, wanted)                                       \
    ((read32((base) + (offset)) ^ (wanted)) & (bits) ? -ETIMEDOUT : 0)
#define smmuv3_arch_sync_cmdq(producer, consumer) ((void)0)
#define smmuv3_arch_process_cmd(command, producer, consumer)                                       \
    port_smmu_signal((uint64_t)(command), (uint64_t)((command) >> 64))

/* Only TF-RMM's unit tests ask for this. */
#define smmuv3_arch_psmmu_reset(smmu) ((void)(smmu))

#endif
