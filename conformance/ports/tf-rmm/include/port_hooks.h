/*
 * Every header in this folder stands in front of TF-RMM's header of the same name, and includes
 * this one. It makes the stock platform's hooks weak, so that the port's win without an edit.
 */
#ifndef PORT_HOOKS_H
#define PORT_HOOKS_H
#ifndef __ASSEMBLER__

#include <stdint.h>

#ifndef PORT_DEFINES_HOOKS
#pragma weak main
#pragma weak host_buffer_arch_map
#pragma weak host_buffer_arch_unmap
#pragma weak host_buffer_arch_va_to_slot
#pragma weak host_byte_spinlock_acquire
#pragma weak host_byte_spinlock_release
#pragma weak host_gtsi_delegate
#pragma weak host_gtsi_undelegate
#pragma weak host_memcpy_ns_read
#pragma weak host_memcpy_ns_write
#pragma weak host_read_sysreg
#pragma weak host_run_realm
#pragma weak host_spinlock_acquire
#pragma weak host_spinlock_release
#pragma weak host_write_sysreg
#pragma weak plat_granule_addr_to_idx
#pragma weak plat_granule_idx_to_addr
/* TF-RMM's apps are executables of their own, which see these headers but not the port. */
#pragma weak port_panic
#pragma weak port_share
#endif

/* What TF-RMM has no hook for. */
void port_lock_bit(uint16_t *descriptor, uint16_t bit);
void port_unlock_bit(uint16_t *descriptor, uint16_t bit);
void port_share(const void *word);
void port_system_operation(const char *operation, const char *type, uint64_t operand);
__attribute__((noreturn)) void port_panic(const char *function);

#endif
#endif
