/* What smmuv3_arch.h needs of the port. */
#ifndef PORT_SMMU_H
#define PORT_SMMU_H

#include <stddef.h>
#include <stdint.h>

uint64_t port_smmu_read(uintptr_t pa);
void port_smmu_write(uintptr_t pa, uint64_t value);
/* Follows each command, whose words these are. */
void port_smmu_signal(uint64_t low, uint64_t high);

/* Addresses at which the driver sees donated granules. Each returns 0, or a negative errno. */
int port_window_reserve(size_t size, uintptr_t *address);
int port_window_populate(uintptr_t address, uintptr_t pa, size_t size, uint64_t attributes);
int port_window_commit_cleared(uintptr_t address, size_t size);
int port_window_decommit(uintptr_t address, size_t size);
int port_window_depopulate(uintptr_t address, size_t size);

#endif
