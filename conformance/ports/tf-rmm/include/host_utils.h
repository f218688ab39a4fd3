/* The stock platform's files include this. Their hooks become weak, so that the port's win. */
#ifndef PORT_DEFINES_HOOKS
#pragma weak main
#pragma weak host_buffer_arch_map
#pragma weak host_buffer_arch_unmap
#pragma weak host_buffer_arch_va_to_slot
#pragma weak host_byte_spinlock_acquire
#pragma weak host_byte_spinlock_release
#pragma weak host_firme_gm_gpi_set
#pragma weak host_gtsi_delegate
#pragma weak host_gtsi_undelegate
#pragma weak host_memcpy_ns_read
#pragma weak host_memcpy_ns_write
#pragma weak host_mmio_arch_map
#pragma weak host_mmio_arch_unmap
#pragma weak host_read_sysreg
#pragma weak host_run_realm
#pragma weak host_spinlock_acquire
#pragma weak host_spinlock_release
#pragma weak host_write_sysreg
#pragma weak plat_dev_granule_addr_to_idx
#pragma weak plat_dev_granule_idx_to_addr
#pragma weak plat_get_num_dev_granules
#pragma weak plat_get_num_granules
#pragma weak plat_granule_addr_to_idx
#pragma weak plat_granule_idx_to_addr
#endif

#include_next <host_utils.h>
