/*
 * What TF-RMM has no hook for. Every other header in this folder stands in front of TF-RMM's header
 * of the same name, and so brings these in without an edit to its tree.
 */
#ifndef PORT_HOOKS_H
#define PORT_HOOKS_H
#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void port_lock_bit(uint16_t *descriptor, uint16_t bit);
void port_unlock_bit(uint16_t *descriptor, uint16_t bit);
void port_lock_byte(uint8_t *descriptor, uint8_t bit);
void port_unlock_byte(uint8_t *descriptor, uint8_t bit);
void port_share(const volatile void *word, size_t size, bool changes);
void port_share_if_in_rd(const volatile uint64_t *word, bool changes);
void port_system_operation(const char *operation, const char *type, uint64_t operand);
__attribute__((noreturn)) void port_panic(const char *function);

/* TF-RMM's apps are programs of their own, which see these headers but not the port. */
#ifndef PORT_DEFINES_HOOKS
#pragma weak port_panic
#pragma weak port_system_operation
#endif

/* `fake_host` is built for gprof, which would leave a gmon.out wherever the target runs. */
__attribute__((weak)) void __monstartup(void)
{
}

__attribute__((weak)) void _mcleanup(void)
{
}

#endif
#endif
